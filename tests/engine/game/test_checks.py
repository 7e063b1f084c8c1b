"""Mistakes in a user's game are named, and never hang, crash or give a score."""

from unittest import mock

import numpy as np
import pytest

import snowball
from snowball import kit
from snowball.engine.game.interface import Game
from snowball.engine.game.perft import perft
from snowball.errors import KernelError, SettingError
from tests.engine.game.noughts import generate, make, status

RARE = 12345
SHORT = np.zeros(8, np.int64)


@pytest.fixture(autouse=True)
def forget_the_games():
    with mock.patch.dict(Game.defined):
        yield


def raising(position):
    if position.own & 16:
        raise ValueError("bug in my rules")
    return status(position)


def raising_rarely(position):
    if position.extra == RARE and position.own & 16:
        raise ValueError("a rare bug")
    return status(position)


def signed_shift(position, moves):
    bits = position.own << 55
    while bits:
        bits >>= 1
    return generate(position, moves)


def logical_shift(position, moves):
    bits, count = position.own << 55, 0
    while bits:
        bits, count = kit.shift_right(bits, 1), count + 1
    return generate(kit.Position(position.own, position.foe, count * 0x61C8864680B583EB), moves)


def unsigned_shift(position, moves):
    bits = np.uint64(position.own << 55)
    while bits:
        bits >>= np.uint64(1)
    return generate(position, moves)


def one_code(position, moves):
    return kit.add_move(moves, generate(position, moves), position, 4, False)


def two_passes(position, moves):
    return kit.add_move(moves, kit.add_move(moves, 0, position, 0, False), position, 1, False)


def by_chance(position, moves):
    return generate(kit.Position(position.own, position.foe, np.random.randint(2)), moves)


def luck(position):
    return np.random.random()


FAULTS = {
    r"ValueError: bug in my rules .*test_checks.py, line": {"status": raising},
    "generate is still running.*kit.shift_right": {"generate": signed_shift},
    "status gave 7": {"status": lambda position: 7},
    "two moves the code 4": {"generate": one_code},
    "returned 10, but added 9": {"generate": lambda position, moves: generate(position, moves) + 1},
    "IndexError": {"inputs": lambda position: (SHORT[kit.popcount(position.own | position.foe)] & 0, 0)},
    "stays FORCING": {"generate": two_passes, "status": lambda position: kit.FORCING},
    "material has only 9": {"material": [0] * 9},
    "phase gave 1, but phases is 1": {"phase": lambda position: 1},
    "returned 8, though add_move last gave 9": {"generate": lambda at, moves: generate(at, moves) - 1},
    "margin 3, but max_margin is 0": {"status": lambda position: kit.final_status(-3)},
    "generate gives two answers": {"generate": by_chance},
    "status gives two answers": {"status": lambda position: np.random.randint(2)},
    "inputs gives two answers": {"inputs": lambda position: (np.random.randint(2), 0)},
    "phase gives two answers": {"phase": lambda position: np.random.randint(2), "phases": 2},
    "luck gives two answers": {"measures": [luck]},
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_is_refused_at_each_use(cause, monkeypatch):
    monkeypatch.setattr("snowball.engine.game.plain.MAX_STEPS", 10_000)  # an endless loop is stopped sooner
    game = make(**FAULTS[cause])
    for use in (kit.check, lambda game: snowball.match("material", "random", game=game, games=20)) * 2:
        with pytest.raises(KernelError, match=cause):
            use(game)


@pytest.mark.parametrize(
    ("method", "cause"), [("notation", "writes two moves as"), ("fen", r"parse reads \(0, 0, 0\)")]
)
def test_text_forms_are_checked(method, cause):
    game = make()
    setattr(game.board, method, lambda *_: "0 0 0 0")
    for use in (kit.check, lambda game: perft(game.board(), 1)):
        with pytest.raises(KernelError, match=cause):
            use(game)


def test_a_third_side_is_refused():
    game = make()
    game.board.start = "0 0 0 2"
    with pytest.raises(KernelError, match="a game has two sides"):
        perft(game.board(), 1)


@pytest.mark.parametrize("rule", [logical_shift, unsigned_shift])
def test_sound_use_of_all_64_bits_passes(rule):
    game = make(generate=rule)
    kit.check(game, games=3)
    assert perft(game.board(), 3) == 504


@pytest.mark.parametrize(("places", "shifted"), [(0, -2), (1, 2**63 - 1), (63, 1)])
def test_the_logical_shift_brings_in_zeros(places, shifted):
    assert kit.shift_right(-2, places) == shifted


def test_an_exception_that_the_check_missed_is_no_result():
    game = make(status=raising_rarely)
    player, rare = snowball.load_player("material", game=game), game.board(f"0 0 {RARE} 0")
    for use in (
        player.choose,
        lambda board: perft(board, 4),
        lambda board: board.play("4").play("0").outcome,
    ):
        with pytest.raises(KernelError, match="raised ValueError: a rare bug"):
            use(rare)
    assert perft(game.board(), 4) == 3024


def with_patterns(game):
    return snowball.Player("n-tuple", np.zeros(19), game=game)


def test_overlapping_inputs_in_a_place_are_refused():
    game = make(patterns={"all": [[range(18)]]})
    assert perft(game.board(), 1) == 9
    for use in (kit.check, lambda game: with_patterns(game).choose(game.board())):
        with pytest.raises(KernelError, match=r"have inputs \d+ and \d+ in one place"):
            use(game)


def test_an_overlap_that_the_check_missed_reads_no_other_memory():
    game = make(patterns={"all": [[range(18)]]}, inputs=lambda position: (position.extra, 0))
    with pytest.raises(KernelError, match="on together in one place"):
        with_patterns(game).evaluate(game.board(f"0 0 {2**18 - 1} 0"))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("quiet_limit", value) for value in (0, -1, 2.5)),
        *(("max_margin", value) for value in (-1, 1001)),
        *(("opening_plies", value) for value in (-1, "3")),
        *(("sides", value) for value in (("A",), ("A", "A"), (1, 2), None)),
        *(("material", value) for value in ([np.nan], [1e300], [], [[1]], 5, ["a"])),
        *(("patterns", {"p": each}) for each in ([[[128]]], [[[-1]]], [[[]]], [[1]], [])),
        ("board", object),
        ("status", None),
        ("formerly", 3),
    ],
)
def test_a_bad_argument_is_refused(name, value):
    with pytest.raises(SettingError, match=name.removesuffix("s")):
        make(**{name: value})


def test_chance_is_never_blamed_on_the_compiler():
    game = make(generate=by_chance)
    for _ in range(200):  # a coin that falls alike a few times must not pass for a rule
        with pytest.raises(KernelError, match="gives two answers"):
            kit.check(game)
