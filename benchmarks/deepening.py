"""the search for real play: its nodes to depth 12 against plain alpha-beta's, and its overrun at 0.1 s"""

import random
import time

import numpy as np
from numba import njit

import snowball
from benchmarks.measuring import spread
from snowball.checkers import GAME, Board
from snowball.engine.compiled.memory import address_of
from snowball.engine.game.position import (
    CHILD,
    CHILD_BYTES,
    LOST,
    QUIET,
    Position,
    call_generate,
    call_status,
    call_value,
    position_at,
)
from snowball.players.specs import default_player
from snowball.support.limits import MAX_MOVE_NODES

DEPTH, SECONDS = 12, 0.1


@njit
def plain(kernels, position, depth, alpha, beta, moves, nodes) -> float:
    """Alpha-beta with captures searched out, and with no table or ordering."""
    generate, status, value, memory = kernels
    nodes[0] += 1
    state = call_status(status, (position,))
    if state == LOST:
        return -1e6 - depth
    if depth <= 0 and state == QUIET:
        return call_value(value, (position, memory))
    count = call_generate(generate, (position, moves))
    for index in range(count):
        child, rest = position_at(moves, index), moves + count * CHILD_BYTES
        alpha = max(alpha, -plain(kernels, child, depth - 1, -beta, -alpha, rest, nodes))
        if alpha >= beta:
            break
    return alpha


def plain_nodes(player: snowball.Player, position: Position) -> int:
    template, places = player.evaluator.layout
    memory, moves, nodes = template.copy(), np.empty(1 << 16, CHILD), np.zeros(1, np.int64)
    np.add.at(memory, places, player.weights)
    if player.evaluator.load:
        player.evaluator.load(address_of(memory))
    kernels = GAME.generate.address, GAME.status.address, player.evaluator.value.address, address_of(memory)
    plain(kernels, position, DEPTH, -1e9, 1e9, address_of(moves), nodes)
    return int(nodes[0])


def middle_games(count: int) -> list[Board]:
    """From 4 to 30 plies into sensible games."""
    boards, chance, player = [], random.Random(1), snowball.load_player("material")
    while len(boards) < count:
        board = Board()
        for _ in range(chance.randrange(4, 31)):
            board = board if board.outcome else board.play(player.choose(board, chance.randrange(2**31)))
        boards += [board] * (len(board.legal_moves) > 1)
    return boards


def main() -> None:
    boards = middle_games(30)
    for name in dict.fromkeys((default_player(GAME), "material")):
        exact, sample = snowball.load_player(name, DEPTH), [Board(), *boards[:9]]
        theirs = [plain_nodes(exact, board.position) for board in sample]
        for kind, player in (
            ("deepening", exact.with_budget(DEPTH, nodes=MAX_MOVE_NODES)),
            ("fixed depth", exact),
        ):
            ours = [player.analyse(board).nodes for board in sample]
            shares = spread([a / b for a, b in zip(ours, theirs, strict=True)], ".1%")
            print(f"  {name}, {kind}: {sum(ours) / sum(theirs):.1%} of the nodes; by position {shares}")
    timed, overruns = snowball.load_player(default_player(GAME), seconds=SECONDS), []
    for board in boards:
        began = time.perf_counter()
        timed.choose(board)
        overruns.append(1000 * (time.perf_counter() - began - SECONDS))
    print(f"  overrun of a whole `choose` call: {spread(overruns, '.1f')} ms")
