"""`morris solve`, `morris probe` and `morris grade`."""

import json
import os
import re
import shlex
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

from morris.boards import BOARD_HELP
from snowball.errors import PositionError, SettingError, brief
from snowball.support.console import resumes_with


def _numbers(text: str) -> list[int]:
    if not re.fullmatch(r"\s*[0-9]{1,6}(\s*,\s*[0-9]{1,6})*\s*", text):
        raise ArgumentTypeError(f"{brief(text)} is not whole numbers with commas between")
    return [int(part) for part in text.split(",")]


def _hands(text: str) -> list[int]:
    if len(hands := _numbers(text)) != 2:
        raise ArgumentTypeError(f"it takes White's and Black's pieces, such as 8,8, not {brief(text)}")
    return hands


def _show(result: Any, options: Namespace) -> None:
    print(json.dumps(result.to_dict()) if options.json else result)


def _solve(options: Namespace) -> None:
    from morris.game import game_on, geometry_of
    from morris.solver.probing import probe
    from morris.solver.solving import solve
    from morris.tablebase.tables import tables_folder

    game = game_on("morris" if options.game is None else options.game)
    board = geometry_of(game)
    pieces = board.pieces if options.pieces is None else options.pieces
    flag = "" if options.game is None else f" --board {shlex.quote(options.game)}"
    resumes_with(f"morris solve{flag} --pieces {pieces}")
    solve(pieces, threads=options.threads, progress=True, game=game)
    value = probe(f"{'x' * board.size} W {pieces} {pieces}", game=game).value
    title = "Morris" if options.game is None else game.name
    folder = tables_folder(board)
    print(f"With {pieces} pieces a side, {title} is a {value} for White. The tables are in {folder}")


def _probe(options: Namespace) -> None:
    from morris.game import game_on, geometry_of
    from morris.letters import letters, read_letters
    from morris.solver.probing import probe
    from snowball.support.files.text import read_text

    game = game_on("morris" if options.game is None else options.game)
    is_file = os.path.isfile(options.board) or re.search(r"[./\\]", options.board)
    text = read_text(options.board) if is_file else options.board
    if found := re.search(r"\s[WBwb]\s+[0-9]", text):
        if options.turn or options.in_hand:
            raise SettingError("BOARD gives the side to move and the hands: leave out --turn and --in-hand")
        text, rest = text[: found.start()], text[found.start() :]
    else:
        rest = " {} {} {}".format(options.turn or "W", *options.in_hand or (0, 0))
    try:
        board = letters(*read_letters(text, geometry_of(game), "--board"), geometry_of(game))
    except PositionError as error:
        raise PositionError(f"{brief(options.board, 200)}: {error}") from None
    _show(probe(board + rest, game=game), options)


def _grade(options: Namespace) -> None:
    from morris.solver.grading import grade

    settings = {name: getattr(options, name) for name in ("positions", "seed", "threads", "game")}
    _show(grade(options.player, options.depths, **settings, progress=True), options)


def add_commands(commands: Any) -> None:
    def command(name: str, summary: str, run: Any) -> ArgumentParser:
        parser = commands.add_parser(name, help=summary, description=summary)
        parser.add_argument("--board", dest="game", metavar="NAME_OR_FILE", help=f"{BOARD_HELP}; default: 18")
        parser.set_defaults(run=run)
        return parser

    solve = command("solve", "find the value of every position, and keep the tables", _solve)
    add = solve.add_argument
    add("--pieces", type=int, metavar="N", help="for each side, from 3 to the board's own (default)")

    probe = command("probe", "give the true value of a position and of each move", _probe)
    add = probe.add_argument
    add(
        "board",
        metavar="BOARD",
        help="W, B or x for each point, a whole position as `snowball analyse` takes it, or a file of either",
    )
    add("--turn", type=str.upper, choices=("W", "B"), help="the side to move (default: W)")
    add("--in-hand", type=_hands, metavar="WHITE,BLACK", help="pieces yet to place (default: 0,0)")

    grade = command("grade", "measure how often a player's move keeps the game's value", _grade)
    add = grade.add_argument
    add("player", metavar="PLAYER", help="as `snowball match` takes it")
    add(
        "--depths", type=_numbers, metavar="D,D,…", help="a column for each (default: the player's own, or 4)"
    )
    add(
        "--positions",
        type=int,
        default=1000,
        metavar="N",
        help="for each phase and piece count (default: 1000)",
    )
    add("--seed", type=int, default=0, metavar="S", help="chooses the positions")
    for parser in (solve, grade):
        parser.add_argument("--threads", type=int, metavar="T", help="default: all cores")
    for parser in (probe, grade):
        parser.add_argument("--json", action="store_true", help="print the result as JSON")
