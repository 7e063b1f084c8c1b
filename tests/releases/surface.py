"""What a program can lean on: public names with their parameters, flags, and routes.

`python -m tests.releases.surface > tests/data/release-COMMIT/surface.json` records a release.
"""

import argparse
import contextlib
import importlib
import inspect
import json
from unittest import mock

import morris.cli
import snowball
from snowball.app.cli.main import main
from snowball.app.web.routes import create_app

MODULES = (
    *("snowball", "snowball.checkers", "snowball.checkers.measures", "snowball.errors"),
    *("snowball.kit", "snowball.plots", "morris", "morris.measures"),
)


def parameters(function):
    """Each as its name, its kind, and its default if it has one."""
    with contextlib.suppress(ValueError):  # a built-in has no signature
        return [
            [each.name, each.kind.name, *([] if each.default is each.empty else [repr(each.default)])]
            for each in inspect.signature(function).parameters.values()
        ]
    return []


def members(title, thing):
    """A class's or an object's own public attributes."""
    inherited = {name for base in (Exception, tuple, dict) if isinstance(thing, base) for name in dir(base)}
    inherited |= set(dir(Exception) + dir(tuple)) if isinstance(thing, type) else set()
    for name in dir(thing):
        if not name.startswith("_") and name not in inherited:
            member = inspect.getattr_static(thing, name)
            is_method = isinstance(member, classmethod | staticmethod) or inspect.isfunction(member)
            yield f"{title}.{name}", parameters(getattr(thing, name)) if is_method else None


def names():
    for module in map(importlib.import_module, MODULES):
        own = [name for name, thing in vars(module).items() if inspect.getmodule(thing) is module]
        for name in getattr(module, "__all__", own):
            thing, title = getattr(module, name), f"{module.__name__}.{name}"
            yield title, parameters(thing) if callable(thing) else None
            if isinstance(thing, type):
                yield from members(title, thing)


def results(run):
    """The objects that public functions return."""
    board, result = snowball.checkers.Board(), snowball.match("material", "random", depth=1, games=2)
    found = {
        "board": board,
        "move": board.legal_moves[0],
        "outcome": snowball.checkers.Board("B:W5:B").outcome,
        "player": run.best(),
        "recipe": snowball.Recipe(),
        "run": run,
        "population": run.population(),
        "match": result,
        "standings": snowball.tournament(["material", "random"], depth=1, games=2),
        "analysis": snowball.analyse(board, "material", depth=1),
        "transcript": next(result.transcripts()),
        "program": morris.run_program("ABOpening", "x" * 18, 1),
    }
    for title, thing in found.items():
        yield from members(f"a {title}", thing)
        if hasattr(thing, "to_dict"):
            yield from ((f"a {title}.to_dict()[{key}]", None) for key in thing.to_dict())
    yield from ((f"a run.log[{column}]", None) for column in run.log)


def flags(program):
    """With the number of values that each takes."""
    with mock.patch.object(argparse.ArgumentParser, "print_help", autospec=True) as shown:
        program([])
    parser = shown.call_args.args[0]
    for command, options in parser._actions[-1].choices.items():
        for action in options._actions:
            for flag in action.option_strings or [action.metavar]:
                yield f"{parser.prog} {command} {flag}", str(action.nargs)


def routes():
    for rule in create_app(None, None, 0).url_map.iter_rules():
        yield from ((f"{method} {rule.rule}", None) for method in sorted(rule.methods))


def surface(run):
    return dict([*names(), *results(run), *flags(main), *flags(morris.cli.main), *routes()])


if __name__ == "__main__":
    found = surface(snowball.load_run("tests/data/formats-1"))
    print("{\n" + ",\n".join(f"{json.dumps(key)}: {json.dumps(found[key])}" for key in found) + "\n}")
