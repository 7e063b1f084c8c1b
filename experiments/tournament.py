"""A tournament script to copy: rate some generations of a run against the yardstick at two depths."""

import argparse
import sys
from pathlib import Path

import snowball

PUBLISHED = Path(__file__).parents[1] / "generations" / "published" / "quick"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", nargs="?", default=PUBLISHED, help="default: the published quick run")
    parser.add_argument("--games", type=int, default=200, help="for each pairing (default: 200)")
    options = parser.parse_args()

    run = snowball.load_run(options.run)
    saved = run.saved_generations
    chosen = [saved[round(share * (len(saved) - 1))] for share in (0.05, 0.25, 1)]
    players = {f"generation {number}": run.best(number, depth=4) for number in chosen}
    players |= {"material": "material:4", "deep material": "material:6"}

    standings = snowball.tournament(players, games=options.games, anchor="material", progress=True)
    print(standings)


if __name__ == "__main__":
    try:
        main()
    except snowball.SnowballError as error:
        sys.exit(f"tournament: {error}")
