"""Rerun Chellapilla and Fogel's 840 generations on several seeds, and rate each result.

Each seed is an ordinary run, so a stopped experiment goes on when it is started again.
"""

import argparse
import sys
from pathlib import Path

import snowball

OPPONENTS = ("random", "material", "champion")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3], metavar="S")
    parser.add_argument("--generations", type=int, default=840, metavar="N")
    parser.add_argument("--out", type=Path, default=Path("generations"), help="gets blondie24-seed-S folders")
    options = parser.parse_args()
    for seed in options.seeds:
        folder = options.out / f"blondie24-seed-{seed}"
        begun = (folder / "run.json").exists()
        start = {"resume": folder} if begun else {"recipe": "blondie24", "out": folder, "seed": seed}
        run = snowball.evolve(generations=options.generations, **start)
        print(f"Seed {seed}: {run.generations} generations in {run.log['seconds'].sum():.0f} s, in {folder}")
        for opponent in (f"{folder}@0", *OPPONENTS):
            result = snowball.match(run, opponent, depth=4)
            low, high = result.interval
            print(f"  against {opponent}: {result.score:.1%} ({low:.1%} to {high:.1%})", flush=True)


if __name__ == "__main__":
    try:
        main()
    except snowball.SnowballError as error:
        sys.exit(f"blondie24.py: {error}")
    except KeyboardInterrupt:
        sys.exit("\nStopped. The same command goes on from here.")
