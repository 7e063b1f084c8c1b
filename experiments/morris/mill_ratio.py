"""How many open mills is a piece worth? Ask the solved game, then matches, then evolution.

It needs `morris solve`, and writes the tables that notebooks/6-morris-solved.ipynb reads.
"""

import argparse
import csv
import math
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

import morris
import snowball
from morris.measures import is_placing, mill_balance, move_count, pieces, swap
from morris.solver.grading import Exam
from snowball.kit import popcount

# Infinity is `basic`, and 2 is `improved`. Past 8, open mills only break ties between equal piece counts.
RATIOS = (0.5, 0.75, 1, 1.5, 2, 2.5, 3, 4, 8, math.inf)
EVOLVED = Path(__file__).parents[2] / "generations" / "published" / "morris"
BANDS = ("placing 0–7", "placing 8–15", "sliding 8–11", "sliding 12–16", "hopping 6–11")


def improved_with(position, mill):
    """`improved`'s formula, where an open mill is worth `mill` pieces."""
    replies = 0 if is_placing(position) else move_count(swap(position))
    return 2000 * (pieces(position) - pieces(swap(position)) + mill * mill_balance(position)) - replies


@morris.estimate(weights=[0.5])
def one_ratio(position, weights):
    return improved_with(position, weights[0])


@morris.estimate(weights=[0.5] * len(BANDS))
def banded_ratios(position, weights):
    own, foe = popcount(position.own), popcount(position.foe)
    if is_placing(position):
        return improved_with(position, weights[1 if own + foe >= 8 else 0])
    return improved_with(position, weights[4 if min(own, foe) == 3 else 3 if own + foe >= 12 else 2])


def player(ratio: float, depth: int) -> snowball.Player:
    return snowball.Player(one_ratio, [1 / ratio], depth, name=f"ratio {ratio}")


def compared(results: np.ndarray, **labels: object) -> Iterator[dict]:
    """From a row of results for each ratio, all on the same positions. `shortfall` is how far a ratio trails
    the best, and `margin` is the 95% margin of that paired difference."""
    gaps = results[results.mean(axis=1).argmax()] - results
    margins = 1.96 * gaps.std(axis=1, ddof=1) / math.sqrt(results.shape[1])
    for ratio, row, gap, margin in zip(RATIOS, results, gaps, margins, strict=True):
        figures = {"score": row.mean(), "shortfall": gap.mean(), "margin": margin}
        yield labels | {"ratio": ratio, "positions": len(row)} | figures


def by_group(exam: Exam, results: dict[int, np.ndarray], used: np.ndarray) -> Iterator[dict]:
    """`results` has, for each depth, a row for each ratio and a column for each position that was `used`."""
    for depth, table in (*results.items(), ("all", np.mean([*results.values()], axis=0))):
        for phase, count, members in exam.groups():
            if members[used].sum() > 1:
                yield from compared(table[:, members[used]], depth=depth, phase=phase, pieces=count or "all")


def by_grading(exam: Exam, depths: list[int]) -> Iterator[dict]:
    marks = {d: np.array([exam.marks(player(ratio, d)) for ratio in RATIOS], float) for d in depths}
    return by_group(exam, marks, np.arange(len(exam.positions)))


def by_matches_from_each_group(exam: Exam, depths: list[int], openings: int) -> Iterator[dict]:
    """Against `improved`, with both colours, from the exam's positions."""
    cells = [np.flatnonzero(members)[:openings] for _, count, members in exam.groups() if count is not None]
    used = np.concatenate(cells)
    book = [morris.Board.from_position(exam.positions[at], int(exam.turns[at])) for at in used]
    places = {board.fen(): place for place, board in enumerate(book)}

    def scores(ratio: float, depth: int) -> np.ndarray:
        result = snowball.match(player(ratio, depth), f"improved:{depth}", book=book)
        return result.pairs.mean(axis=1)[np.argsort([places[fen] for fen in result.table["opening"][::2]])]

    return by_group(exam, {d: np.array([scores(ratio, d) for ratio in RATIOS]) for d in depths}, used)


