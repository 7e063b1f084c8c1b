"""The `snowball` command. Each subcommand parses, calls the library, and prints.

Subcommands import the library inside `run`, so that `--help` and mistakes answer at once.
"""

import functools
import logging
from argparse import Namespace
from collections.abc import Callable, Sequence

from snowball.app.cli import analyse, bench, engine, evolve, match, perft, play, report, study, tournament
from snowball.support.console import Parser, run_command
from snowball.support.importing import import_module
from snowball.version import __version__

_COMMANDS = (evolve, study, match, tournament, analyse, report, play, engine, perft, bench)


def _run(command: Callable[[Namespace], None], options: Namespace) -> None:
    if getattr(options, "scheduler", None):
        logging.disable()  # Dask logs a traceback for each fault that we report in one line
    for module in options.imports:
        import_module(module)
    command(options)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = Parser(prog="snowball", description="Neuroevolution for board games.")
    parser.add_argument("--version", action="version", version=f"snowball {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for module in _COMMANDS:
        summary = module.__doc__ or ""
        command = commands.add_parser(module.__name__.rpartition(".")[2], help=summary, description=summary)
        module.configure(command)
        command.add_argument(
            "--import",
            dest="imports",
            action="append",
            default=[],
            metavar="MODULE",
            help="first run a module or .py file that defines your own evaluators, games or strategies",
        )
        command.set_defaults(run=functools.partial(_run, module.run))
    return run_command(parser, arguments)
