"""`morris solve`, `morris probe` and `morris grade`."""

import json
import os
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

from snowball.errors import PositionError, SettingError, brief
from snowball.support.console import resumes_with


def _numbers(text: str) -> list[int]:
    if not re.fullmatch(r"\s*[0-9]{1,6}(\s*,\s*[0-9]{1,6})*\s*", text):
        raise ArgumentTypeError(f"{brief(text)} is not whole numbers with commas between")
    return [int(part) for part in text.split(",")]


def _hands(text: str) -> list[int]:
    if len(hands := _numbers(text)) != 2 or max(hands) > 8:
        raise ArgumentTypeError(
            f"it takes White's and Black's pieces, from 0 to 8, such as 8,8, not {brief(text)}"
        )
    return hands


def _show(result: Any, options: Namespace) -> None:
    print(json.dumps(result.to_dict()) if options.json else result)


def _solve(options: Namespace) -> None:
    from morris.solver.solving import solve
    from morris.solver.values import probe
    from morris.tablebase.tables import tables_folder

    pieces = options.pieces
    resumes_with(f"morris solve --pieces {pieces}")
    solve(pieces, threads=options.threads, progress=True)
    value = probe(f"{'x' * 18} W {pieces} {pieces}").value
    print(f"With {pieces} pieces a side, Morris is a {value} for White. The tables are in {tables_folder()}")


def _probe(options: Namespace) -> None:
    from morris.letters import letters, read_letters
    from morris.solver.values import probe
    from snowball.support.files.text import read_text

    is_file = os.path.isfile(options.board) or re.search(r"[./\\]", options.board)
    text = read_text(options.board) if is_file else options.board
    if re.search(r"\s[WBwb]\s+[0-9]", text):
        if options.turn or options.in_hand:
            raise SettingError("BOARD gives the side to move and the hands: leave out --turn and --in-hand")
        return _show(probe(text), options)
    try:
        board = letters(*read_letters(text))
    except PositionError as error:
        raise PositionError(f"{brief(options.board, 200)}: {error}") from None
    _show(probe("{} {} {} {}".format(board, options.turn or "W", *options.in_hand or (0, 0))), options)


def _grade(options: Namespace) -> None:
    from morris.solver.grading import grade

    settings = {name: getattr(options, name) for name in ("positions", "seed", "threads")}
    _show(grade(options.player, options.depths, **settings, progress=True), options)


def add_commands(commands: Any) -> None:
    def command(name: str, summary: str, run: Any) -> ArgumentParser:
        parser = commands.add_parser(name, help=summary, description=summary)
        parser.set_defaults(run=run)
        return parser

    solve = command("solve", "find the value of every position, and keep the tables", _solve)
    add = solve.add_argument
    add("--pieces", type=int, default=8, metavar="N", help="for each side, from 3 to 8 (default)")

    probe = command("probe", "give the true value of a position and of each move", _probe)
    add = probe.add_argument
    add(
        "board",
        metavar="BOARD",
        help="18 letters (W, B or x), a whole position as `snowball analyse` takes it, or a file of either",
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
