"""Recipes over several seeds and values of their settings, each as an ordinary run."""

import csv
import functools
import itertools
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from snowball.contests.yardstick import Remeasuring
from snowball.engine.cluster.executor import Scheduler
from snowball.errors import ClusterError, FileError, SettingError
from snowball.evolution.callbacks import Callback, Callbacks
from snowball.evolution.evolve import Runner, draw_curve, length_in, open_runner
from snowball.evolution.inputs import Inputs, copied_names
from snowball.evolution.length import Length, changes_to_length, cost_of
from snowball.evolution.preflight import checked_inputs
from snowball.evolution.recipe import Recipe, length_of
from snowball.evolution.studies.findings import Study
from snowball.evolution.studies.plan import PLAN_FILE, Plan, Recipes, Request, Variant
from snowball.players.runs.folder import Folder, fresh_folder
from snowball.players.runs.identity import Identity, flattened
from snowball.players.runs.run import Run, load_run
from snowball.support.files.atomic import PARTIAL, write_text
from snowball.support.files.formats import PathLike
from snowball.support.files.outputs import keep_edited, sole_writer
from snowball.support.files.text import user_path
from snowball.support.progress import check_flag

# In the order of writing, as the summary marks a finished study.
_TABLES = ("differences", "summary")


class _Job(NamedTuple):
    title: str
    recipe: Recipe
    seed: int
    folder: Folder


def _recipes(request: Request, variants: list[Variant]) -> dict[str, Recipe]:
    recipes: dict[str, Recipe] = {}
    tables: dict[str, dict[str, Any]] = {}
    for variant in variants:
        recipe = request.recipe(variant)
        table = recipe.to_dict() | {"name": variant.settings.get("name")}
        for label, earlier in tables.items():
            if label == variant.label or earlier == table:
                raise SettingError(f"{label} and {variant.label} are the same recipe")
        recipes[variant.label], tables[variant.label] = recipe, table
    return recipes


def _check_belongs(plan: Plan, variant: Variant, seed: int, run: Run) -> None:
    """Whether this is the run that the plan puts there. It needs none of the user's code."""
    found = run.identity
    if difference := plan.identity(variant, seed, found).difference(found, PLAN_FILE):
        raise FileError(f"{run.path} is not the run of {variant.label}: {difference}")


def _is_finished(run: Run, length: Length, is_asked_for: bool) -> bool:
    """A run that a callback stopped is finished too, until a length is asked for."""
    rows, earlier = [row for generation, row in run.rows.items() if generation], length_of(run.recipe)
    length.check_not_passed(run.path, rows, earlier)
    if not rows or earlier != length:
        return False
    if rows[-1].get("score_games") != run.recipe["measure"].get("final_games"):
        return False
    return length.ends_with(rows[-1], cost_of(rows)) or ("stopped" in rows[-1] and not is_asked_for)


def _copies(runs: Iterable[Run]) -> dict[object, Path]:
    """The copy of each player and book that these runs have named, which all the study's later runs take."""
    copies: dict[object, Path] = {}
    for run in runs:
        for file, name in copied_names(run.recipe).items():
            if (path := Folder(run.path).inputs / file).exists():
                copies.setdefault(name, path)
    return copies


def _check_is_alike(recipe: Recipe, inputs: Inputs, others: list[Run], accept_changes: bool) -> None:
    """A row goes on with the settings, and the user's code, of its latest seed."""
    code = None if accept_changes else inputs.code_digests(recipe)
    for run in others:
        ours = Identity.of(recipe.to_dict() | {"seed": run.identity.seed}, code=code)
        if difference := ours.difference(run.identity, "the recipe", str(run.path)):
            raise SettingError(difference)


def _check_shared_code(recipe: Recipe, inputs: Inputs, others: list[Run]) -> None:
    """And any two rows must mean the same by one game's name, or one evaluator's."""
    code, table = inputs.code_digests(recipe), recipe.to_dict()
    for run in others:
        theirs = run.identity
        alike = [key for key in ("game", "evaluator") if key in code and theirs.recipe[key] == table[key]]
        shared = {key: code[key] for key in alike}
        ours = replace(theirs, code=(theirs.code or {}) | shared)
        if difference := ours.difference(theirs, "the recipe", str(run.path)):
            raise SettingError(difference)


