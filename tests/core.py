"""Seeded samples, and the comparisons of the compiled core with its twins, for any game."""

import ctypes
import math
import random
from collections.abc import Iterator, Sequence

import numpy as np

from snowball.engine.arena.batches import play_games, schedule
from snowball.engine.compiled.kernel import kernel
from snowball.engine.compiled.memory import words
from snowball.engine.evaluators.base import Evaluator
from snowball.engine.game.interface import Board, Game, Move
from snowball.engine.game.position import Position, call_backward, call_inputs, call_value
from snowball.engine.search.engine import Engine, SearchResult
from snowball.engine.search.scores import margin_of, plies_to_end, to_value
from snowball.engine.search.workspace import PlayerGroup
from tests.twins.search import MARGIN, WIN, best_moves, minimax, play_game


def random_game(game: Game, rng: random.Random) -> Iterator[Board]:
    """Every board of a game of random moves, the last included."""
    board = game.board()
    yield board
    while not board.outcome:
        board = board.play(rng.choice(board.legal_moves))
        yield board


def random_boards(game: Game, count: int, seed: int) -> list[Board]:
    """One unfinished board, with no past, from each of `count` random games."""
    rng = random.Random(seed)
    boards = [rng.choice(list(random_game(game, rng))[:-1]) for _ in range(count)]
    return [game.board.from_position(board.position, board.turn) for board in boards]


def random_group(evaluator: Evaluator, depth: int, players: int = 1, seed: int = 0) -> PlayerGroup:
    """New players, with every weight moved by up to 0.2."""
    rng = np.random.default_rng(seed)
    rows = np.array([evaluator.initial_weights(rng) for _ in range(players)])
    return PlayerGroup(evaluator, rows + rng.uniform(-0.2, 0.2, rows.shape), depth)


def random_fixtures(boards: Sequence[Board], players: int, seed: int = 0) -> np.ndarray:
    rng = np.random.default_rng(seed)
    first, second = rng.integers(players, size=(2, len(boards)))
    openings = np.array([board.position for board in boards])
    return schedule(first, second, openings, rng.integers(2**62, size=len(boards)))


@kernel("void(int64, int64, int64, int64, int64)")
def _write_inputs(inputs, own, foe, extra, out):
    words(out)[0], words(out)[1] = call_inputs(inputs, (Position(own, foe, extra),))


def inputs_of(board: Board) -> np.ndarray:
    """The game's inputs as a vector of zeros and ones."""
    out = (ctypes.c_int64 * 2)()
    _write_inputs(board.game.inputs.address, *board.position, ctypes.addressof(out))
    return np.array([out[i // 64] >> i % 64 & 1 for i in range(len(board.game.material))], float)


@kernel("void(int64, int64, int64, int64, int64, int64, int64)")
def write_slopes(forward, backward, own, foe, extra, memory, gradient):
    """Add twice the value's slopes to the gradient."""
    call_value(forward, (Position(own, foe, extra), memory))
    call_backward(backward, (Position(own, foe, extra), memory, gradient, np.float32(2)))


def move_with_code(board: Board, code: int) -> Move:
    found = [move for move in board.legal_moves if move.code == code]
    assert len(found) == 1, f"{code} is not the code of one legal move in {board!r}"
    return found[0]


def twin_value(searched: SearchResult) -> float:
    """A search's score on the twin's scale."""
    if (plies := plies_to_end(searched.score)) is None:
        return to_value(searched.score)
    return math.copysign(WIN + MARGIN * margin_of(searched.score) - plies, searched.score)


def assert_search_is_minimax(group: PlayerGroup, boards: Sequence[Board]) -> None:
    """One engine searches all the boards, so its tables hold what the earlier ones left."""
    engine = Engine(group)
    for seed, board in enumerate(boards):
        value, best = best_moves(board, group.budget.depth, engine.value)
        searched = engine.search(board.position, seed)
        assert twin_value(searched) == value, repr(board)
        assert move_with_code(board, searched.code) in best, repr(board)
        assert searched.depth == group.budget.depth
        assert_line_leads_to_the_score(board, searched, engine)


def assert_line_leads_to_the_score(board: Board, searched: SearchResult, engine: Engine) -> None:
    assert searched.line[0] == searched.code
    for code in searched.line:
        board = board.play(move_with_code(board, code))
    plies = len(searched.line)
    assert plies >= searched.depth or not board.legal_moves
    assert (-1) ** plies * minimax(board, 0, engine.value, plies) == twin_value(searched)


def assert_games_replay(
    groups: Sequence[PlayerGroup], boards: Sequence[Board], max_plies: int = 200, seed: int = 0
) -> list[str]:
    """Play a game from each board in the arena, check it move by move, and return why each ended."""
    players = [
        PlayerGroup(group.evaluator, row[None], group.budget) for group in groups for row in group.weights
    ]
    fixtures = random_fixtures(boards, len(players), seed)
    played = play_games(groups, fixtures, max_plies=max_plies, threads=1, record=True)
    return [
        _replay(board, game, codes, [players[game["first"]], players[game["second"]]], max_plies)
        for board, game, codes in zip(boards, played.games, played.move_codes(), strict=True)
    ]


def _replay(
    opening: Board, game: np.void, codes: np.ndarray, players: Sequence[PlayerGroup], max_plies: int
) -> str:
    leaves, latest = [Engine(player).value for player in players], opening

    def recorded(board: Board, ply: int) -> Move:
        nonlocal latest
        assert ply < game["plies"], f"the arena stopped early, at {board!r}"
        assert board.outcome is None
        move, player = move_with_code(board, codes[ply]), players[ply % 2]
        if player.evaluator.searches:
            assert move in best_moves(board, player.budget.depth, leaves[ply % 2])[1], repr(board)
        latest = board.play(move)
        return move

    result, plies, reason = play_game(opening, recorded, max_plies)
    assert (game["result"], game["plies"]) == (result, plies)
    assert (latest.outcome is None) == (reason == "ply cap")
    if latest.outcome:
        sides = opening.game.sides
        assert latest.outcome.winner == {1: sides[opening.turn], 0: None, -1: sides[1 - opening.turn]}[result]
    return reason
