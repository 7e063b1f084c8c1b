import csv
import random
from pathlib import Path

import pytest

import morris
from morris.measures import is_placing, mill_balance, move_count, pieces, swap
from morris.names import PROGRAMS, RULES
from snowball.errors import PositionError
from tests.twins import morris as twin

HERE = Path(__file__).parent


def random_board(rng):
    white = rng.choice([0, 2, 3, 3, 4, 5, 6, 7, 8, 9, 12])
    black = min(rng.choice([0, 2, 3, 3, 4, 5, 6, 7, 8, 9]), 18 - white)
    return "".join(rng.sample("W" * white + "B" * black + "x" * (18 - white - black), 18))


def figures(program, board, depth, rules, **options):
    try:
        result = morris.run_program(program, board, depth, rules=rules, **options)
    except PositionError:
        return None
    return result.board, result.evaluated, result.estimate


@pytest.mark.parametrize(
    ("path", "count"),
    [(HERE.parents[1] / "experiments/morris/published.tsv", 12), (HERE / "vectors.tsv", 320)],
)
def test_every_known_result(path, count):
    rows = list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))
    assert len(rows) == count
    for row in rows:
        found = figures(row["program"], row["input"], int(row["depth"]), row["rules"])
        assert found == (row["output"], int(row["evaluated"]), int(row["estimate"])), row


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("program", PROGRAMS)
def test_programs_equal_their_twin(program, rules):
    rng = random.Random(program + rules)
    for trial in range(60):
        board, depth = random_board(rng), 3 if trial < 4 else rng.randrange(3)
        assert figures(program, board, depth, rules) == twin.program(
            program, board, depth, rules == "published"
        )


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("phase", ["Opening", "Game"])
def test_alpha_beta_gives_minimaxs_move_and_estimate(phase, rules):
    rng, saved = random.Random(1), 0
    for _ in range(300):
        board, depth = random_board(rng), rng.randint(1, 4)
        plain, pruned = (figures(search + phase, board, depth, rules) for search in ("MiniMax", "AB"))
        assert (plain and plain[::2]) == (pruned and pruned[::2])
        if plain:
            assert pruned[1] <= plain[1]
            saved += plain[1] - pruned[1]
    assert saved > 0


@pytest.mark.parametrize("game", [None, "18", "morris", morris.GAME])
def test_naming_the_default_board_changes_nothing(game):
    assert morris.run_program("ABGame", "BxxBWBBWxBWWxxxxxW", 1, game=game).estimate == -10


def test_the_trace_adds_up_and_its_bounds_hold():
    plain, pruned = (morris.run_program(name, "xWBBBBxWxWxxWBWWBx", 5) for name in ("MiniMaxGame", "ABGame"))
    assert sum(move.evaluated for move in pruned.trace) == 2397
    assert any(move.is_bound for move in pruned.trace)
    for exact, seen in zip(plain.trace, pruned.trace, strict=True):
        assert exact.estimate <= seen.estimate if seen.is_bound else exact.estimate == seen.estimate


@morris.estimate
def copy_of_improved(position):
    lead = 2 * (pieces(position) - pieces(swap(position))) + mill_balance(position)
    return lead if is_placing(position) else 1000 * lead - move_count(swap(position))


@pytest.mark.parametrize("program", ["MiniMaxOpeningImproved", "MiniMaxGameImproved"])
def test_a_users_copy_of_an_estimate_gives_the_same_results(program):
    rng = random.Random(2)
    for board in (random_board(rng) for _ in range(100)):
        own = figures(program, board, 3, "standard", estimate=copy_of_improved)
        assert own == figures(program, board, 3, "standard")
