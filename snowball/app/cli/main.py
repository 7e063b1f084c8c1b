"""The `snowball` command. Each subcommand parses, calls the library, and prints.

Subcommands import the library inside `run`, so that `--help` and mistakes answer at once.
"""

import functools
import logging
from argparse import Namespace
from collections.abc import Callable, Sequence

from snowball.app.cli import analyse, bench, contests, engine, evolve, play, study
from snowball.support.console import Parser, run_command
from snowball.support.importing import import_module
from snowball.version import __version__

# For each subcommand: what adds its flags, what runs it, and its line of help.
_COMMANDS = {
    "evolve": (evolve.configure, evolve.run, evolve.__doc__),
    "study": (study.configure_study, study.run_study, study.run_study.__doc__),
    "match": (contests.configure_match, contests.run_match, contests.run_match.__doc__),
    "tournament": (contests.configure_tournament, contests.run_tournament, contests.run_tournament.__doc__),
    "analyse": (analyse.configure, analyse.run, analyse.__doc__),
    "report": (study.configure_report, study.run_report, study.run_report.__doc__),
    "play": (play.configure, play.run, play.__doc__),
    "engine": (engine.configure, engine.run, engine.__doc__),
    "perft": (bench.configure_perft, bench.run_perft, bench.run_perft.__doc__),
    "bench": (bench.configure_bench, bench.run_bench, bench.run_bench.__doc__),
}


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
    for name, (configure, run, summary) in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        configure(command)
        command.add_argument(
            "--import",
            dest="imports",
            action="append",
            default=[],
            metavar="MODULE",
            help="first run a module or .py file that defines your own evaluators, games or strategies",
        )
        command.set_defaults(run=functools.partial(_run, run))
    return run_command(parser, arguments)
