import csv
import io
import json
import pickle
import re

import numpy as np
import pandas as pd
import pytest

import snowball
from snowball.app.cli.main import main
from snowball.checkers import Board, read_pdn
from snowball.engine.game.interface import Game
from snowball.engine.game.transcript import Transcript
from snowball.errors import FileError, SettingError
from snowball.support.tabular import as_csv

FIELD = ["material:1", "random", "material:4", "material:2"]


@pytest.fixture(scope="module")
def standings():
    return snowball.tournament(FIELD, games=60, seed=3)


def test_each_pairing_is_the_match_of_the_same_settings(standings):
    alone = snowball.match("material:4", "material:2", games=60, seed=3)
    assert standings.matches[2, 3].pairs.tolist() == alone.pairs.tolist()
    assert (standings.scores[2, 3], standings.scores[3, 2]) == (alone.score, 1 - alone.score)


def test_a_pairing_is_given_from_either_side():
    result = snowball.tournament(["material:2", "material:1", lambda board: None], gauntlet=True, games=20)
    for other in (1, 2):
        played, mirrored = result.matches[0, other], result.matches[other, 0]
        assert (mirrored.a, mirrored.wins, mirrored.losses) == (played.b, played.losses, played.wins)
        assert mirrored.seconds_per_move == pytest.approx(played.seconds_per_move[::-1])
        for number, (row, game) in enumerate(zip(mirrored, mirrored.transcripts(), strict=True)):
            same, same_row = list(played.transcripts())[number ^ 1], list(played)[number ^ 1]
            assert (game.moves, game.result, game.comments) == (same.moves, same.result, same.comments)
            assert game.tags["Black"] == same.tags["Black"]
            assert (row["ending"], row["points"]) == (same_row["ending"], 1 - same_row["points"])
    with pytest.raises(SettingError, match=r"^the pairing \(2, 1\) was not played"):
        result.matches[2, 1]


def test_a_group_that_won_every_game_against_the_rest_has_no_bound_on_its_lead(standings):
    result = snowball.tournament({"a": "material", "b": "material", "c": "random", "d": "random"}, games=8)
    (note,) = (note for note in result.notes if "won every game against the rest" in note)
    assert set(note.split(" won")[0].split(", ")) == {"a:4", "b:4"}
    assert "against the rest" not in str(standings)


def test_numpy_numbers_come_out_as_plain_ones():
    terms = {"seed": np.uint8(3), "games": np.int8(100), "max_plies": np.int8(127), "book_plies": np.int8(3)}
    terms |= {"depth": np.int32(1), "seconds": np.float32(9), "book": "ballots"}
    result = snowball.match("material", "random", sprt=np.array([0, 50]), **terms)
    assert json.loads(json.dumps(result.to_dict()))["seed"] == 3
    assert (
        json.loads(json.dumps(snowball.tournament(FIELD[:2], **terms).to_dict()))["matches"][0]["games"]
        == 100
    )


def test_results_hold_nothing_that_cannot_be_pickled(standings):
    class Pickler(pickle.Pickler):
        def persistent_id(self, thing):
            if isinstance(thing, snowball.Player | Game):
                shared.append(thing)
                return len(shared) - 1

    shared, file = [], io.BytesIO()
    Pickler(file).dump(standings)
    unpickler = type("Reader", (pickle.Unpickler,), {"persistent_load": lambda _, index: shared[index]})
    copy = unpickler(io.BytesIO(file.getvalue())).load()
    assert (str(copy), copy.matches[3, 2].table) == (str(standings), standings.matches[3, 2].table)


def test_the_table_ranks_players_and_goes_into_pandas(standings):
    frame = pd.DataFrame(standings).set_index("player")
    assert list(frame.index) == ["material:4", "material:2", "material:1", "random"]
    assert (frame.games == 180).all()
    assert frame.wins.sum() == frame.losses.sum()
    assert ((frame.elo_low < frame.elo) & (frame.elo < frame.elo_high)).all()
    assert frame["against material:2"]["material:4"] == standings.scores[2, 3]
    assert frame.elo[standings.to_dict()["zero"]].mean() == pytest.approx(0, abs=1e-6)
    assert pd.DataFrame(standings.matches[2, 3]).points.mean() == standings.scores[2, 3]


def test_a_gauntlet_with_an_anchor_and_a_player_twice():
    result = snowball.tournament(["material", "random", "random"], gauntlet=True, anchor="material", games=8)
    assert list(result.matches) == [(0, 1), (0, 2)]
    assert result.elo[0] == 0
    assert [str(player) for player in result.players] == ["material:4", "random", "random #2"]
    assert "material:4 won every game" in result.notes[0]