def _defaults_of(run: Run) -> dict[str, Any]:
    """The plan has no defaults for a kind that it varies, so a row keeps those that it began with."""
    recipe, left_out = run.recipe, {*run.chosen, "fitness.function", "fitness.pairings"}
    settings = flattened({"fitness": recipe["fitness"]}) | {"evaluator": recipe["evaluator"]}
    return {key: value for key, value in settings.items() if key not in left_out}


def _jobs(request: Request, path: Path, accept_changes: bool) -> tuple[list[_Job], dict[object, Path]]:
    """The unfinished runs, checked, and the study's copies of its players.

    The runs go seed by seed, so that a stopped study has tried every value.
    """
    plan, pending = request.plan, []
    begun: dict[str, list[Run]] = {variant.label: [] for variant in plan.variants}
    for seed, variant in itertools.product(plan.seeds, plan.variants):
        folder = Folder(variant.folder(path, seed))
        if folder.about.exists():
            begun[variant.label].append(run := load_run(folder.path))
            _check_belongs(plan, variant, seed, run)
            if _is_finished(run, length_in(run, plan.length(variant)), request.has_length):
                continue
            if folder.record.exists() and not folder.inputs.exists():
                raise FileError(f"{folder.path} keeps only its results, so it cannot go on")
        pending.append((variant, seed, folder))
    # Only these need the user's code, so a finished study opens without it.
    recipes = _recipes(request, list({variant.folder_name: variant for variant, _, _ in pending}.values()))
    copies = _copies(itertools.chain(*begun.values())) if recipes else {}
    for label, recipe in recipes.items():
        for run in begun[label][:1]:
            recipe = recipes[label] = recipe.replace(_defaults_of(run)).as_resuming(run.recipe, run.chosen)
        inputs = checked_inputs(recipe, None, copies)
        _check_is_alike(recipe, inputs, begun[label][-1:], accept_changes)
        if not accept_changes:
            _check_shared_code(recipe, inputs, [runs[-1] for runs in begun.values() if runs])
    jobs = [_Job(f"{v.label}, seed {seed}", recipes[v.label], seed, folder) for v, seed, folder in pending]
    return jobs, copies


def _refuse_if_used(path: Path) -> None:
    """Allow only an empty folder, or what a study that was killed before it began left behind."""
    if os.path.exists(path / PLAN_FILE):
        raise FileError(f"{path} already holds a study: choose another folder, or resume it with --resume")
    lock = Folder(path).lock.name
    if os.path.exists(path) and not (
        path.is_dir() and all(name == lock or name.endswith(PARTIAL) for name in os.listdir(path))
    ):
        raise FileError(f"{path} is in use: a study needs a new or empty folder")


def _begin(request: Request, out: PathLike | None) -> Path:
    plan = request.plan
    for recipe in _recipes(request, plan.variants).values():
        checked_inputs(recipe, None)
    path = fresh_folder(f"{next(iter(plan.recipes))}-study") if out is None else user_path(out)
    _refuse_if_used(path)
    with sole_writer(path):
        _refuse_if_used(path)
        plan.write(path)
    return path


def _run(job: _Job, runner: Runner, copies: Mapping[object, Path]) -> Run:
    recipe = job.recipe.replace(seed=job.seed)
    if job.folder.about.exists():
        length = changes_to_length(recipe.generations, **vars(recipe.budget))
        return runner.resume(job.folder.path, recipe, length)
    return runner.begin(recipe, {}, job.folder.path, copies=copies)


def _groups(plan: Plan, path: Path, to_do: Sequence[_Job], running: Run) -> dict[str, list[Run]]:
    """Each row's finished runs, and the one that is going on."""
    unfinished, groups = [job.folder.path for job in to_do], {}
    for variant in plan.variants:
        folders = [variant.folder(path, seed) for seed in plan.seeds]
        if runs := [load_run(folder) for folder in folders if folder not in unfinished]:
            groups[variant.label] = runs
    return groups | {to_do[0].title: [running]}


def _cells(table: str) -> set[tuple[int, str, str]]:
    """The heading's too, and without a number's last digits, which differ between libraries."""
    reader = csv.DictReader(re.sub(r"(\.\d{6})\d+", r"\1", table).splitlines())
    rows = enumerate([dict.fromkeys(reader.fieldnames or ()), *reader])
    return {(number, str(column), str(cell)) for number, row in rows for column, cell in row.items()}


