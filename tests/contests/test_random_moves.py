"""A chance of random moves, and the openings that it lets a contest repeat."""

import json
from collections import Counter

import numpy as np
import pytest

import snowball
from snowball.app.cli.main import main
from snowball.checkers import Board
from snowball.errors import SettingError

LEAGUE = {"opening_plies": 0, "random_moves": 0.1, "depth": 1}


def first_move(board):
    return board.legal_moves[0]


def choices(result):
    """For each move that was not forced: its place among the legal ones, their count, and its row."""
    plies = [pair for game in result.transcripts() for pair in zip(game.boards(), game.moves, strict=False)]
    rows = [
        (board.legal_moves.index(move), len(board.legal_moves), row)
        for row, (board, move) in enumerate(plies)
    ]
    return np.array([row for row in rows if row[1] > 1]).T


@pytest.mark.parametrize("chance", [0.25, 1])
def test_the_arena_moves_at_random_that_often_and_evenly(chance):
    result = snowball.match(
        "material", "material", games=60, max_plies=50, **LEAGUE | {"random_moves": chance}
    )
    places, counts, rows = choices(result)
    is_random = np.isnan(result.arrays()["value"][rows])
    assert is_random.mean() == pytest.approx(chance, abs=0.03)
    assert ((places + 0.5) / counts)[is_random].mean() == pytest.approx(0.5, abs=0.04)


def test_the_referee_has_the_same_chance():
    result = snowball.match(
        first_move, first_move, games=60, max_plies=50, opening_plies=0, random_moves=0.25
    )
    places, counts, _ = choices(result)
    assert (places > 0).mean() == pytest.approx(0.25 * (1 - 1 / counts).mean(), abs=0.03)


class Follower:
    """Keeps its own board, and so can follow only one move of the other side at a time."""

    def __init__(self):
        self.board, self.begun = None, 0

    def begin_game(self, board):
        assert self.board is None
        self.board, self.begun = board, self.begun + 1

    def choose(self, board):
        assert board == self.board or board in map(self.board.play, self.board.legal_moves)
        self.board = board.play(first_move(board))
        return first_move(board)

    def end_game(self, board):
        self.board = None


def test_a_player_that_follows_the_game_starts_afresh_after_a_move_is_made_for_it():
    follower = Follower()
    result = snowball.match(follower, "material", games=6, **LEAGUE | {"random_moves": 0.3})
    assert (result.forfeits, follower.board) == ({}, None)
    assert follower.begun > 2 * result.games


def test_games_from_the_start_differ_and_repeat_by_their_seed():
    result = snowball.match("material", "material", games=40, threads=1, **LEAGUE)
    games = list(result.transcripts())
    assert {game.start for game in games} == {Board()}
    assert Counter(result.table["side"]) == {"Black": 20, "White": 20}
    assert len({tuple(game.moves) for game in games}) == 40
    assert list(snowball.match("material", "material", games=40, threads=2, **LEAGUE).transcripts()) == games
    assert not any("repeated" in note or "differ" in note for note in result.notes)


def test_the_chance_is_in_every_output_and_only_when_there_is_one(capsys, tmp_path):
    flags = ["--depth=1", "--games=6", "--opening-plies=0", "--random-moves=0.1"]
    for command in ("match", "tournament"):
        assert main([command, "material", "random", *flags, f"--pdn={tmp_path / command}"]) == 0
        assert "from the start, with 10% random moves" in capsys.readouterr().out
        assert (tmp_path / command).read_text().count('[RandomMoves "0.1"]') == 6
        assert main([command, "material", "random", *flags, "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["random_moves"] == 0.1
    usual = snowball.tournament(["material", "random"], depth=1, games=2)
    assert "random_moves" not in json.dumps(usual.to_dict())
    assert "RandomMoves" not in next(usual.transcripts()).tags


@pytest.mark.parametrize(
    "source", [{"opening_plies": 1}, {"book": list(map(Board().play, Board().legal_moves))}]
)
def test_too_few_openings_get_equal_shares_and_a_note(source):
    result = snowball.match("material:1", "random", games=32, random_moves=0.1, **source)
    assert sorted(Counter(result.table["opening"]).values()) == [4] * 5 + [6] * 2
    assert result.notes[0] == "the 7 openings are repeated, so the intervals hold for those openings alone"


def test_a_note_says_when_the_games_hardly_differ():
    result = snowball.match(
        first_move, first_move, games=10, max_plies=10, opening_plies=0, random_moves=1e-9
    )
    assert result.notes[0].startswith("only 2 of 10 games between first_move and first_move differ")


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        *(
            ({"random_moves": bad}, "random_moves must be a number from 0 to 1")
            for bad in (-1, 10, np.nan, "1")
        ),
        *(({"opening_plies": bad}, "opening_plies must be .* from 0 to 3") for bad in (-1, 40, (1, 2))),
        ({"opening_plies": 0}, "only 2 distinct games: play fewer, or add random moves"),
        ({"opening_plies": 0, "book": "ballots"}, "not both"),
    ],
)
def test_bad_terms_are_refused(settings, reason):
    with pytest.raises(SettingError, match=reason):
        snowball.match("material", "random", **settings)
