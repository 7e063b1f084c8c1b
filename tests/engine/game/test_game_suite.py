"""What every game must pass. To test a new game, add it to GAMES."""

import random

import pytest

import morris
from snowball import checkers, kit, othello
from snowball.engine.evaluators.dense import Dense
from snowball.engine.evaluators.linear import Material, PieceSquare, Random
from snowball.engine.evaluators.nnue import Nnue
from snowball.engine.evaluators.ntuple.network import NTuple
from snowball.engine.game.perft import perft
from snowball.engine.search.engine import Engine
from snowball.errors import PositionError
from tests.core import (
    assert_games_replay,
    assert_search_is_minimax,
    inputs_of,
    random_boards,
    random_game,
    random_group,
)
from tests.twins import networks as twin

GAMES = [checkers.GAME, morris.GAME, othello.GAME]

pytestmark = pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)


def test_it_passes_the_public_check(game):
    kit.check(game, games=2 if game is othello.GAME else 5)  # its rules are slow in plain Python


def test_fen_round_trips(game):
    assert game.board() == game.board(game.board.start)
    rng = random.Random(0)
    for _ in range(10):
        for board in random_game(game, rng):
            again = game.board(board.fen())
            assert (again, hash(again), again.fen()) == (board, hash(board), board.fen())


@pytest.mark.parametrize("text", ["", "nonsense", 5])
def test_bad_positions_and_moves_are_refused(game, text):
    with pytest.raises(PositionError):
        game.board(text)
    with pytest.raises(PositionError, match="not legal"):
        game.board().play(text)


def test_moves_are_told_apart_by_their_notation(game):
    for board in random_boards(game, 30, seed=1):
        moves, fen = board.legal_moves, board.fen()
        assert len({str(move).lower() for move in moves}) == len(moves) == perft(board, 1) > 0
        for move in moves:
            assert board.notation(move.code) == str(move)
            assert board.parse_move(f" {str(move).upper()} ").code == move.code
            assert board.play(move) == board.play(str(move))
            assert board.play(move).turn == 1 - board.turn
        assert board.fen() == fen


def count_paths(board, depth):
    if depth == 0:
        return 1
    return sum(count_paths(board.play(move), depth - 1) for move in board.legal_moves)


def test_perft_counts_the_boards_paths(game):
    for board in [game.board(), *random_boards(game, 5, seed=2)]:
        assert [perft(board, depth) for depth in range(4)] == [count_paths(board, d) for d in range(4)]


@pytest.mark.parametrize("kind", [Material, PieceSquare, Dense, Nnue, NTuple])
@pytest.mark.parametrize("depth", [1, 2, 3])
def test_search_equals_minimax(game, kind, depth):
    assert_search_is_minimax(random_group(kind(game), depth), random_boards(game, 5, seed=depth))


def test_networks_equal_their_twins(game):
    table, network = random_group(PieceSquare(game), 1), random_group(Dense(game, [40, 10]), 1)
    thinkers = [Engine(group) for group in (random_group(Material(game), 1), table, network)]
    for board in random_boards(game, 30, seed=3):
        inputs = inputs_of(board)
        expected = [
            twin.material(game.material, inputs),
            twin.piece_square(game.material, inputs, table.weights[0]),
            twin.dense(game.material, inputs, network.weights[0], [40, 10]),
        ]
        assert [engine.value(board.position) for engine in thinkers] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("hidden", [[1, 1], [128, 16], [50, 33]], ids=str)
def test_nnue_equals_its_twin_whatever_it_saw_before(game, hidden):
    group, boards = random_group(Nnue(game, hidden), 1), random_boards(game, 80, seed=5)
    phases = [game.phase.function(board.position) for board in boards]
    assert set(phases) == set(range(game.phases))
    engine = Engine(group)
    values = [engine.value(board.position) for board in boards]
    assert values == [Engine(group).value(board.position) for board in boards]
    expected = [
        twin.nnue(game.material, inputs_of(board), group.weights[0], hidden, phase)
        for board, phase in zip(boards, phases, strict=True)
    ]
    assert values == pytest.approx(expected, abs=1e-3)


def test_n_tuples_equal_their_twin(game):
    for name, patterns in game.patterns.items():
        group = random_group(NTuple(game, name), 1)
        engine = Engine(group)
        for board in random_boards(game, 20, seed=6):
            assert engine.value(board.position) == Engine(group).value(board.position)
            expected = twin.n_tuple(game.material, inputs_of(board), group.weights[0], patterns)
            assert Engine(group).value(board.position) == pytest.approx(expected, abs=1e-4)


def test_arena_games_replay(game):
    groups = [random_group(Dense(game), 2), random_group(Material(game), 1), random_group(Random(game), 1)]
    assert "win" in assert_games_replay(groups, [game.board(), *random_boards(game, 7, seed=4)])
