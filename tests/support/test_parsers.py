"""Every reader gives a value or a one-line error for any input, and one value for every spelling of it.

Set PARSER_EXAMPLES for a longer search.
"""

import contextlib
import io
import json
import os
import shutil
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import morris
import snowball
from morris.letters import letters, read_letters
from snowball import Recipe, othello
from snowball.app.cli.recipe_options import parse_settings
from snowball.checkers import GAME, Board, parse_pdn, read_pdn
from snowball.checkers.protocol import comm
from snowball.contests.books import choose_openings
from snowball.engine.search.budget import Budget
from snowball.errors import FileError, PositionError, SettingError, SnowballError
from snowball.evolution.studies.plan import Plan
from snowball.players.runs.population import read_population
from snowball.players.specs import load_named_player, own_budget
from snowball.support.files.text import read_text
from tests.paths import DATA

RUN = DATA / "formats-1"
LOG = (RUN / "log.csv").read_text()
RECIPE = 'base = "quick"\ngenerations = 7\n[evaluator]\nhidden = [8, 4]\n[strategy]\nsigma = 0.1\n'
FEN = "W:WK3,18,30:B9,12"
PDN = f'[Event "A"]\n1. 11-15 22-18 {{a}} (9-14) 2. 15x22 25x18 1-0\n\n[FEN "{FEN}"]\n1. 30-26 *\n'
LETTERS = "xxxxxxWxxxxxxBxxxx"
MORRIS_FEN = f"{LETTERS} W 7 7"
DIGITS = "11111111111100000000222222222222"
PLAYER, POPULATION = RUN / "best" / "000002.npz", RUN / "populations" / "000002.npz"

quick = settings(max_examples=int(os.environ.get("PARSER_EXAMPLES", 40)))

ODD = [
    *"\0\n\r\t \"'[]{}(),;:=.-#@\\/~%0159xKWB\x1a\x85\u2028\ufeff²٣\u017fİ",
    "nan",
    "inf",
    "1e999",
    "9" * 5000,
]
WORDS = [
    *("checkers", "morris", "quick", "dense", "nnue", "n-tuple", "spatial", "piece-square", "material"),
    *("mirrored", "self-adaptive", "genetic", "cma", "random", "pairs", "round-robin", "kind", "hidden", ""),
]
scraps = st.sampled_from(ODD) | st.text(max_size=3)
values = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 9) | st.integers() | st.floats() | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=2),
    max_leaves=4,
)


@st.composite
def mutated(draw, sample, inserts=scraps):
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(sample)))
        sample = sample[:at] + draw(inserts) + sample[at + draw(st.sampled_from([0, 1, 2, 8, 9999])) :]
    return sample


def texts(*samples):
    return st.text() | st.sampled_from(samples).flatmap(mutated)


def files(*samples):
    encodings = st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
    saved = st.builds(str.encode, st.sampled_from(samples).flatmap(mutated), encodings, st.just("replace"))
    return st.binary() | saved | mutated(samples[0].encode(), st.binary(max_size=3))


@st.composite
def altered(draw, table):
    """A table in which one value, at any depth, is another or is missing."""
    key = draw(st.sampled_from(sorted(table)))
    if isinstance(table[key], dict) and table[key] and draw(st.integers(0, 4)):
        return table | {key: draw(altered(table[key]))}
    rest = {name: value for name, value in table.items() if name != key}
    return rest | {key: draw(values)} if draw(st.integers(0, 4)) else rest


@contextlib.contextmanager
def value_or_one_line():
    try:
        yield
    except SnowballError as error:
        assert len(str(error).splitlines()) == 1
        assert len(str(error)) < 600


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("parsers")


