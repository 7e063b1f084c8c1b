"""The built-in boards, against the twin, known results and another library."""

import csv
import functools
import itertools
import random
from pathlib import Path

import numpy as np
import pytest

import morris
import snowball
from morris.names import PROGRAMS
from snowball import kit
from snowball.engine.game.perft import perft
from tests.core import random_game
from tests.morris.test_programs import figures
from tests.twins import morris as twin

TWENTY_ONE = "0-6-18 1-11-20 2-7-15 3-10-17 4-8-12 5-9-14 6-7-8 9-10-11 12-13-14 13-16-19 15-16-17 18-19-20"
# Mills and further lines by number, where the boards' files have names; and how many symmetries.
BOARDS = {
    "21": (f"{TWENTY_ONE} 0-1 2-3 4-5", 4),
    "21-diagonals": (f"{TWENTY_ONE} 0-1 2-3 4-5 0-2-4 1-3-5 12-15-18 14-17-20", 4),
    "23": (
        "0-1-2 0-3-6 0-8-20 2-5-7 2-13-22 3-4-5 3-9-17 5-12-19 6-10-14 7-11-16 8-9-10 11-12-13 14-15-16 "
        "14-17-20 15-18-21 16-19-22 17-18-19 20-21-22 1-4 6-7",
        2,
    ),
    "nine": (
        "0-1-2 3-4-5 6-7-8 9-10-11 12-13-14 15-16-17 18-19-20 21-22-23 "
        "0-9-21 3-10-18 6-11-15 1-4-7 16-19-22 8-12-17 5-13-20 2-14-23",
        16,
    ),
}


@pytest.fixture(params=BOARDS)
def game(request, monkeypatch):
    """A board's game, with the twin on the same board."""
    lines = [tuple(map(int, line.split("-"))) for line in BOARDS[request.param][0].split()]
    edges = [pair for line in lines for pair in itertools.pairwise(line)]
    near = [sorted(sum(edge) - p for edge in edges if p in edge) for p in range(max(map(max, lines)) + 1)]
    monkeypatch.setattr(twin, "NEIGHBOURS", near)
    monkeypatch.setattr(twin, "MILLS", [line for line in lines if len(line) == 3])
    monkeypatch.setattr(twin, "REMOVES_FROM_MILLS", request.param == "nine")
    return morris.game_on(request.param)


def test_every_known_result():
    rows = list(
        csv.DictReader(Path(__file__).with_name("board-vectors.tsv").read_text().splitlines(), delimiter="\t")
    )
    assert len(rows) == 72
    for row in rows:
        found = figures(row["program"], row["input"], int(row["depth"]), None, game=row["board"])
        assert found == (row["output"], int(row["evaluated"]), int(row["estimate"])), row


def test_programs_equal_their_twin(game):
    rng, size = random.Random(0), len(twin.NEIGHBOURS)
    for program in list(PROGRAMS) * 10:
        white, black = rng.choices([2, 3, 3, 4, 6, 9], k=2)
        board = "".join(rng.sample(("W" * white + "B" * black).ljust(size, "x"), size))
        assert figures(program, board, 2, None, game=game) == twin.program(program, board, 2, False)


def test_moves_and_heuristics_equal_their_twins(game):
    rng, improved = random.Random(0), snowball.load_player("improved", game=game)
    for board in (board for _ in range(8) for board in random_game(game, rng)):
        view = twin.movers_view(board.fen())
        assert [twin.movers_view(board.play(move).fen()) for move in board.legal_moves] == twin.next_views(
            *view
        )
        assert board.outcome or improved.evaluate(board) == twin.heuristic(*view, True)


def test_symmetries_follow_from_the_lines(game):
    symmetries = game.board.geometry.symmetries
    assert len(set(symmetries)) == BOARDS[game.name.removeprefix("morris-")][1]
    for images in symmetries:
        assert {frozenset(images[p] for p in mill) for mill in twin.MILLS} == set(map(frozenset, twin.MILLS))
        assert all(
            sorted(images[q] for q in near) == twin.NEIGHBOURS[images[p]]
            for p, near in enumerate(twin.NEIGHBOURS)
        )


def test_each_passes_the_suite_and_its_champion_beats_improved(game):
    kit.check(game, games=2)
    assert snowball.match("champion", "improved", game=game, depth=2, games=100).interval[0] > 0.5


def test_only_nine_removes_from_a_mill():
    assert "g7xd1" in morris.game_on("nine").board("WWxxxxxxxxxxxxxxxxxxxBBB W 5 5").legal_moves
    assert "g0" in morris.game_on("23").board("WWxxxxxxxxxxxxxxxxxxBBB W 5 5").legal_moves


def test_nines_perft():
    assert [perft(morris.game_on("nine").board(), depth) for depth in range(1, 6)] == [
        24,
        552,
        12144,
        255024,
        5140800,
    ]


@functools.cache
def spiel_actions(code):
    """A placement is its point, a slide or hop comes after those, and a removal is a second action."""
    origin, target, removed = code >> 10, (code >> 5) & 31, code & 31
    return target if origin == 31 else 24 + 24 * origin + target, removed


@pytest.mark.release
def test_nine_agrees_with_open_spiel():
    pyspiel = pytest.importorskip("pyspiel", reason="OpenSpiel is not installed")
    theirs, ours = pyspiel.load_game("nine_mens_morris"), morris.game_on("nine").board
    rng, hops, wins = random.Random(0), 0, 0
    for _ in range(2000):
        state, board = theirs.new_initial_state(), ours()
        while not state.is_terminal():
            moves = {spiel_actions(move.code): move for move in board.legal_moves}
            assert state.current_player() == board.turn
            assert state.legal_actions() == sorted({first for first, _ in moves}), board.fen()
            first, removed = rng.choice(list(moves))
            state.apply_action(first)
            if removed != 31:
                assert state.legal_actions() == [second for each, second in moves if each == first], (
                    board.fen()
                )
                state.apply_action(removed)
            hops += board.position.own.bit_count() == 3 and not board.position.extra
            # With no past, as OpenSpiel draws only by length.
            board = ours.from_position(board.play(moves[first, removed]).position, 1 - board.turn)
        if any(state.returns()):
            assert board.outcome.winner == ours.game.sides[np.argmax(state.returns())], board.fen()
            wins += 1
    assert wins > 1000 and hops > 10_000
