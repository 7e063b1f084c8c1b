"""The `morris` command."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from morris.boards import BOARD_HELP
from morris.programs import PROGRAMS, RULES, Program
from morris.solver.commands import add_commands
from snowball.errors import PositionError, unknown
from snowball.support.console import Parser, run_command
from snowball.support.files.atomic import write_text
from snowball.support.files.outputs import check_writable
from snowball.support.files.text import read_text
from snowball.support.importing import import_reference, is_reference
from snowball.version import __version__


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
    add("--board", metavar="NAME_OR_FILE", help=f"{BOARD_HELP}; default: 18")
    add(
        "--rules",
        choices=RULES,
        help="published has the C++ programs' quirks, and is the default without --board",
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
    from morris.boards.picture import picture
    from morris.game import GAME, game_on, geometry_of
    from morris.letters import letters, read_letters
    from morris.programs.run import run_program

    game = GAME if options.board is None else game_on(options.board)
    geometry, rules = (
        geometry_of(game),
        options.rules or ("published" if options.board is None else "standard"),
    )
    try:
        board = letters(*read_letters(read_text(options.input), geometry, "--board"), geometry)
    except PositionError as error:
        raise PositionError(f"{options.input}: {error}") from None
    estimate: object = options.estimate or None
    if isinstance(estimate, str) and is_reference(estimate):
        estimate = import_reference(estimate)
    # INPUT_FILE is not named here, as a game is played by writing each position over the last.
    inputs = [path for path in (estimate, options.board) if isinstance(path, str)]
    check_writable([options.output or os.curdir], inputs)
    result = run_program(options.program, board, options.depth, rules=rules, estimate=estimate, game=game)
    write_text(options.output, result.board)

    if options.trace:
        width = geometry.size + 2
        print(f"{'move':<10}{'position':<{width}}{'estimate':>15}{'evaluated':>14}", file=sys.stderr)
        for move in result.trace:
            value = f"<= {move.estimate}" if move.is_bound else str(move.estimate)
            chosen = "  best" if move.board == result.board else ""
            print(
                f"{move.move:<10}{move.board:<{width}}{value:>15}{move.evaluated:>14}{chosen}",
                file=sys.stderr,
            )
    if options.show:
        before, after = f"Before\n{picture(board, geometry)}", f"After\n{picture(result.board, geometry)}"
        width = max(map(len, before.splitlines())) + 7
        for left, right in zip(before.splitlines(), after.splitlines(), strict=True):
            print(f"{left:<{width}}{right}", file=sys.stderr)
    print(result)


def _print_formula(options: Namespace) -> None:
    from morris.formulas import formula_source

    print(formula_source(options.player), end="")


def _print_board(options: Namespace) -> None:
    from morris.boards.files import find_board
    from morris.boards.picture import picture

    board = find_board(options.board)
    print(f"{picture(board.points, board)}\n")
    print(f"{board.game_name}: {board.size} points, {len(board.lines)} mills, {board.pieces} pieces a side")
    print(f"symmetries: {len(board.symmetries)}")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = Parser(prog="morris", description="The eight Morris programs, and the solved game.")
    parser.add_argument("--version", action="version", version=f"morris {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, program in PROGRAMS.items():
        _configure(commands.add_parser(name, help=_summary(program), description=_summary(program)), name)
    about = "print an evolved formula as an estimate in Python"
    formula = commands.add_parser("formula", help=about, description=about)
    formula.add_argument(
        "player", metavar="PLAYER", help="a run of morris-formula, RUN@GENERATION or a player file"
    )
    formula.set_defaults(run=_print_formula)
    about = "check a board, and draw it with its points' numbers"
    board = commands.add_parser("board", help=about, description=about)
    board.add_argument("board", metavar="NAME_OR_FILE", help=BOARD_HELP)
    board.set_defaults(run=_print_board)
    add_commands(commands)
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments and not arguments[0].startswith("-") and arguments[0] not in commands.choices:
        parser.error(str(unknown("command", arguments[0], commands.choices)))
    return run_command(parser, arguments)


def script(program: str) -> int:
    """One program as a command of its own."""
    parser = Parser(prog=program, description=_summary(PROGRAMS[program]))
    _configure(parser, program)
    return run_command(parser, None)
