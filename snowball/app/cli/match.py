"""Play two players against each other, and say how sure the result is."""

from argparse import ArgumentParser, Namespace

from snowball.app.cli.contest_options import add_terms, publish, terms
from snowball.app.cli.options import PLAYER_HELP
from snowball.support.limits import DEFAULT_SPRT_GAMES


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("a", metavar="A", help=PLAYER_HELP)
    add("b", metavar="B", help="its opponent; every figure is for A")
    add(
        "--sprt",
        action="store_true",
        help=f"stop once it is settled whether A is stronger, or at --games (default: {DEFAULT_SPRT_GAMES})",
    )
    add("--sprt-elo", nargs=2, type=float, metavar=("ELO0", "ELO1"), help="its two leads (default: 0 20)")
    add("--sprt-errors", nargs=2, type=float, metavar=("ALPHA", "BETA"), help="default: 0.05 0.05")
    add_terms(parser, "game")


def run(options: Namespace) -> None:
    from snowball.contests.matches import match
    from snowball.contests.statistics import Sprt

    sprt = options.sprt
    if options.sprt_elo or options.sprt_errors:
        sprt = [*(options.sprt_elo or (Sprt.elo0, Sprt.elo1)), *(options.sprt_errors or ())]
    publish(match(options.a, options.b, sprt=sprt, **terms(options, [options.a, options.b])), options)