def _remove_tables(path: Path) -> None:
    """A copy is kept of any that is not what the study, as it stands, would write."""
    for table in reversed(_TABLES):
        if (file := path / f"{table}.csv").is_file():
            try:
                ours = Study(path, Plan.read(path)).to_csv(table)
            except FileError:  # it is not finished
                ours = ""
            if not _cells((data := file.read_bytes()).decode(errors="replace")) <= _cells(ours):
                keep_edited(file, data)
            file.unlink()


def _finish(request: Request, path: Path, runner: Runner, on_start: Callable[[Path], None] | None) -> Study:
    plan, (jobs, copies) = request.plan, _jobs(request, path, runner.accept_changes)
    if not jobs and (path / "summary.csv").exists() and plan == Plan.read(path):
        return Study(path, plan)
    with sole_writer(path):
        _remove_tables(path)
        if plan != Plan.read(path):
            plan.write(path)
        if on_start:
            on_start(path)
        total = len(plan.seeds) * len(plan.variants)
        try:
            for number, job in enumerate(jobs, 1 + total - len(jobs)):
                if runner.progress:
                    print(f"Run {number} of {total}: {job.title}", file=sys.stderr, flush=True)
                runner.groups = functools.partial(_groups, plan, path, jobs[number - total - 1 :])
                copies = _copies([_run(job, runner, copies)]) | copies
        except (KeyboardInterrupt, ClusterError) as stop:
            again = ("recipe, " + "vary=vary, " * bool(plan.vary)) * any(j.recipe.has_own_code for j in jobs)
            # In place of the run's own note, which would resume only that run.
            stop.__notes__ = [f"Go on with: snowball.study({again}resume={str(path)!r})"]
            raise
        finished = Study(path, plan, Remeasuring(executor=runner.executor))
        runner.groups = lambda run: finished.runs
        runner.draw(next(iter(finished.runs.values()))[0], is_last=True)
        finished.save_matches()
        for each in (each for runs in finished.runs.values() for each in runs):
            # A run may have been interrupted after its last generation.
            if (folder := Folder(each.path)).checkpoint.exists() and not folder.curve.exists():
                draw_curve(each)
        _remove_tables(path)  # a spreadsheet may have saved one meanwhile
        for table in _TABLES:
            write_text(path / f"{table}.csv", finished.to_csv(table))
    # A cluster's client closes with this call.
    return Study(path, plan)


def study(
    recipe: "Recipes | None" = None,
    *,
    vary: Mapping[str, Iterable[Any]] | None = None,
    seeds: Iterable[int] | None = None,
    out: PathLike | None = None,
    generations: int | None = None,
    games: int | None = None,
    cpu_seconds: float | None = None,
    threads: int | None = None,
    scheduler: Scheduler = None,
    resume: PathLike | None = None,
    callback: Callback | Sequence[Callback] | None = None,
    accept_changes: bool = False,
    progress: bool = True,
    on_start: Callable[[Path], None] | None = None,
) -> Study:
    """Run a recipe (`quick` by default), a list of them or a dict of them by label, with each combination of
    the values in `vary`, on each of `seeds` (1, 2 and 3 by default).

    `games` and `cpu_seconds` give each run the same budget. `resume` goes on with an existing study, up to
    these totals and with any new seeds or labelled recipes, or only opens it if it is finished; give `recipe`
    and `vary` again if they hold your own code, and `accept_changes` if you have changed that code.
    `callback` gets each `Generation` of each run. `on_start` is called with the folder once it exists.
    """
    check_flag(progress)
    callbacks = Callbacks(callback)
    changes = changes_to_length(generations, games, cpu_seconds)
    if resume is None and accept_changes:
        raise SettingError("a new study has no changes to accept: accept_changes goes with resume")
    if resume is None:
        request = Request.new(recipe, vary, seeds, changes)
    elif out is not None:
        raise SettingError("a resumed study keeps its recipes and its folder: it takes no new one")
    else:
        path = user_path(resume)
        request = Request.resumed(Plan.read(path), recipe, vary, seeds, changes)
    # The scheduler first, so that a wrong address leaves no folder behind.
    with open_runner(threads, scheduler, callbacks, progress, accept_changes) as runner:
        if resume is None:
            path = _begin(request, out)
        return _finish(request, path, runner, on_start)
