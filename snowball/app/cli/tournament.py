"""Rate several players by a round robin or a gauntlet."""

from argparse import ArgumentParser, Namespace

from snowball.app.cli.contest_options import add_terms, publish, terms
from snowball.app.cli.options import PLAYER_HELP


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("players", nargs="+", metavar="PLAYER", help=PLAYER_HELP)
    add("--gauntlet", action="store_true", help="only the first player meets each of the rest")
    add("--anchor", metavar="PLAYER", help="the player whose Elo is 0 (default: the mean is)")
    add_terms(parser, "player")


def run(options: Namespace) -> None:
    from snowball.contests.tournaments import tournament

    settings = terms(options, options.players) | {"gauntlet": options.gauntlet, "anchor": options.anchor}
    publish(tournament(options.players, **settings), options)
