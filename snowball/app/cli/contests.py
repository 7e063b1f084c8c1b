"""`snowball match` and `snowball tournament`, which take the same terms."""

from __future__ import annotations

import contextlib
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import snowball
from snowball.app.cli import options as shared
from snowball.errors import SettingError
from snowball.support.console import signals_held
from snowball.support.files.outputs import check_replaceable, check_writable
from snowball.support.files.text import user_path
from snowball.support.limits import DEFAULT_BOOK_PLIES, DEFAULT_DEPTH, DEFAULT_GAMES, DEFAULT_SPRT_GAMES

if TYPE_CHECKING:
    from snowball.contests.results import MatchResult
    from snowball.contests.standings import Standings


def _add_terms(parser: ArgumentParser, row: str) -> None:
    add = parser.add_argument
    shared.add_budget(parser, f"{DEFAULT_DEPTH} plies")
    add(
        "--clock",
        metavar="S+I",
        help="seconds for each side's game, and more for each move, as in 10+0.1; 40/60 is 60 s for 40 moves",
    )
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
        metavar="P",
        help=f"how much of a book's game is the opening (default: {DEFAULT_BOOK_PLIES})",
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
    shared.add_game(parser)
    shared.add_executor(parser)
    shared.add_json(parser)


def _terms(options: Namespace) -> dict[str, Any]:
    """The library's arguments. Files that could not be written are refused before any game is played."""
    check_writable([options.csv, options.pdn], [user_path(options.book)] if options.book else [])
    check_replaceable(options.csv, "a table of results", "a,b,opening,|player,elo,")
    check_replaceable(options.pdn, "a contest's games", r'\[Event ".* against .*"\]\s+\[Round "')
    if options.book_plies is None:
        options.book_plies = DEFAULT_BOOK_PLIES
    elif not options.book:
        raise SettingError("--book-plies says where a book's games are cut, so it needs --book")
    keys = ["depth", "seconds", "nodes", "games", "seed", "game", "book", "book_plies", "max_plies"]
    keys += ["clock", "opening_plies", "random_moves", "threads", "scheduler"]
    return shared.values_of(options, *keys) | {"progress": True}


def _publish(result: MatchResult | Standings, options: Namespace) -> None:
    from snowball.engine.game.transcript import write_transcripts
    from snowball.support.files.atomic import write_text
    from snowball.support.tabular import as_csv

    # Last to first, and each even if another fails, as when the terminal has closed.
    with signals_held(), contextlib.ExitStack() as outputs:
        if options.pdn:
            outputs.callback(write_transcripts, options.pdn, result.transcripts())
        if options.csv:
            outputs.callback(write_text, options.csv, as_csv(result.table))
        if options.json:
            shared.print_json(result.to_dict())
        else:
            print(result, flush=True)


def _play(contest: Callable[..., MatchResult | Standings], options: Namespace, **settings: object) -> None:
    try:
        result = contest(**settings, **_terms(options))
    except BaseException as stop:
        if partial := getattr(stop, "partial", None):
            _publish(partial, options)
        raise
    _publish(result, options)


def configure_match(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("a", metavar="A", help=shared.PLAYER_HELP)
    add("b", metavar="B", help="its opponent; every figure is for A")
    add(
        "--sprt",
        action="store_true",
        help=f"stop once it is settled whether A is stronger, or at --games (default: {DEFAULT_SPRT_GAMES})",
    )
    add("--sprt-elo", nargs=2, type=float, metavar=("ELO0", "ELO1"), help="its two leads (default: 0 20)")
    add("--sprt-errors", nargs=2, type=float, metavar=("ALPHA", "BETA"), help="default: 0.05 0.05")
    _add_terms(parser, "game")


def run_match(options: Namespace) -> None:
    """Play two players against each other, and say how sure the result is."""
    from snowball.contests.statistics import Sprt

    sprt = options.sprt
    if options.sprt_elo or options.sprt_errors:
        sprt = [*(options.sprt_elo or (Sprt.elo0, Sprt.elo1)), *(options.sprt_errors or ())]
    _play(snowball.match, options, a=options.a, b=options.b, sprt=sprt)


def configure_tournament(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("players", nargs="+", metavar="PLAYER", help=shared.PLAYER_HELP)
    add("--gauntlet", action="store_true", help="only the first player meets each of the rest")
    add("--anchor", metavar="PLAYER", help="the player whose Elo is 0 (default: the mean is)")
    _add_terms(parser, "player")


def run_tournament(options: Namespace) -> None:
    """Rate several players by a round robin or a gauntlet."""
    _play(snowball.tournament, options, **shared.values_of(options, "players", "gauntlet", "anchor"))
