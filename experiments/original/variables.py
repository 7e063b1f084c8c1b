"""The original's make variables, as the flags that these scripts share."""

from argparse import Namespace

from snowball.support.console import Parser

COMM = "comm"


def read_variables(description: str | None) -> Namespace:
    parser = Parser(description=description)
    parser.add_argument("--wFile", metavar="PLAYER", help="a run, a player file or a built-in name")
    parser.add_argument("--depth", metavar="D", help="plies searched")
    return parser.parse_args()


def player_arguments(variables: Namespace) -> list[str]:
    depth = [f"--depth={variables.depth}"] if variables.depth else []
    return [*depth, *(["--", variables.wFile] if variables.wFile else [])]
