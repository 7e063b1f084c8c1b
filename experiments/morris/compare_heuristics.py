"""Play basic, improved and evolved Morris players against each other on each board, and count what pruning
saves. A board with no published weights has its own evolved first, by the `morris` recipe."""

import argparse
import csv
import math
import random
import statistics
import sys
import tempfile
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

import morris
import snowball
from snowball.kit import Game

PUBLISHED = Path(__file__).parents[2] / "generations" / "published" / "morris"
BOARDS = ("18", "21", "21-diagonals", "23", "nine")
PAIRINGS = (("improved", "basic"), ("evolved", "basic"), ("evolved", "improved"))
PHASES = {"Opening": 6, "Game": 20}  # the random plies before each program's sample positions
SAMPLES = 20


def evolved_for(game: Game, options: argparse.Namespace) -> snowball.Player:
    published = PUBLISHED if game is morris.GAME else game.players.get("champion")
    if known := options.evolved or published:
        return snowball.load_player(known, game=game)
    with tempfile.TemporaryDirectory() as folder:
        recipe = snowball.Recipe(base="morris", game=game)
        player = snowball.evolve(recipe, out=Path(folder, "run"), threads=options.threads).best()
    player.save(f"{options.out}-{game.name}.npz", {"recipe": recipe.name, "seed": recipe.seed})
    return player


def play_matches(evolved: snowball.Player, depths: range, options: argparse.Namespace) -> list[dict]:
    game, games, rows = evolved.game, options.games, []
    print(f"\n{game.name}: score of the first player with its 95% interval, {games} games each")
    print("depth" + "".join(f"{f'{a} v {b}':>26}" for a, b in PAIRINGS))
    for depth in depths:
        print(f"{depth:>5}", end="")
        for a, b in PAIRINGS:
            first = evolved if a == "evolved" else a
            result = snowball.match(first, b, game=game, depth=depth, games=games, threads=options.threads)
            low, high = result.interval
            figures = {name: getattr(result, name) for name in ("wins", "draws", "losses", "score")}
            rows.append({"game": game.name, "a": a, "b": b, "depth": depth, **figures})
            rows[-1] |= {"low": round(low, 4), "high": round(high, 4)}
            print(f"{f'{result.score:.1%} ({low:.1%} to {high:.1%})':>26}", end="", flush=True)
        print()
    return rows


def sample_boards(game: Game, plies: int) -> list[str]:
    chance, boards = random.Random(0), []
    while len(boards) < SAMPLES:
        board = game.board()
        for _ in range(plies):
            board = board if board.outcome else board.play(chance.choice(board.legal_moves))
        if not board.outcome:
            boards.append(board.fen().split()[0])
    return boards


def count_leaves(game: Game, depths: range) -> dict[str, list[float]]:
    boards = {phase: sample_boards(game, plies) for phase, plies in PHASES.items()}
    leaves = {
        search + phase: [
            statistics.mean(morris.run_program(search + phase, b, depth, game=game).evaluated for b in sample)
            for depth in depths
        ]
        for phase, sample in boards.items()
        for search in ("MiniMax", "AB")
    }
    print(f"\n{game.name}: leaves searched, the mean over {SAMPLES} random positions")
    print("depth" + "".join(f"{program:>16}" for program in leaves))
    for depth, *counts in zip(depths, *leaves.values(), strict=True):
        print(f"{depth:>5}" + "".join(f"{count:>16,.0f}" for count in counts))
    return leaves


def draw_scores(ax: Axes, rows: list[dict], depths: range) -> None:
    for pairing in PAIRINGS:
        score, low, high = (
            [r[key] for r in rows if (r["a"], r["b"]) == pairing] for key in ("score", "low", "high")
        )
        ax.plot(depths, score, marker="o", label=" against ".join(pairing))
        ax.fill_between(depths, low, high, alpha=0.2)
    ax.axhline(0.5, color="grey", linewidth=1, linestyle="--")
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set(title=rows[0]["game"], ylabel="score, with its 95% interval")


def draw(matches: list[list[dict]], leaves: dict[str, list[float]], depths: range) -> Figure:
    columns = min(len(matches) + 1, 3)
    lines = math.ceil((len(matches) + 1) / columns)
    figure = Figure(figsize=(4.2 * columns, 3.7 * lines), layout="constrained")
    *scores, work = (figure.add_subplot(lines, columns, place + 1) for place in range(len(matches) + 1))
    for ax, rows in zip(scores, matches, strict=True):
        ax.sharey(scores[0])
        draw_scores(ax, rows, depths)
    for number, (program, counts) in enumerate(leaves.items()):
        work.semilogy(
            depths, counts, "o--" if number % 2 else "o-", color=f"C{3 + number // 2}", label=program
        )
    work.set(title=f"Minimax against alpha-beta, on {matches[0][0]['game']}", ylabel="leaves searched")
    for ax in (*scores, work):
        ax.set(xlabel="depth in plies", xticks=list(depths))
        ax.spines[["top", "right"]].set_visible(False)
    work.legend(frameon=False)
    figure.legend(*scores[0].get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add, players = parser.add_argument, parser.add_mutually_exclusive_group()
    players.add_argument("--boards", nargs="+", default=BOARDS, metavar="NAME_OR_FILE", help="default: all")
    players.add_argument("--evolved", metavar="PLAYER", help="your own run or player, on its board")
    add("--max-depth", type=int, default=6, choices=range(1, 9), metavar="D", help="default: 6")
    add("--games", type=int, default=1000, metavar="N", help="for each match (default: 1000)")
    add("--threads", type=int, metavar="T", help="default: all cores")
    add("--out", type=Path, default=Path("heuristics"), help="writes OUT.png, OUT.csv and any new weights")
    options = parser.parse_args()
    boards = [snowball.load_player(options.evolved).game] if options.evolved else options.boards
    games, depths = [morris.game_on(board) for board in boards], range(1, options.max_depth + 1)
    options.out.parent.mkdir(parents=True, exist_ok=True)
    matches = [play_matches(evolved_for(game, options), depths, options) for game in games]
    with Path(f"{options.out}.csv").open("w", newline="") as file:
        table = csv.DictWriter(file, matches[0][0], lineterminator="\n")
        table.writeheader()
        table.writerows(row for rows in matches for row in rows)
    draw(matches, count_leaves(games[0], depths), depths).savefig(f"{options.out}.png", dpi=90)
    print(f"\nWrote {options.out}.png and {options.out}.csv")


if __name__ == "__main__":
    try:
        main()
    except (snowball.SnowballError, OSError) as error:
        sys.exit(f"compare_heuristics: {error}")
