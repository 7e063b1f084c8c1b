"""Recipes over several seeds and values of their settings, each as an ordinary run."""

import functools
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from snowball.engine.cluster.executor import Executor, Scheduler, open_executor
from snowball.errors import ClusterError, FileError, SettingError
from snowball.evolution.callbacks import Callback, Callbacks
from snowball.evolution.evolve import checked_inputs, draw_curve, evolve
from snowball.evolution.length import Length, changes_to_length, cost_of
from snowball.evolution.recipe import Recipe
from snowball.evolution.studies.findings import Study
from snowball.evolution.studies.plan import PLAN_FILE, Plan, Recipes, Request, Variant, length_of
from snowball.players.runs.folder import Folder, fresh_folder
from snowball.players.runs.identity import Identity
from snowball.players.runs.run import load_run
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


def _check_belongs(plan: Plan, variant: Variant, seed: int, folder: Folder) -> None:
    """Whether this is the run that the plan puts there. It needs none of the user's code."""
    found = load_run(folder.path).identity
    if difference := plan.identity(variant, seed, found).difference(found, PLAN_FILE):
        raise FileError(f"{folder.path} is not the run of {variant.label}: {difference}")


def _is_finished(folder: Folder, length: Length) -> bool:
    """A run that a callback stopped is finished too, until it is given another length."""
    run = load_run(folder.path)
    rows = [row for generation, row in run.rows.items() if generation]
    if not rows:
        return False
    last, spent, earlier = rows[-1], cost_of(rows), length_of(run.recipe)
    if (done := last["generation"]) > length.generations:
        raise SettingError(
            f"{folder.path} already has {done} generations, so the total cannot be {length.generations}"
        )
    for name, limit in vars(length.budget).items():
        if limit != getattr(earlier.budget, name) and 0 < limit < spent[name]:
            raise SettingError(
                f"{folder.path} has spent {spent[name]:,.0f} {name}, so its budget cannot be {limit:,}"
            )
    has_last_match = last.get("score_games") == run.recipe["measure"].get("final_games")
    return earlier == length and has_last_match and (length.ends_with(last, spent) or "stopped" in last)


def _jobs(request: Request, path: Path) -> list[_Job]:
    """The unfinished runs, checked. They go seed by seed, so that a stopped study has tried every value."""
    plan = request.plan
    places = [(v, seed, Folder(v.folder(path, seed))) for seed in plan.seeds for v in plan.variants]
    for variant, seed, folder in places:
        if folder.about.exists():
            _check_belongs(plan, variant, seed, folder)
    pending = [
        (variant, seed, folder)
        for variant, seed, folder in places
        if not (folder.about.exists() and _is_finished(folder, plan.length(variant)))
    ]
    for _, _, folder in pending:
        if folder.record.exists() and not folder.inputs.exists():
            raise FileError(f"{folder.path} keeps only its results, so it cannot go on")
    # Only these need the user's code, so a finished study opens without it.
    unfinished = list({variant.folder_name: variant for variant, _, _ in pending}.values())
    recipes = _recipes(request, unfinished)
    for variant in unfinished:
        recipe = recipes[variant.label]
        folders = {seed: Folder(variant.folder(path, seed)) for seed in plan.seeds}
        begun = {seed: folder for seed, folder in folders.items() if folder.about.exists()}
        for seed, folder in begun.items():
            # Code or a default may have changed since, and the seeds of a row must share them.
            ours = Identity.of(recipe.to_dict() | {"seed": seed})
            if difference := ours.difference(load_run(folder.path).identity, "the recipe", str(folder.path)):
                raise SettingError(difference)
        if len(begun) < len(folders):
            checked_inputs(recipe, None)
    return [_Job(f"{v.label}, seed {seed}", recipes[v.label], seed, folder) for v, seed, folder in pending]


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


def _run(
    job: _Job, executor: Executor, callback: Callback | Sequence[Callback] | None, progress: bool
) -> None:
    recipe, path = job.recipe, job.folder.path
    run = functools.partial(
        evolve, callback=callback, threads=executor.threads, scheduler=executor.client, progress=progress
    )
    if job.folder.about.exists():
        run(recipe, resume=path, generations=recipe.generations, **vars(recipe.budget))
    else:
        run(recipe, out=path, seed=job.seed)


def _remove_tables(path: Path) -> None:
    """A copy is kept of any that is not what the study, as it stands, would write."""
    for table in reversed(_TABLES):
        if (file := path / f"{table}.csv").is_file():
            try:
                ours = Study(path, Plan.read(path)).to_csv(table).encode()
            except FileError:  # it is not finished
                ours = None
            if (data := file.read_bytes()) != ours:
                keep_edited(file, data)
            file.unlink()


def _finish(
    request: Request,
    path: Path,
    run: Callable[[_Job], None],
    progress: bool,
    on_start: Callable[[Path], None] | None,
) -> Study:
    plan, jobs = request.plan, _jobs(request, path)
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
                if progress:
                    print(f"Run {number} of {total}: {job.title}", file=sys.stderr, flush=True)
                run(job)
        except (KeyboardInterrupt, ClusterError) as stop:
            again = ("recipe, " + "vary=vary, " * bool(plan.vary)) * any(j.recipe.has_own_code for j in jobs)
            # In place of the run's own note, which would resume only that run.
            stop.__notes__ = [f"Go on with: snowball.study({again}resume={str(path)!r})"]
            raise
        finished = Study(path, plan)
        for each in (each for runs in finished.runs.values() for each in runs):
            # A run may have been interrupted after its last generation.
            if (folder := Folder(each.path)).checkpoint.exists() and not folder.curve.exists():
                draw_curve(each)
        _remove_tables(path)  # a spreadsheet may have saved one meanwhile
        for table in _TABLES:
            write_text(path / f"{table}.csv", finished.to_csv(table))
    return finished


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
    progress: bool = True,
    on_start: Callable[[Path], None] | None = None,
) -> Study:
    """Run a recipe (`quick` by default), a list of them or a dict of them by label, with each combination of
    the values in `vary`, on each of `seeds` (1, 2 and 3 by default).

    `games` and `cpu_seconds` give each run the same budget. `resume` goes on with an existing study, up to
    these totals and with any new seeds or labelled recipes, or only opens it if it is finished; give `recipe`
    and `vary` again if they hold your own code. `callback` gets each `Generation` of each run. `on_start` is
    called with the folder once it exists.
    """
    check_flag(progress)
    Callbacks(callback)  # a wrong one leaves no folder behind
    changes = changes_to_length(generations, games, cpu_seconds)
    if resume is None:
        request = Request.new(recipe, vary, seeds, changes)
    elif out is not None:
        raise SettingError("a resumed study keeps its recipes and its folder: it takes no new one")
    else:
        path = user_path(resume)
        request = Request.resumed(Plan.read(path), recipe, vary, seeds, changes)
    # The scheduler first, so that a wrong address leaves no folder behind.
    with open_executor(threads, scheduler) as executor:
        if resume is None:
            path = _begin(request, out)
        return _finish(request, path, lambda job: _run(job, executor, callback, progress), progress, on_start)
