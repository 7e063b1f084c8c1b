"""`snowball study` and `snowball report`, which compare runs."""

import contextlib
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import snowball
from snowball.app.cli.options import RECIPE_HELP, add_executor, add_json, add_threads, print_json, values_of
from snowball.app.cli.recipe_options import (
    add_length,
    callbacks_of,
    import_any_code,
    parse_settings,
    parse_value,
    recipe_of,
    resume_command,
    split_assignment,
)
from snowball.errors import FileError, SettingError, brief
from snowball.support.console import resumes_with

_NESTING = {"[": 1, "{": 1, "]": -1, "}": -1}


def configure_study(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("recipe", nargs="*", metavar="RECIPE", help=f"{RECIPE_HELP}; several are compared")
    add(
        "--vary",
        action="append",
        default=[],
        metavar="KEY=V1,V2",
        help="values to try: strategy.sigma=0.01,0.1; given again, every combination is tried",
    )
    add("--seeds", metavar="S1,S2", help="default: 1,2,3; when resuming, seeds to add")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="change a setting in every run")
    add_length(parser)
    add("--out", metavar="DIR", help="a new or empty folder (default: a new one under generations/)")
    add("--resume", metavar="DIR", help="go on with this study, or print it again if it is finished")
    add(
        "--score",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="score the finished study again, with this key of [measure]: against=mcts:1000n",
    )
    add_executor(parser)
    add_json(parser)


def _parse_list(text: str) -> list[Any]:
    """Split at the commas that are outside brackets."""
    items, nesting = [""], 0
    for character in text:
        nesting += _NESTING.get(character, 0)
        if character == "," and not nesting:
            items.append("")
        else:
            items[-1] += character
    return [parse_value(item) for item in items if item.strip()]


def _parse_vary(assignments: list[str]) -> dict[str, list[Any]]:
    vary = {}
    for assignment in assignments:
        key, values = split_assignment(assignment, "--vary takes KEY=V1,V2")
        if key in vary:
            raise SettingError(f"--vary names {brief(key)} twice: give all its values at once")
        vary[key] = _parse_list(values.strip())
    return vary


def _parse_score(assignments: list[str]) -> dict[str, Any]:
    """Each `against` adds to a field of opponents."""
    measure: dict[str, Any] = {}
    for assignment in assignments:
        key, text = split_assignment(assignment, "--score takes KEY=VALUE")
        key, value = key.removeprefix("measure."), parse_value(text)
        if key == "against":
            value = [*measure.get(key, []), *(value if isinstance(value, list) else [value])]
        measure[key] = value
    return measure


def run_study(options: Namespace) -> None:
    """Run recipes over several seeds and values of their settings, and compare them."""

    def announce(path: Path) -> None:
        resumes_with(resume_command("study", options, path))
        print(f"Running the study in {path}", file=sys.stderr, flush=True)

    if "seed" in parse_settings(options.set):
        raise SettingError("a study takes its seeds from --seeds, not from --set")
    if options.resume and (options.set or options.game) and not options.recipe:
        raise SettingError("a resumed study keeps its settings: --set goes with a RECIPE")
    recipes = [
        recipe_of(name, options) for name in options.recipe or [None] * bool(options.set or options.game)
    ]
    vary, rescoring = _parse_vary(options.vary), _parse_score(options.score)
    if rescoring and not options.resume:
        raise SettingError("--score goes with --resume: for a new study, use --set measure.KEY=VALUE")
    for key, values in vary.items():
        for value in values:
            import_any_code(key, value, options)
    finished = snowball.study(
        recipes[0] if len(recipes) == 1 else recipes or None,
        vary=vary or None,
        seeds=None if options.seeds is None else _parse_list(options.seeds),
        callback=callbacks_of(options),
        on_start=announce,
        accept_changes=options.accept_changes,
        **values_of(options, "out", "generations", "games", "cpu_seconds", "threads", "scheduler", "resume"),
    )
    if rescoring:
        finished = finished.rescored(**{"threads": options.threads} | rescoring)
    if options.json:
        print_json(finished.to_dict())
    elif rescoring:
        print(finished)
    else:
        print(f"{finished}\nRuns and summary.csv: {finished.path}")


def configure_report(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", nargs="+", metavar="DIR", help="a run folder, finished or not, or a folder of runs")
    add("--out", default="report.html", metavar="FILE", help="the page to write (default: %(default)s)")
    add("--depth", type=int, metavar="D", help="plies searched for the heat map (default: the yardstick's)")
    add("--games", type=int, default=40, metavar="N", help="for each cell of the heat map (default: 40)")
    add_threads(parser)


def run_report(options: Namespace) -> None:
    """Write the plots of one or more runs as one HTML page."""
    from snowball.evolution.studies.plan import Plan
    from snowball.plots import report
    from snowball.support.files.text import user_path

    runs, folder = options.runs, user_path(options.runs[0])
    if len(runs) == 1:
        with contextlib.suppress(FileError):  # it is no study, or is not finished
            runs = snowball.Study(folder, Plan.read(folder))
    path = report(runs, options.out, progress=True, **values_of(options, "depth", "games", "threads"))
    print(f"Report: {path}")
