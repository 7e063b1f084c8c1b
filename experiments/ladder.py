"""Play the published checkers players against samuel on the ballots: at equal depth, then equal time."""

import argparse
import statistics
import sys
from pathlib import Path

import snowball
from snowball.contests.statistics import mean_interval

PUBLISHED = Path(__file__).parents[1] / "generations" / "published"
SINGLES = {"champion": "champion", "quick": PUBLISHED / "quick", "Blondie24": PUBLISHED / "blondie24-seed-1"}
SINGLES |= {"the first champion": PUBLISHED / "champion", "material": "material"}
METHODS, SEEDS = ("learning-and-selection", "learning-alone", "evolution-alone"), (1, 2, 3)
DEPTH, TIMING_GAMES = 6, 20


def over_seeds(title: str, scores: list[float]) -> None:
    low, high = mean_interval(scores) or (scores[0], scores[0])
    each = ", ".join(f"{score:.1%}" for score in scores)
    print(f"{title}: {statistics.fmean(scores):.1%} ({low:.1%} to {high:.1%}); by seed {each}", flush=True)


def at_equal_depth(samuel: object, games: int | None) -> None:
    def play(a: object, b: object) -> snowball.MatchResult:
        return snowball.match(a, b, depth=DEPTH, book="ballots", games=games, progress=True)

    runs = {method: [PUBLISHED / f"{method}-seed-{seed}" for seed in SEEDS] for method in METHODS}
    for method in METHODS:
        over_seeds(method, [play(run, samuel).score for run in runs[method]])
    pairs = zip(runs["learning-and-selection"], runs["learning-alone"], strict=True)
    over_seeds("selection against none", [play(a, b).score for a, b in pairs])
    for name, player in SINGLES.items():
        result = play(player, samuel)
        print("{}: {:.1%} ({:.1%} to {:.1%})".format(name, result.score, *result.interval), flush=True)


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