def saved(folder, data, name="input.txt"):
    (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder / name


def book(game, path):
    openings = choose_openings(game, None, 0, path)
    return sorted(openings.board(index).fen() for index in range(len(openings))), openings.notes


def check_recipe(recipe):
    assert Recipe(**json.loads(json.dumps(recipe.to_dict()))) == recipe


@quick
@given(files(RECIPE))
def test_any_recipe_file(folder, data):
    with value_or_one_line():
        check_recipe(Recipe.load(saved(folder, data)))


EVERY_KIND = [
    *(Recipe(strategy=kind, evaluator="piece-square") for kind in ("self-adaptive", "genetic", "cma")),
    *(Recipe(evaluator=kind) for kind in ("dense", "nnue", "n-tuple", "spatial")),
]


@quick
@given(st.one_of([altered(recipe.to_dict()) for recipe in EVERY_KIND]))
def test_any_value_in_a_recipe(table):
    with value_or_one_line():
        check_recipe(Recipe.load(table))


@quick
@given(st.lists(texts("strategy.sigma=0.1", "evaluator.hidden=[8,4]", 'fitness={kind="random"}'), max_size=2))
def test_any_set_flags(assignments):
    with value_or_one_line():
        check_recipe(EVERY_KIND[3].replace(parse_settings(assignments)))


@quick
@given(texts("material:6", "material:12,0.5s", "random:20000n", "run@1:100ms", "run/best/000002.npz"))
def test_any_player_spec(folder, spec):
    if not (folder / "run").exists():
        shutil.copytree(RUN, folder / "run")
    with contextlib.chdir(folder), value_or_one_line():
        own_budget(spec)
        # This way in imports no module that the text happens to name.
        load_named_player(spec, GAME)


@quick
@given(texts(FEN, f'[FEN "{Board.start}"]'), texts("11-15", "9x18x27"))
def test_any_checkers_fen_and_move(fen, move):
    with value_or_one_line():
        assert Board(Board(fen).fen()) == Board(fen)
    with value_or_one_line():
        assert Board().parse_move(move) in Board().legal_moves


@quick
@given(files(PDN, f"{FEN}\n{Board.start}\n"))
def test_any_pdn_file_or_book(folder, data):
    path = saved(folder, data)
    with value_or_one_line():
        for game in read_pdn(path):
            assert [again.moves for again in parse_pdn(str(game))] == [game.moves]
    with value_or_one_line():
        book(GAME, path)


@quick
@given(
    texts(othello.Board.start),
    files(f'f5d6c3\n{othello.Board.start} f5\n[Result "9-2"]\n1. f5 {{a}} d6 *\n'),
    files("{ 1 { 1 2 { 0 } { 63 } { -1 0 0.5 } } }"),
)
def test_any_othello_text(folder, fen, games, player):
    with value_or_one_line():
        assert othello.Board(othello.Board(fen).fen()) == othello.Board(fen)
    with value_or_one_line():
        book(othello.GAME, saved(folder, games))
    with value_or_one_line():
        snowball.load_player(f"negation:{saved(folder, player)}")


@quick
@given(texts(MORRIS_FEN), texts("d6", "a0-g0xb1"), files(LETTERS, f"{MORRIS_FEN}\n{morris.Board.start}\n"))
def test_any_morris_text(folder, fen, move, data):
    with value_or_one_line():
        assert morris.Board(morris.Board(fen).fen()) == morris.Board(fen)
    with value_or_one_line():
        morris.Board().play(move)
    with value_or_one_line():
        white, black = read_letters(read_text(saved(folder, data)))
        assert not white & black
    with value_or_one_line():
        book(morris.GAME, saved(folder, data))


@quick
@given(files(DIGITS, comm.format_board(Board().play("11-15"))))
def test_any_damaged_protocol_board(folder, data):
    text = comm.look(saved(folder, data)).text
    with value_or_one_line():
        comm.parse_start(text)
    with value_or_one_line():
        comm.parse_move(Board(), text)


def json_files(path):
    return files(path.read_text()) | altered(json.loads(path.read_text())).map(json.dumps)


@quick
@given(files(LOG, LOG.replace(",", ";")), json_files(RUN / "run.json"))
def test_any_log_and_run_file(folder, log, about):
    for log_data, about_data in ((log, (RUN / "run.json").read_text()), (LOG, about)):
        saved(folder, log_data, "log.csv")
        saved(folder, about_data, "run.json")
        with value_or_one_line():
            run = snowball.load_run(folder)
            assert repr(run) and run._repr_html_() and run.log._repr_html_()
            Recipe.load(run.recipe)


@quick
@given(json_files(DATA / "study-1" / "study.json") | json_files(DATA / "study-2" / "study.json"))
def test_any_study_file(folder, data):
    saved(folder, data, "study.json")
    with value_or_one_line():
        plan = Plan.read(folder)
        for variant in plan.variants:
            assert variant.folder(folder, plan.seeds[0]).parent.parent == folder
            Recipe.load(plan.recipes[variant.base]).replace(variant.settings)


def repacked(path, name, member):
    """With right checksums, so that the change gets past the zip reader."""
    data = io.BytesIO()
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(data, "w") as new:
        for other in old.namelist():
            new.writestr(other, member if other == f"{name}.npy" else old.read(other))
    return data.getvalue()


def npy(value):
    np.save(data := io.BytesIO(), value)
    return data.getvalue()


def about_of(path):
    with np.load(path) as arrays:
        return json.loads(arrays["about"].item())


def archives(path):
    names = st.sampled_from(["about", "weights", "fitness", "best", "sigmas"])
    shapes = st.sampled_from([(), (0,), (4,), (259,), (0, 259), (4, 259), (3, 259), (1, 4, 259)])
    arrays = st.builds(np.full, shapes, st.sampled_from([0, 0.5, np.nan, True, 1j, "a", b"a", 1e300]))
    members = arrays.map(npy) | mutated(npy(np.zeros(4)), scraps.map(str.encode))
    return st.one_of(
        mutated(path.read_bytes(), st.binary(max_size=3)),
        st.builds(repacked, st.just(path), names, members),
        altered(about_of(path)).map(lambda about: repacked(path, "about", npy(json.dumps(about)))),
    )


@quick
@given(archives(PLAYER), archives(POPULATION))
def test_any_player_and_population_file(folder, player, population):
    with value_or_one_line():
        assert np.isfinite(snowball.load_player(saved(folder, player, "player.npz")).weights).all()
    with value_or_one_line():
        found = read_population(saved(folder, population, "population.npz"))
        assert found._repr_html_() and found.player(0)


@pytest.mark.parametrize("text", [f"```toml\n{RECIPE}```\n", RECIPE.replace(" =", "\u200b\u202f=")])
def test_a_pasted_recipe(folder, text):
    assert Recipe.load(saved(folder, text)) == Recipe.load(saved(folder, RECIPE))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("against = material", r"line 2.* in 'against = material'"),
        (r'against = "C:\Users\me"', "with / or in single quotes"),
        (r'against = "runs\best"', "measure.against must be a name, or a list of names.*single quotes"),
    ],
)
def test_a_recipes_wrong_line_is_shown(folder, line, message):
    with pytest.raises(SnowballError, match=message):
        Recipe.load(saved(folder, f"[measure]\n{line}\n"))


