import pickle
import random
import shutil
from pathlib import Path

import pytest

import snowball
from snowball.app.cli.main import main
from snowball.errors import FileError, SettingError
from snowball.othello import GAME, published
from snowball.players.specs import load_named_player, load_population
from tests.core import random_game
from tests.twins import othello as twin

FOLDER = Path(__file__).parents[3] / "shared" / "othello" / "players"


def weights(count):
    rng = random.Random(count)
    return " ".join(str(rng.randrange(-999, 999) / 8) for _ in range(count))


# Placements in both directions, over the same squares, and on the sign bit.
TEXT = f"""{{ 2
  {{ 3 3 {{ 27 28 36 }} {{ 36 28 27 }} {{ 63 54 45 }} {{ {weights(27)} }} }}
  {{ 2 2 {{ 0 9 }} {{ 20 19 }} {{ {weights(9)} }} }}
}}"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("mine.player", "Burrow2011ETDL.player", "mine"):
        Path(name).write_text(TEXT)


@pytest.fixture(scope="module")
def boards():
    return list(random_game(GAME, random.Random(0)))[1:]


def worths(text, boards, mode):
    return [twin.worth_of_move(text, board.fen()[:64], "OX"[board.turn], mode) for board in boards]


@pytest.mark.parametrize(
    ("spec", "mode"),
    [
        ("inversion:mine.player", "inversion"),
        ("negation:mine.player", "negation"),
        ("negation:mine", "negation"),
        ("inversion:Burrow2011ETDL.player", "inversion"),
    ],
)
def test_a_move_is_worth_what_the_file_says(boards, spec, mode):
    player = snowball.load_player(f"{spec}:1")
    assert (str(player), player.game) == (f"{spec}:1", GAME)
    player.save("saved.npz")
    copies = [snowball.load_player("saved.npz"), pickle.loads(pickle.dumps(player))]
    for each in (player, *copies, load_named_player(spec, GAME)):
        assert (-each.evaluate(boards)).tolist() == worths(TEXT, boards, mode)


@pytest.mark.parametrize("name", ["mine.player", "Burrow2011ETDL.player"])
def test_a_name_does_not_say_the_mode(name):
    with pytest.raises(FileError, match=rf"write negation:.*{name} or inversion:"):
        snowball.load_player(name)


def test_known_numbers_say_the_mode_in_any_layout(boards, monkeypatch):
    monkeypatch.setitem(published._USES_NEGATION, published._digest(TEXT), True)
    Path("OTHER.PLAYER").write_text("# a copy\n" + TEXT.replace("{", "\n").replace(" 63 ", " 63.0 "))
    assert (-snowball.load_player("OTHER.PLAYER").evaluate(boards)).tolist() == worths(
        TEXT, boards, "negation"
    )


def test_a_files_repeated_tables_all_count():
    Path("twice.player").write_text("2  1 1 0  1 2 3  1 1 0  4 5 6")
    assert snowball.load_player("inversion:twice.player").weights.tolist() == [-2, -1, -3, -5, -4, -6]


def test_it_tells_a_match_its_game():
    assert snowball.match("swh", "negation:mine", depth=1, games=2, threads=1).a.game is GAME
    with pytest.raises(SettingError, match=r"mine\.player plays othello, not morris"):
        snowball.load_player("negation:mine.player", game="morris")


def test_a_run_can_start_from_it():
    population, _ = load_population("inversion:mine.player", GAME)
    assert population.weights.tolist() == [snowball.load_player("inversion:mine.player").weights.tolist()]


def test_no_output_replaces_it():
    assert main(["match", "swh", "negation:mine.player", "--pdn", "mine.player"]) == 1
    assert Path("mine.player").read_text() == TEXT


def test_weights_past_the_limit_are_halved():
    Path("heavy.player").write_text("1  1 1 0  -3e6 0 8")
    assert snowball.load_player("inversion:heavy.player").weights.tolist() == [0, 750_000, -2]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it ends where the count of tables should be"),
        ("2  1 1 0  -1 0 1", "it ends where the length of table 2 should be"),
        ("1  1 1 0  -1 0", "it ends where a weight of table 1 should be"),
        ("1  1 1 0  -1 0 1\n7", "on line 2, '7' follows table 1"),
        ("1\n1 1 64  -1 0 1", "on line 2, a square of table 1 must be a whole number from 0 to 63, not '64'"),
        ("1  1 1 0.5  -1 0 1", "not '0.5'"),
        ("1  99 1", "the length of table 1 must be a whole number from 1 to 13"),
        ("1  1 1 0  -0,25 0 1", "a weight of table 1 must be a number such as -0.25, not '-0,25'"),
        ("1  1 1 0  nan 0 1", "not 'nan'"),
    ],
)
def test_a_bad_file_names_its_fault(text, cause):
    Path("bad.player").write_text(text)
    with pytest.raises(FileError, match=rf"^bad\.player: .*{cause}"):
        snowball.load_player("bad.player")


@pytest.mark.skipif(not FOLDER.is_dir(), reason="the published players are not in ../shared")
def test_the_published_players(boards):
    players = {
        path.stem: snowball.load_player(shutil.copy(path, "a.player")) for path in FOLDER.glob("*.player")
    }
    assert (len(players), sum(player.evaluator.phased for player in players.values())) == (14, 9)
    record = FOLDER / "JaskowskiSzubert2015CoCMAES-4+2x2.player"
    expected = worths(record.read_text(), boards, "inversion")
    assert -players[record.stem].evaluate(boards) == pytest.approx(expected, abs=1e-2)
    assert worths((FOLDER / "SWH.player").read_text(), boards, "negation") == pytest.approx(
        -snowball.load_player("swh", game=GAME).evaluate(boards), abs=1e-6
    )
