"""The `morris` command. Each part imports what it needs as it runs, so `--help` does not wait for Numba."""

import json
import os
import re
import shlex
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from typing import Any

import morris
from morris.names import BUILT_IN, PROGRAMS, RULES, Program
from snowball.errors import PositionError, SettingError, brief, unknown
from snowball.support.console import Parser, resumes_with, run_command
from snowball.support.files.atomic import write_text
from snowball.support.files.outputs import check_replaceable, check_writable
from snowball.support.files.text import read_text
from snowball.support.importing import import_reference, is_reference
from snowball.version import __version__

_BOARD_HELP = f"{', '.join(BUILT_IN)} or a board's TOML file"
_BOARD_OPTION_HELP = f"{_BOARD_HELP}; default: 18"


def _summary(program: Program) -> str:
    side = "Black" if program.for_black else "White"
    search = "alpha-beta" if program.prunes else "minimax"
    extra = ", counting open mills" if program.improved else ""
    return f"{side} {'places' if program.places else 'slides or hops'}, by {search}{extra}"


def _configure(parser: ArgumentParser, program: str) -> None:
    add = parser.add_argument
    add("input", metavar="INPUT_FILE", help="a letter for each point: W, B or x")
    add("output", metavar="OUTPUT_FILE", help="gets the position after the best move")
    add("depth", type=int, metavar="DEPTH", help="plies to search")
    add("--board", default="18", metavar="NAME_OR_FILE", help=_BOARD_OPTION_HELP)
    add(
        "--rules",
        choices=RULES,
        help="published has the C++ programs' quirks, and is the default on 18 points",
    )
    add(
        "--estimate",
        metavar="ESTIMATE",
        help="in place of the program's formula: MODULE:NAME, or an evolved run or player file",
    )
    add("--show", action="store_true", help="draw the boards before and after, on standard error")
    add("--trace", action="store_true", help="list each root move's value and count, on standard error")
    parser.set_defaults(run=_run, program=program)


def _run(options: Namespace) -> None:
    from morris.game import geometry_of
    from morris.geometry import picture
    from morris.letters import letters, read_letters

    game = morris.game_on(options.board)
    geometry = geometry_of(game)
    try:
        board = letters(*read_letters(read_text(options.input), geometry, "--board"), geometry)
    except PositionError as error:
        raise PositionError(f"{options.input}: {error}") from None
    estimate: object = options.estimate or None
    if isinstance(estimate, str) and is_reference(estimate):
        estimate = import_reference(estimate)
    check_writable([options.output or os.curdir])
    # It may be INPUT_FILE, as a game is played by writing each position over the last.
    if not (os.path.exists(options.output) and os.path.samefile(options.input, options.output)):
        # One word is a position, or what a marking script left to hold its place.
        check_replaceable(options.output, "a position", r"(?i)Board Position|[WBx\s]+$|\w+$")
    program, depth, rules = options.program, options.depth, options.rules
    result = morris.run_program(program, board, depth, rules=rules, estimate=estimate, game=game)
    write_text(options.output, result.board)

    if options.trace:
        width = geometry.size + 2
        print(f"{'move':<10}{'position':<{width}}{'estimate':>15}{'evaluated':>14}", file=sys.stderr)
        for move in result.trace:
            value = f"<= {move.estimate}" if move.is_bound else str(move.estimate)
            chosen = "  best" if move.board == result.board else ""
            line = f"{move.move:<10}{move.board:<{width}}{value:>15}{move.evaluated:>14}{chosen}"
            print(line, file=sys.stderr)
    if options.show:
        before, after = f"Before\n{picture(board, geometry)}", f"After\n{picture(result.board, geometry)}"
        width = max(map(len, before.splitlines())) + 7
        for left, right in zip(before.splitlines(), after.splitlines(), strict=True):
            print(f"{left:<{width}}{right}", file=sys.stderr)
    print(result)


