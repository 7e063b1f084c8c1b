import json
import sys

import pytest

import snowball
from snowball.app.cli.main import main
from snowball.errors import SettingError


def first_move(board):
    return board.legal_moves[0]


class Diarist:
    name = "diarist"

    def __init__(self):
        self.events = []

    def begin_game(self, board):
        self.events.append("begin")

    def choose(self, board):
        return str(board.legal_moves[-1])

    def end_game(self, board):
        self.events.append(board)


@pytest.mark.parametrize("game", ["checkers", "morris"])
def test_any_object_that_picks_moves_plays_in_a_tournament(game):
    diarist = Diarist()
    standings = snowball.tournament([first_move, diarist, "material:500n"], games=6, game=game)
    assert standings.table["player"][0] == "material:500n"
    ends = [game.end for pairing in ((0, 1), (1, 2)) for game in standings.matches[pairing].transcripts()]
    assert diarist.events == [event for end in ends for event in ("begin", end)]
    for transcript, points in zip(standings.matches[1, 2].transcripts(), standings.matches[1, 2].pairs.flat):  # noqa: B905
        winner = transcript.end.outcome and transcript.tags.get(transcript.end.outcome.winner)
        assert winner == {1: "diarist", 0.5: None, 0: "material:500n"}[points]


@pytest.mark.parametrize(
    ("cheat", "reason"),
    [
        (lambda board: "1-32", "'1-32' is not legal"),
        (lambda board: None, "'None'"),
        (lambda board: 1 / 0, "ZeroDiv"),
    ],
)
def test_an_illegal_move_or_a_crash_forfeits_with_the_reason(cheat, reason):
    result = snowball.match("random", cheat, games=4)
    assert (result.wins, list(result.forfeits)) == (4, [0, 1, 2, 3])
    assert reason in result.notes[0]
    assert all(reason in str(transcript).replace("\n", " ") for transcript in result.transcripts())
    assert snowball.match(cheat, "random", games=4).losses == 4


def test_what_an_outside_player_cannot_do_is_said():
    diarist = Diarist()
    with pytest.raises(SettingError, match="cannot play itself"):
        snowball.match(diarist, diarist)
    with pytest.raises(SettingError, match="is a class"):
        snowball.match(Diarist, "random")
    with pytest.raises(SettingError, match="only picks moves"):
        snowball.analyse("B:W14:B1", first_move)


def test_one_is_named_on_the_command_line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hasty.py").write_text("def eager(board):\n    return board.legal_moves[0]\n")
    assert main(["match", "hasty:eager", "material", "--games", "4", "--nodes", "200", "--json"]) == 0
    del sys.modules["hasty"]
    result = json.loads(capsys.readouterr().out)
    assert (result["a"], result["b"], result["losses"]) == ("eager", "material:200n", 4)
