"""Rate the published checkers players and samuel on the ballots, at equal depth and then at equal time."""

import argparse
import sys
from pathlib import Path

import snowball

PUBLISHED = Path(__file__).parents[1] / "generations" / "published"
RUNS = {
    "Blondie24": "blondie24-seed-1",
    "quick": "quick",
    "evolution alone": "evolution-alone",
    "learning alone": "learning-alone",
}
DEPTH, TIMING_GAMES = 6, 20


def at_equal_depth(samuel: object, games: int | None) -> None:
    players = {"random": "random", "material": "material"}
    players |= {name: PUBLISHED / folder for name, folder in RUNS.items()}
    players |= {"champion": "champion", "samuel": samuel}
    ladder = snowball.tournament(
        players, depth=DEPTH, book="ballots", games=games, anchor="samuel", progress=True
    )
    print(ladder)
    for result in ladder.matches.values():
        if result.b.name in ("samuel", "champion"):
            print(result)


def at_equal_time(timed: object, samuel: object, games: int | None) -> None:
    """Samuel's clock counts whole seconds, so it keeps a depth, and the champion gets its mean time a
    move."""
    snowball.match("champion", timed, depth=DEPTH, book="ballots", games=TIMING_GAMES, seed=1)
    seconds = max(round(timed.seconds / timed.searches, 4), 0.001)
    print(snowball.match("champion", samuel, seconds=seconds, book="ballots", games=games, progress=True))
    print(f"  samuel took {samuel.seconds / samuel.searches:.4f} s a move", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, help="for each pairing (default: all 312)")
    parser.add_argument("--timed", type=int, nargs="*", default=[8, 10], metavar="D", help="samuel's depths")
    options = parser.parse_args()
    from samuel_player import Samuel

    at_equal_depth(Samuel(DEPTH), options.games)
    for depth in options.timed:
        at_equal_time(Samuel(depth), Samuel(depth), options.games)


if __name__ == "__main__":
    try:
        main()
    except snowball.SnowballError as error:
        sys.exit(f"ladder.py: {error}")
