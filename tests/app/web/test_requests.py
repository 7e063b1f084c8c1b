import shutil

import pytest

from snowball.checkers import GAME, Board
from snowball.players.specs import built_in_names, default_player
from snowball.support.limits import MAX_TEXT_BYTES
from tests.paths import ROOT

PEOPLE = {"first": {}, "second": {}}
FIRST = {"move": "11-15", "fen": Board().fen()}


def plies(client):
    return len(client.get("/api/state").json["steps"]) - 1


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Host": "localhost:81"},
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:81"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
    ids=str,
)
def test_other_sites_can_neither_move_nor_read(connect, headers):
    client = connect()
    assert client.post("/api/move", json=FIRST, headers=headers).status_code == 403
    assert client.get("/api/pdn", headers=headers).status_code == 403
    assert plies(client) == 0
    assert client.post("/api/move", json=FIRST, headers={"Origin": "http://localhost"}).status_code == 200


def test_the_page_has_a_strict_policy_and_only_its_own_files(connect):
    client = connect()
    with client.get("/") as page:
        policy = page.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    assert client.get("/static/../app.py").status_code == 404


def test_a_body_must_be_small_json(connect):
    client = connect()
    assert client.post("/api/take-back", data="{}", content_type="text/plain").status_code == 415
    assert client.post("/api/pdn", json={"text": " " * 8 * MAX_TEXT_BYTES, "number": 1}).status_code == 413
    for text in "{", "[]", "[" * 100_000:
        assert client.post("/api/new", data=text, content_type="application/json").status_code == 400


def test_the_limit_is_on_the_text_and_not_on_its_json(connect):
    client, text = connect(), ("1. 11-15 *\n" + f"{{{'é' * 900}}}\n" * 1100).ljust(MAX_TEXT_BYTES)
    assert client.post("/api/pdn", json={"text": text, "number": 1}).status_code == 200
    assert "1,000,000 characters" in client.post("/api/contents", json={"text": f"{text} "}).json["error"]


@pytest.mark.parametrize(
    ("path", "body", "reason"),
    [
        ("new", PEOPLE | {"second": {"player": "mine:player"}}, "index must be a whole number"),
        ("new", PEOPLE | {"second": {"player": -1}}, "index must be a whole number"),
        ("new", PEOPLE | {"second": {"player": 0, "budget": {"depth": 99}}}, "depth must be"),
        ("new", PEOPLE | {"second": {"player": 0, "budget": {"file": 1}}}, "a budget has"),
        ("new", PEOPLE | {"fen": "B:W99:B1"}, "bad FEN"),
        ("new", {}, "has no first"),
        ("move", FIRST, "the board has changed"),
        ("move", {"move": "22-15", "fen": Board().play("11-15").fen()}, "is not legal"),
        ("take-back", {"plies": 2}, "from 0 to 1"),
        ("review", {}, "once it is over"),
        ("pause", {"paused": "yes"}, "true or false"),
        ("pdn", {"text": "1. 11-15 *", "number": 2}, "no game 2"),
        ("pdn", {"text": "1. 11-19 *", "number": 1}, "11-19"),
    ],
)
def test_a_bad_request_gets_its_reason_and_changes_nothing(connect, path, body, reason):
    client = connect()
    version = client.post("/api/move", json=FIRST).json["version"]
    answer = client.post(f"/api/{path}", json=body)
    assert answer.status_code == 400 and reason in answer.json["error"]
    assert client.post("/api/pause", json={"paused": False}).json["version"] == version + 1
    assert plies(client) == 1


def test_a_game_loads_up_to_its_fault(connect):
    state = connect().post("/api/pdn", json={"text": "1. 9-13 *\n1. 11-15 22-18 2. 8-11 *", "number": 2}).json
    assert [step["move"]["text"] for step in state["steps"][1:]] == ["11-15", "22-18"]
    assert "8-11" in state["problems"][0]


def test_a_loaded_game_that_was_resigned_shows_its_result_until_play_goes_on(connect):
    client = connect()
    assert client.post("/api/pdn", json={"text": "1. 11-15 0-1", "number": 1}).json["result"] == "0-1"
    reply = {"move": "22-18", "fen": Board().play("11-15").fen()}
    assert client.post("/api/move", json=reply).json["result"] == "*"


def test_the_default_player_comes_first_and_every_built_in_one_can_move(lay_table):
    _, roster = lay_table(named=())
    names = [offer.name for offer in roster.offers]
    assert names[0] == default_player(GAME) and sorted(names) == sorted(built_in_names(GAME))
    for index in range(len(names)):
        assert roster.seat({"player": index}).player.choose(Board()) in Board().legal_moves


def test_runs_are_offered_once_with_their_generations(connect, small_run, tmp_path):
    runs = tmp_path / "generations"
    for name in "named", "deep/found":
        shutil.copytree(small_run.path, runs / name)
    (runs / "broken").mkdir()
    (runs / "broken/run.json").write_text("{")
    shutil.copytree(ROOT / "generations/published/morris", runs / "morris")
    client = connect(named=[f"{runs / 'named'}@1:5"])
    named, *built_in, found = client.get("/api/players").json["players"]
    assert (named["generation"], named["budget"]) == (1, {"depth": 5})
    assert sorted(player["name"] for player in built_in) == sorted(built_in_names(GAME))
    assert (found["name"], found["generations"]) == (str(runs / "deep/found"), [0, 1, 2, 3, 4])
    assert (
        client.post("/api/new", json=PEOPLE | {"second": {"player": 0, "generation": "../x"}}).status_code
        == 400
    )


def test_a_jump_comes_with_its_route_and_what_it_takes(connect):
    client, fen = connect(), "B:W6,14,32:BK2"
    state = client.post("/api/new", json=PEOPLE | {"fen": fen}).json
    (move,), (step,) = state["legal"], state["steps"]
    assert (move["text"], move["route"], move["taken"]) == ("2x9x18", ["2", "9", "18"], ["6", "14"])
    assert step["drawn"] == {"2": "dark king", "6": "light", "14": "light", "32": "light"}
    assert client.post("/api/position", json={"fen": fen}).json["drawn"] == step["drawn"]
    after = client.post("/api/move", json={"move": "2x9x18", "fen": step["fen"]}).json
    assert after["steps"][1]["move"] == move
