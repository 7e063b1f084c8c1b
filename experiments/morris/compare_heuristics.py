"""Play basic, improved and evolved Morris players against each other, and count what pruning saves."""

import argparse
import csv
import random
import statistics
import sys
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

import morris
import snowball

PUBLISHED = Path(__file__).parents[2] / "generations" / "published" / "morris"
PAIRINGS = (("improved", "basic"), ("evolved", "basic"), ("evolved", "improved"))
PHASES = {"Opening": 6, "Game": 20}  # the random plies before each program's sample positions
SAMPLES = 20


def play_matches(evolved: str, depths: range, games: int) -> list[dict]:
    print(f"Score of the first player with its 95% interval, {games} games each")
    print("depth" + "".join(f"{f'{a} v {b}':>26}" for a, b in PAIRINGS))
    rows = []
    for depth in depths:
        print(f"{depth:>5}", end="")
        for a, b in PAIRINGS:
            result = snowball.match(
                evolved if a == "evolved" else a, b, game="morris", depth=depth, games=games
            )
            low, high = result.interval
            figures = {name: getattr(result, name) for name in ("wins", "draws", "losses", "score")}
            rows.append({"a": a, "b": b, "depth": depth, **figures, "low": low, "high": high})
            print(f"{f'{result.score:.1%} ({low:.1%} to {high:.1%})':>26}", end="", flush=True)
        print()
    return rows


def sample_boards(plies: int) -> list[str]:
    chance, boards = random.Random(0), []
    while len(boards) < SAMPLES:
        board = morris.Board()
        for _ in range(plies):
            board = board if board.outcome else board.play(chance.choice(board.legal_moves))
        if not board.outcome:
            boards.append(board.fen().split()[0])
    return boards


def count_leaves(depths: range) -> dict[str, list[float]]:
    boards = {phase: sample_boards(plies) for phase, plies in PHASES.items()}
    leaves = {
        search + phase: [
            statistics.mean(
                morris.run_program(search + phase, b, depth, rules="standard").evaluated for b in sample
            )
            for depth in depths
        ]
        for phase, sample in boards.items()
        for search in ("MiniMax", "AB")
    }
    print(f"\nLeaves searched, the mean over {SAMPLES} random positions")
    print("depth" + "".join(f"{program:>16}" for program in leaves))
    for depth, *counts in zip(depths, *leaves.values(), strict=True):
        print(f"{depth:>5}" + "".join(f"{count:>16,.0f}" for count in counts))
    return leaves


def draw(rows: list[dict], leaves: dict[str, list[float]], depths: range) -> Figure:
    figure = Figure(figsize=(11, 4.2), layout="constrained")
    scores, work = figure.subplots(1, 2)
    for pairing in PAIRINGS:
        score, low, high = (
            [r[key] for r in rows if (r["a"], r["b"]) == pairing] for key in ("score", "low", "high")
        )
        scores.plot(depths, score, marker="o", label=" against ".join(pairing))
        scores.fill_between(depths, low, high, alpha=0.2)
    scores.axhline(0.5, color="grey", linewidth=1, linestyle="--")
    scores.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    scores.set(title="Score at equal depth, with its 95% interval", ylabel="score")
    for number, (program, counts) in enumerate(leaves.items()):
        work.semilogy(
            depths, counts, "o--" if number % 2 else "o-", color=f"C{3 + number // 2}", label=program
        )
    work.set(title="Minimax against alpha-beta", ylabel="leaves searched")
    for ax in (scores, work):
        ax.set(xlabel="depth in plies", xticks=list(depths))
        ax.spines[["top", "right"]].set_visible(False)
        ax.legend(frameon=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--evolved", default=str(PUBLISHED), metavar="PLAYER", help="default: the published run"
    )
    parser.add_argument(
        "--max-depth", type=int, default=6, choices=range(1, 9), metavar="D", help="default: 6"
    )
    parser.add_argument("--games", type=int, default=1000, metavar="N", help="for each match (default: 1000)")
    parser.add_argument("--out", type=Path, default=Path("heuristics"), help="writes OUT.png and OUT.csv")
    options = parser.parse_args()
    snowball.load_player(options.evolved, game="morris")
    options.out.parent.mkdir(parents=True, exist_ok=True)
    depths = range(1, options.max_depth + 1)
    rows = play_matches(options.evolved, depths, options.games)
    with Path(f"{options.out}.csv").open("w", newline="") as file:
        table = csv.DictWriter(file, rows[0], lineterminator="\n")
        table.writeheader()
        table.writerows(rows)
    draw(rows, count_leaves(depths), depths).savefig(f"{options.out}.png", dpi=110)
    print(f"\nWrote {options.out}.png and {options.out}.csv")


if __name__ == "__main__":
    try:
        main()
    except (snowball.SnowballError, OSError) as error:
        sys.exit(f"compare_heuristics: {error}")