def by_whole_games(depths: list[int], games: int) -> Iterator[dict]:
    def scores(ratio: float, depth: int) -> np.ndarray:
        return snowball.match(player(ratio, depth), f"improved:{depth}", games=games).pairs.mean(axis=1)

    results = {d: np.array([scores(ratio, d) for ratio in RATIOS]) for d in depths}
    for depth, table in (*results.items(), ("all", np.mean([*results.values()], axis=0))):
        yield from compared(table, depth=depth, phase="start", pieces="all")


def by_evolution(depths: list[int], seeds: int, generations: int) -> Iterator[dict]:
    """Self-play from a ratio of 2. `mill` is an open mill's worth in pieces, which may pass through zero."""
    for evaluator, bands in ((one_ratio, ["all"]), (banded_ratios, BANDS)):
        for depth in depths:
            recipe = snowball.Recipe(
                base="morris",
                evaluator=evaluator,
                strategy={"pairs": 48, "sigma": 0.15, "rate": 0.03, "anneal": generations},
                search={"depth": depth},
                measure={"depth": depth, "every": generations, "games": 2},
            )
            for seed in range(1, seeds + 1):
                with tempfile.TemporaryDirectory() as out:
                    run = snowball.evolve(recipe, out=out, generations=generations, seed=seed, progress=False)
                    for band, mill in zip(bands, run.best().weights.tolist(), strict=True):
                        score = run.log["score"][-1]
                        yield {"depth": depth, "seed": seed, "band": band, "mill": mill, "score": score}


def against_perfection(depths: list[int], positions: int, games: int) -> Iterator[dict]:
    """Each player's grade, and its losses to `perfect` from drawn openings four plies in."""
    boards = [morris.Board()]
    for _ in range(4):
        boards = list(dict.fromkeys(board.play(move) for board in boards for move in board.legal_moves))
    sample = (boards[at] for at in np.random.default_rng(0).permutation(len(boards))[:games])
    drawn = [board for board in sample if morris.probe(board).value == "draw"][: games // 2]
    for name, spec in (
        {name: name for name in ("basic", "improved", "champion")} | {"features": EVOLVED}
    ).items():
        grades = list(morris.grade(spec, depths, positions=positions, seed=1))
        for depth in depths:
            result = snowball.match(spec, "perfect", game="morris", depth=depth, book=drawn)
            for row in grades:
                if row["depth"] == depth and row["pieces"] is None:
                    lost = {"games": result.games, "losses": result.losses}
                    yield {key: row[key] for key in row if key != "pieces"} | {"player": name} | lost


def write(path: Path, rows: Iterable[dict]) -> None:
    rows = [{key: f"{v:.4g}" if isinstance(v, float) else v for key, v in row.items()} for row in rows]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    print(path, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).parent / "results")
    parser.add_argument("--quick", action="store_true", help="a far smaller study, to see that it runs")
    parser.add_argument("--only", choices=("grading", "matches", "games", "evolution", "players"))
    options = parser.parse_args()
    size, depths = (1, [1]) if options.quick else (100, [1, 2, 3, 4])
    exam = Exam.draw(20 * size, seed=0)
    parts = {
        "grading": lambda: by_grading(exam, depths),
        "matches": lambda: by_matches_from_each_group(exam, depths, 2 * size),
        "games": lambda: by_whole_games(depths, 30 * size),
        "evolution": lambda: by_evolution(depths, 1 if options.quick else 3, size),
        "players": lambda: against_perfection([1] if options.quick else [2, 4, 6], 5 * size, 4 * size),
    }
    options.out.mkdir(parents=True, exist_ok=True)
    for name in [options.only] if options.only else parts:
        write(options.out / f"{name}.csv", parts[name]())


if __name__ == "__main__":
    try:
        main()
    except (snowball.SnowballError, OSError) as error:
        sys.exit(f"mill_ratio.py: {error}")