def _print_formula(options: Namespace) -> None:
    print(morris.formula_source(options.player), end="")


def _print_board(options: Namespace) -> None:
    from morris.boards import find_board
    from morris.geometry import picture

    board = find_board(options.board)
    print(f"{picture(board.points, board)}\n")
    print(f"{board.game_name}: {board.size} points, {len(board.lines)} mills, {board.pieces} pieces a side")
    print(f"symmetries: {len(board.symmetries)}")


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
    from morris.game import geometry_of
    from morris.tablebase import tables_folder

    game = morris.game_on("morris" if options.game is None else options.game)
    board = geometry_of(game)
    pieces = board.pieces if options.pieces is None else options.pieces
    flag = "" if options.game is None else f" --board {shlex.quote(options.game)}"
    resumes_with(f"morris solve{flag} --pieces {pieces}")
    morris.solve(pieces, threads=options.threads, progress=True, game=game)
    value = morris.probe(f"{'x' * board.size} W {pieces} {pieces}", game=game).value
    title = "Morris" if options.game is None else game.name
    folder = tables_folder(board)
    print(f"With {pieces} pieces a side, {title} is a {value} for White. The tables are in {folder}")


def _probe(options: Namespace) -> None:
    from morris.game import geometry_of
    from morris.letters import letters, read_letters

    game = morris.game_on("morris" if options.game is None else options.game)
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
    _show(morris.probe(board + rest, game=game), options)


def _grade(options: Namespace) -> None:
    settings = {name: getattr(options, name) for name in ("positions", "seed", "threads", "game")}
    _show(morris.grade(options.player, options.depths, **settings, progress=True), options)


def _command(commands: Any, name: str, summary: str, run: Any = None) -> ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.set_defaults(run=run)
    return parser


def _add_solver_commands(commands: Any) -> None:
    solve = _command(commands, "solve", "find the value of every position, and keep the tables", _solve)
    probe = _command(commands, "probe", "give the true value of a position and of each move", _probe)
    grade = _command(commands, "grade", "measure how often a player's move keeps the game's value", _grade)
    for parser in (solve, probe, grade):
        parser.add_argument("--board", dest="game", metavar="NAME_OR_FILE", help=_BOARD_OPTION_HELP)

    add = solve.add_argument
    add("--pieces", type=int, metavar="N", help="for each side, from 3 to the board's own (default)")

    add = probe.add_argument
    add(
        "board",
        metavar="BOARD",
        help="W, B or x for each point, a whole position as `snowball analyse` takes it, or a file of either",
    )
    add("--turn", type=str.upper, choices=("W", "B"), help="the side to move (default: W)")
    add("--in-hand", type=_hands, metavar="WHITE,BLACK", help="pieces yet to place (default: 0,0)")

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


def main(arguments: Sequence[str] | None = None) -> int:
    parser = Parser(prog="morris", description="The eight Morris programs, and the solved game.")
    parser.add_argument("--version", action="version", version=f"morris {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, program in PROGRAMS.items():
        _configure(_command(commands, name, _summary(program)), name)
    about = "print an evolved formula as an estimate in Python"
    formula = _command(commands, "formula", about, _print_formula)
    formula.add_argument(
        "player", metavar="PLAYER", help="a run of morris-formula, RUN@GENERATION or a player file"
    )
    board = _command(commands, "board", "check a board, and draw it with its points' numbers", _print_board)
    board.add_argument("board", metavar="NAME_OR_FILE", help=_BOARD_HELP)
    _add_solver_commands(commands)
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments and not arguments[0].startswith("-") and arguments[0] not in commands.choices:
        parser.error(str(unknown("command", arguments[0], commands.choices)))
    return run_command(parser, arguments)


def script(program: str) -> int:
    """One program as a command of its own."""
    parser = Parser(prog=program, description=_summary(PROGRAMS[program]))
    _configure(parser, program)
    return run_command(parser, None)
