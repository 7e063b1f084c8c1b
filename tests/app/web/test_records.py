"""Nothing that the board saves is untrue."""

import pytest

from snowball.checkers import Board, parse_pdn
from tests.app.web.test_table import until

HISTORICAL = '[Event "Match"]\n[Date "1863.10.06"]\n[Black "Wyllie"]\n[White "Martins"]\n1. 11-15 22-18! 0-1'
THREE_TIMES = '[FEN "B:WK32:BK1"]\n1. 1-5 32-28 2. 5-1 28-32 3. 1-5 32-28 4. 5-1 28-32 1-0'


def load(client, text):
    return client.post("/api/pdn", json={"text": text, "number": 1}).json


def saved(client):
    (game,) = parse_pdn(client.get("/api/pdn").text)
    return game


@pytest.mark.parametrize("text", [HISTORICAL, THREE_TIMES])
def test_a_loaded_game_is_saved_as_it_came(connect, text):
    client = connect()
    load(client, text)
    assert saved(client) == next(parse_pdn(text))


@pytest.mark.parametrize("result", ["0-1", "*"])
@pytest.mark.parametrize(("kept", "move"), [(1, "23-19"), (2, "15x22")])
def test_one_that_is_played_on_is_another_game_that_names_its_source(connect, kept, move, result):
    client = connect()
    load(client, HISTORICAL.replace("0-1", result))
    fen = client.post("/api/take-back", json={"plies": kept}).json["steps"][-1]["fen"]
    client.post("/api/move", json={"move": move, "fen": fen})
    game = saved(client)
    assert [game.tags[name] for name in ("Event", "Black", "White")] == ["Snowball game", "Person", "Person"]
    assert game.tags["Date"] != game.tags["OriginalDate"] == "1863.10.06"
    assert (game.tags["OriginalBlack"], game.tags["OriginalPlies"], game.result) == ("Wyllie", str(kept), "*")


def test_a_part_of_a_record_does_not_have_its_result(connect):
    client = connect()
    load(client, HISTORICAL)
    client.post("/api/take-back", json={"plies": 1})
    assert saved(client).result == "*"
    client.post("/api/redo", json={})
    assert saved(client).result == "0-1"


def test_each_engine_is_saved_with_its_limit_and_a_later_seat_takes_no_credit(lay_table):
    table, roster = lay_table(white=0, named=["material:3", "random"])
    table.open()
    table.move("11-15", Board().fen())
    until(table, lambda state: len(state["steps"]) == 3)
    table.start(None, [roster.seat({"player": index}) for index in (None, 1)])
    (game,) = parse_pdn(table.pdn())
    assert (game.tags["White"], game.tags["WhiteLimit"]) == (
        "material",
        "depth 3",
    ) and "BlackLimit" not in game.tags


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("1. 9-13 *", "other moves"),
        ("1. 11-15 (9-13) *", "line 1: a variation"),
        ("1. 11-15 {unclosed", "A note goes between { and }"),
    ],
)
def test_a_text_that_cannot_be_kept_whole_is_not_saved(connect, text, reason):
    client = connect()
    client.post("/api/move", json={"move": "11-15", "fen": Board().fen()})
    assert reason in client.post("/api/save", json={"text": text}).json["error"]
    assert not client.get("/api/state").json["isSaved"]


def test_a_text_that_lacks_moves_gives_its_notes_and_leaves_the_game_unsaved(connect):
    client = connect()
    for board, move in (Board(), "11-15"), (Board().play("11-15"), "22-18"):
        client.post("/api/move", json={"move": move, "fen": board.fen()})
    assert client.post("/api/save", json={"text": "11-15 {earlier}"}).json == {"isWhole": False}
    assert client.get("/api/pdn").text.endswith("{earlier} 22-18 *\n")
    assert not client.get("/api/state").json["isSaved"]
