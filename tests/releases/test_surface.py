"""A program that follows the manual keeps working: each name and flag of `surface.toml` is still there."""

import contextlib
import importlib
import inspect
import re
import tomllib
import types
from pathlib import Path

import pytest

import morris.cli
import snowball
from snowball.app.cli.main import main
from tests.small import evolve, small_recipe

SURFACE = tomllib.loads(Path(__file__).with_name("surface.toml").read_text(encoding="utf-8"))


def takes(function, parameters):
    """Whether it takes the parameters before a `*` in that order, and those after it by name."""
    positional, _, keywords = (re.findall(r"\w+", part) for part in parameters.partition("*"))
    signature = inspect.signature(function)
    try:
        signature.bind_partial(*positional, **dict.fromkeys(keywords))
    except TypeError:
        return False
    return list(signature.parameters)[: len(positional)] == positional


def broken(owner, listed):
    return [
        name
        for name, parameters in re.findall(r"(\w+)(?:\(([^)]*)\))?", listed)
        if not hasattr(owner, name) or (parameters and not takes(getattr(owner, name), parameters))
    ]


def test_a_break_would_show():
    owner = types.SimpleNamespace(f=lambda a, b=1, *, c=2: None)
    assert broken(owner, "f f(a) f(a, b, *, c) f(*, b)") == []
    for listed in ("g", "f(b, a)", "f(a, b, c)", "f(a, *, d)"):
        assert broken(owner, listed) == [listed[0]]


@pytest.mark.parametrize("module", SURFACE["modules"])
def test_a_module_keeps_its_names(module):
    assert broken(importlib.import_module(module), SURFACE["modules"][module]) == []


class StandingStill:
    def start(self, context):
        StandingStill.context = context

    def ask(self):
        return self.context.founders(4)

    def tell(self, fitness):
        pass


def test_the_objects_keep_their_names(small_run, tmp_path):
    board, generations = snowball.checkers.Board(), []
    evolve(small_recipe(strategy=StandingStill, generations=1), tmp_path / "run", callback=generations.append)
    match = snowball.match("material", "random", depth=1, games=2)
    objects = {
        "Analysis": snowball.analyse(board, "material", depth=1),
        "Board": board,
        "Context": StandingStill.context,
        "Crosstable": snowball.crosstable(small_run, depth=1, games=2, points=2),
        "Games": generations[-1].games,
        "Generation": generations[-1],
        "MatchResult": match,
        "Player": small_run.best(),
        "Population": small_run.population(),
        "ProgramResult": morris.run_program("ABOpening", "x" * 18, 1),
        "Recipe": snowball.Recipe(),
        "Review": snowball.analyse(next(match.transcripts()), "material", depth=1),
        "Run": small_run,
        "Standings": snowball.tournament(["material", "random"], depth=1, games=2),
        "Study": snowball.study(small_recipe(), seeds=[1], out=tmp_path / "study", progress=False),
        "Transcript": next(match.transcripts()),
    }
    lost = {kind: broken(objects[kind], listed) for kind, listed in SURFACE["objects"].items()}
    assert lost == {kind: [] for kind in objects}


@pytest.mark.parametrize("command", SURFACE["commands"])
def test_a_command_keeps_its_flags(command, capsys):
    program, name = command.split()
    with contextlib.suppress(SystemExit):
        {"snowball": main, "morris": morris.cli.main}[program]([name, "--help"])
    assert set(SURFACE["commands"][command].split()) <= set(re.findall(r"--[\w-]+", capsys.readouterr().out))
