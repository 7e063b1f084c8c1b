"""Play two players against each other, and say how sure the result is."""

from argparse import ArgumentParser, Namespace

from snowball.cli.options import PLAYER_HELP, add_game, add_json, add_threads, print_json
from snowball.limits import DEFAULT_DEPTH, DEFAULT_GAMES


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("a", metavar="A", help=PLAYER_HELP)
    add("b", metavar="B", help="its opponent; every figure is for A")
    add("--depth", type=int, metavar="D", help=f"plies searched (default: {DEFAULT_DEPTH})")
    add("--games", type=int, default=DEFAULT_GAMES, metavar="N", help="an even number (default: %(default)s)")
    add("--seed", type=int, default=0, metavar="S", help="picks openings and breaks ties (default: 0)")
    add("--max-plies", type=int, default=200, metavar="P", help="a game this long is drawn (default: 200)")
    add_game(parser)
    add_threads(parser)
    add_json(parser)


def run(options: Namespace) -> None:
    from snowball.matches import match

    keys = ("depth", "games", "seed", "game", "max_plies", "threads")
    result = match(options.a, options.b, progress=True, **{key: getattr(options, key) for key in keys})
    if options.json:
        print_json(result.to_dict())
    else:
        print(result)
