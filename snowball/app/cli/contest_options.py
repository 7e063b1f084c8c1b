"""What `match` and `tournament` share."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from snowball.app.cli.options import add_budget, add_executor, add_game, add_json, print_json
from snowball.support.limits import DEFAULT_BOOK_PLIES, DEFAULT_DEPTH, DEFAULT_GAMES

if TYPE_CHECKING:
    from snowball.contests.results import MatchResult
    from snowball.contests.standings import Standings


def add_terms(parser: ArgumentParser, row: str) -> None:
    add = parser.add_argument
    add_budget(parser, f"{DEFAULT_DEPTH} plies")
    add("--clock", metavar="S+I", help="seconds for each side's game, and more for each move, such as 10+0.1")
    add(
        "--games",
        type=int,
        metavar="N",
        help=f"even, for each pairing (default: {DEFAULT_GAMES}, or the whole book)",
    )
    add("--seed", type=int, default=0, metavar="S", help="picks openings and breaks ties (default: 0)")
    add("--book", metavar="FILE", help="ballots, or a file of games in PDN or with a FEN on each line")
    add(
        "--book-plies",
        type=int,
        default=DEFAULT_BOOK_PLIES,
        metavar="P",
        help="how much of a book's game is the opening (default: %(default)s)",
    )
    add("--opening-plies", type=int, metavar="P", help="shorter openings than the game's; 0 is the start")
    add(
        "--random-moves",
        type=float,
        default=0.0,
        metavar="CHANCE",
        help="that any one move is made at random, from 0 to 1; openings may then repeat (default: 0)",
    )
    add("--max-plies", type=int, default=200, metavar="P", help="a game this long is drawn (default: 200)")
    add("--csv", metavar="FILE", help=f"write a row for each {row}")
    add("--pdn", metavar="FILE", help="write the games")
    add_game(parser)
    add_executor(parser)
    add_json(parser)


def terms(options: Namespace, players: list[str]) -> dict[str, Any]:
    """The library's arguments. Files that could not be written are refused before any game is played."""
    from snowball.app.cli.inputs import check_outputs

    check_outputs([options.csv, options.pdn], players, options.book, options)
    keys = ["depth", "seconds", "nodes", "games", "seed", "game", "book", "book_plies", "max_plies"]
    keys += ["clock", "opening_plies", "random_moves", "threads", "scheduler"]
    return {key: getattr(options, key) for key in keys} | {"progress": True}


def publish(result: MatchResult | Standings, options: Namespace) -> None:
    from snowball.engine.game.transcript import write_transcripts
    from snowball.support.files.atomic import write_text
    from snowball.support.tabular import as_csv

    if options.json:
        print_json(result.to_dict())
    else:
        print(result, flush=True)
    if options.csv:
        write_text(options.csv, as_csv(result.table))
    if options.pdn:
        write_transcripts(options.pdn, result.transcripts())