@pytest.mark.parametrize("game", ["checkers", "morris"])
def test_transcripts_agree_with_the_points(game):
    result = snowball.match("material:3", "material:1", games=30, game=game)
    for transcript, points in zip(result.transcripts(), result.pairs.ravel(), strict=True):
        outcome = transcript.end.outcome
        winner = transcript.tags[outcome.winner] if outcome and outcome.winner else None
        assert winner == {1: "material:3", 0.5: None, 0: "material:1"}[points]
        first_side_won = winner == transcript.tags[transcript.start.game.sides[0]]
        assert transcript.result == ("1/2-1/2" if winner is None else "1-0" if first_side_won else "0-1")


def test_names_stay_text():
    result = snowball.tournament({"=1+1": "random", "<b>x</b>": "random"}, games=2)
    assert "<b>x" not in result._repr_html_() + result.matches[0, 1]._repr_html_()
    assert "'=1+1" in [row["player"] for row in csv.DictReader(as_csv(result.table).splitlines())]


def test_the_command_writes_json_csv_and_pdn(tmp_path, capsys, standings):
    files = ["--csv", str(tmp_path / "t.csv"), "--pdn", str(tmp_path / "t.pdn")]
    assert main(["tournament", *FIELD, "--games", "60", "--seed", "3", "--json", *files]) == 0
    assert [row["elo"] for row in json.loads(capsys.readouterr().out)["players"]] == standings.table["elo"]
    assert pd.read_csv(tmp_path / "t.csv").player.tolist() == standings.table["player"]
    read = [(game.start, game.moves, game.result) for game in read_pdn(tmp_path / "t.pdn")]
    assert read == [(game.start, game.moves, game.result) for game in standings.transcripts()]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["material"], "takes 2 to"),
        (["material", "random", "--anchor", "nobody"], "unknown anchor"),
        (["material", "random", "--pdn", "no/where.pdn"], "no folder"),
        (["material", "random", "--book", "x.pdn", "--pdn", "x.pdn"], "also uses"),
        (["material", "random", "--games", "7"], "must be even"),
    ],
)
def test_bad_tournaments_get_one_line(arguments, message, capsys):
    assert main(["tournament", *arguments]) == 1
    assert message in capsys.readouterr().err


def test_sprt_stops_early_and_at_the_same_game_on_any_threads():
    one, two = (snowball.match("material:3", "material:1", sprt=True, threads=n) for n in (1, 2))
    assert one.sprt == two.sprt
    assert (one.sprt["verdict"], one.games < 200) == ("H1", True)
    assert len(list(one.transcripts())) == one.games
    assert snowball.match("material:1", "material:3", sprt=(0, 50)).sprt["verdict"] == "H0"
    assert snowball.match("material:1", "material:1", sprt=True, games=4).sprt["verdict"] == "undecided"


def line(*moves):
    board, played = Board(), []
    for move in moves:
        played.append(board.parse_move(move))
        board = board.play(move)
    return Transcript(Board(), played)


def test_a_book_drops_repeats_and_finished_games_and_says_so():
    book = [line("9-13", "24-20", "10-14"), line("10-14", "24-20", "9-13"), line("11-15"), "W:W29:B22,25"]
    result = snowball.match("material:1", "material:2", book=book)
    assert set(result.table["opening"]) == {book[0].end.fen(), book[2].end.fen()}
    assert result.games == 4
    assert [note[:6] for note in result.notes] == ["1 of 4", "1 of 4"]
    assert snowball.match("material:1", "material:2", book=book[:3], book_plies=1).games == 6


def test_a_small_book_is_deepened():
    result = snowball.match("material:1", "material:2", book=[line("11-15")], games=12)
    replies = {line("11-15").end.play(move).fen() for move in line("11-15").end.legal_moves}
    assert len(set(result.table["opening"]) & replies) == 6
    assert "deepened" in result.notes[0]
    with pytest.raises(SettingError, match="at most 2 distinct"):
        snowball.match("material", "random", book=["B:W14:B9"], games=4)


def test_a_file_of_positions_is_a_book_for_any_game(tmp_path):
    book = tmp_path / "book.txt"
    book.write_text("# two\nWxxxxxxxxxxxxxxxxx B 7 8\n\nxxWxxxxxxxxxxxxxxx B 7 8\n")
    assert snowball.match("basic", "random", game="morris", depth=1, book=book).games == 4
    book.write_text("Wxxxxxxxxxxxxxxxxx B 7 8\nnonsense\n")
    with pytest.raises(FileError, match="line 2"):
        snowball.match("basic", "random", game="morris", book=book)


def test_too_few_games_give_no_made_up_interval():
    text = str(snowball.tournament(["material:1", "material:2", "random"], games=2))
    assert "too few games" in text
    assert not re.search(r"[+-]3\d{3}", text)
