"""Replay the published 1-ply Othello players, and add Snowball's own rows.

    python experiments/othello/replay.py FOLDER [--out DIR]

FOLDER has `lucas_boards.txt` and `players/*.player`, from github.com/wjaskowski/TCIAIG-2015-Co-CMA-ES.
The expected scores, in published.tsv, are an independent program's replays, to about ±0.007.
"""

import argparse
import csv
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from protocols import LEAGUE_GAMES, RECORD_HOLDER, league, published, score_against

import snowball

HERE = Path(__file__).resolve().parent
PUBLISHED = HERE.parents[1] / "generations" / "published"
# Each of our players, with the runs that made it.
OURS = {
    "evolved": ("evolved", ["othello", "othello-hardening", "othello-polishing"]),
    "champion": ("champion", ["othello-champion", "othello-cautious-champion"]),
    "evolved's first stage": (PUBLISHED / "othello", ["othello"]),
    "champion's first stage": (PUBLISHED / "othello-champion", ["othello-champion"]),
    "league (trained against SWH)": (PUBLISHED / "othello-league", ["othello-league"]),
}
PAPERS_GAMES = {"Jaskowski2014All2": 1_000_000_000, RECORD_HOLDER: 319_000_000}
COSTS = ("games", "core_minutes")


def scores(player: snowball.Player, folder: Path, league_games: int) -> dict[str, float]:
    field, field_error = score_against(player, folder)
    record, record_error = score_against(player, folder, (RECORD_HOLDER,))
    score, early_losses = league(player, league_games)
    figures = {"league": score, "early_losses": early_losses, "field": field, "field_error": field_error}
    figures |= {"against_record": record, "against_record_error": record_error}
    return {name: round(figure, 4) for name, figure in figures.items()}


def cost(runs: list[snowball.Run], generation: float = np.inf) -> dict[str, float]:
    games, seconds = (
        sum(np.nansum(run.log[column][run.log["generation"] <= generation]) for run in runs)
        for column in ("games", "cpu_seconds")
    )
    return {"games": int(games), "core_minutes": round(seconds / 60, 1)}


def table(folder: Path, league_games: int) -> Iterator[dict[str, object]]:
    with (HERE / "published.tsv").open(encoding="utf-8", newline="") as file:
        expected = list(csv.DictReader(file, delimiter="\t"))
    for row in expected:
        name = row["player"]
        known = {"expected_league": row["league"], "expected_field": row["field"]}
        known |= {"games": PAPERS_GAMES.get(name, ""), "core_minutes": ""}
        yield {"player": name} | scores(published(folder, name), folder, league_games) | known
    for name, (spec, stages) in OURS.items():
        player, runs = (
            snowball.load_player(spec, 1, "othello"),
            [snowball.load_run(PUBLISHED / each) for each in stages],
        )
        yield {"player": name} | scores(player, folder, league_games) | cost(runs)


def curve(folder: Path) -> Iterator[dict[str, object]]:
    run = snowball.load_run(PUBLISHED / "othello")
    for generation in run.saved_generations:
        field, _ = score_against(run.best(generation), folder)
        yield {"generation": generation, "field": round(field, 4)} | cost([run], generation)


def write(path: Path, rows: list[dict[str, object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def shown(rows: Iterable[dict[str, object]]) -> Iterator[dict[str, object]]:
    line = "{:34}{:>8}{:>10}{:>8}{:>10}{:>13}{:>15}{:>14}"
    print(line.format("", "League", "expected", "field", "expected", "v. record", "games", "core minutes"))
    for row in rows:
        keys = ("player", "league", "expected_league", "field", "expected_field", "against_record", *COSTS)
        cells = (row.get(key, "") for key in keys)
        print(line.format(*(f"{cell:,}" if isinstance(cell, int) else cell for cell in cells)), flush=True)
        yield row


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="write table.csv, and curve.csv of evolved's first stage"
    )
    parser.add_argument("--league-games", type=int, default=LEAGUE_GAMES, metavar="N")
    options = parser.parse_args()
    if options.out:
        options.out.mkdir(parents=True, exist_ok=True)
    rows = list(shown(table(options.folder, options.league_games)))
    if options.out:
        write(options.out / "table.csv", rows)
        write(options.out / "curve.csv", list(curve(options.folder)))


if __name__ == "__main__":
    try:
        main()
    except (snowball.SnowballError, OSError) as error:
        sys.exit(f"replay.py: {error}")
