"""One game at a time in Python, for when a side is an outside player."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from snowball.engine.game.interface import Board, Move
from snowball.engine.search.records import BY_FORFEIT, BY_PLY_CAP, BY_RULES, ENDINGS
from snowball.engine.search.session import Session
from snowball.errors import Forfeit
from snowball.players.outside import OutsidePlayer
from snowball.players.player import squad_of
from snowball.players.specs import Contestant
from snowball.support.streams import stream


class Refereed(NamedTuple):
    """`result` is 1, 0 or -1 for the side that had the move, whose thinking is first in `seconds`.
    `ending` is an index of `ENDINGS`, and `forfeit` says why the loser forfeited."""

    result: int
    codes: list[int]
    ending: int
    seconds: list[float]
    forfeit: str | None = None


def _mover(player: Contestant, seed: int) -> Callable[[Board, int], tuple[Move, float]]:
    """A function that gives a move and the seconds that it took, without any spent on compiling."""
    if isinstance(player, OutsidePlayer):

        def ask(board: Board, ply: int) -> tuple[Move, float]:
            began = time.perf_counter()
            return player.choose(board), time.perf_counter() - began

        return ask
    session = Session(squad_of(player))

    def move(board: Board, ply: int) -> tuple[Move, float]:
        legal = board.legal_moves
        if len(legal) == 1:
            return legal[0], 0.0
        found = session.search(board.position, seed ^ ply, past=board.past)
        return board.move_with_code(found.code), found.seconds

    return move


def referee(
    players: Sequence[Contestant], start: Board, seed: int, max_plies: int, random_moves: float = 0.0
) -> Refereed:
    """`players[0]` has the move. Any move is made at random with the chance `random_moves`."""
    random = stream(seed % 2**64, "random moves")
    outsiders = {side: player for side, player in enumerate(players) if isinstance(player, OutsidePlayer)}
    movers, board, side = [_mover(player, seed) for player in players], start, 0
    codes: list[int] = []
    seconds = [0.0, 0.0]
    try:
        for side in outsiders:
            outsiders[side].begin_game(start)
        while not board.outcome and len(codes) < max_plies:
            side = len(codes) % 2
            is_random = random.random() < random_moves and len(legal := board.legal_moves) > 1
            if is_random:
                move, spent = legal[random.integers(len(legal))], 0.0
            else:
                move, spent = movers[side](board, len(codes))
            seconds[side] += spent
            codes.append(move.code)
            board = board.play(move)
            if is_random and side in outsiders and not board.outcome and len(codes) < max_plies:
                # One that follows the game expects to have made its own moves, so it starts afresh here.
                outsiders[side].end_game(board)
                outsiders[side].begin_game(board)
    except Forfeit as reason:
        return Refereed(
            -1 if side == 0 else 1, codes, BY_FORFEIT, seconds, f"{players[side]} forfeits: {reason}"
        )
    finally:
        for player in outsiders.values():
            player.end_game(board)
    if not board.outcome:
        return Refereed(0, codes, BY_PLY_CAP, seconds)
    winner, why = board.outcome.winner, board.outcome.reason
    result = 0 if not winner else 1 if winner == start.game.sides[start.turn] else -1
    return Refereed(result, codes, ENDINGS.index(why) if why in ENDINGS else BY_RULES, seconds)