@pytest.mark.parametrize("text", ["6,0.5s", " 6, 0.5 S", "500MS,6", "6,.5sec", "6,0.5 seconds"])
def test_a_typed_budget(text):
    assert own_budget(f"material:{text}") == ("material", Budget(6, 0.5))


@pytest.mark.parametrize("text", ["4,6", "1,500,500n", "1s,2s"])
def test_a_limit_given_twice_is_refused(text):
    with pytest.raises(SettingError, match="twice"):
        own_budget(f"material:{text}")


@pytest.mark.parametrize("text", ["9–14", "9 - 14", "09-14", "9 14", "9×14", "9-14!?", "\uff19-14\u200b"])
def test_a_typed_move(text):
    assert Board().parse_move(text) == "9-14"


@pytest.mark.parametrize("form", ["`{}`", "\u2018{}\u2019", '"{}".', "\u200b{}\u200e", "```text\n{}\n```\n"])
def test_a_pasted_position(form):
    assert Board(form.format(FEN)).fen() == FEN
    assert morris.Board(form.format(MORRIS_FEN)).fen() == MORRIS_FEN


@pytest.mark.parametrize("text", [f'"{LETTERS}"', ",".join(LETTERS), LETTERS.replace("x", "×")])
def test_a_typed_morris_board(folder, text):
    assert letters(*read_letters(read_text(saved(folder, text)))) == LETTERS


@pytest.mark.parametrize(
    "text",
    [
        f"{MORRIS_FEN}  # mine\n",
        f"```\n{MORRIS_FEN}\n```\n",
        f"{LETTERS};W;7;7\n;;;\n",
        f"{' '.join(LETTERS)} w 7 7",
    ],
)
def test_a_typed_morris_book(folder, text):
    assert book(morris.GAME, saved(folder, text)) == ([MORRIS_FEN], ())


def test_a_morris_position_is_read_to_its_end():
    with pytest.raises(PositionError):
        morris.Board(MORRIS_FEN + " " * 200 + "7")


def test_a_book_notes_what_it_did_not_play(folder):
    assert book(GAME, saved(folder, f"```pdn\n{FEN}\n```\n")) == ([FEN], ())
    (note,) = book(GAME, saved(folder, FEN.replace(",12", " 12")))[1]
    assert "'12' is no move" in note


def test_a_protocol_board_may_end_as_a_c_string(folder):
    assert comm.parse_start(comm.look(saved(folder, DIGITS + "\0")).text) == Board()


def test_a_damaged_population_is_named(folder):
    for data, message in (
        (repacked(POPULATION, "fitness", npy(np.full(4, np.nan))), "fitness is not finite"),
        (
            repacked(POPULATION, "about", npy(json.dumps(about_of(POPULATION) | {"generation": "2"}))),
            "is '2'",
        ),
    ):
        with pytest.raises(FileError, match=message):
            read_population(saved(folder, data))


def test_a_recipes_key_that_is_not_text_is_named():
    with pytest.raises(SettingError, match="unknown recipe key '1'"):
        Recipe.load({1: 2})
