"""One recipe over several seeds and values of its settings, each as an ordinary run."""

import dataclasses
import functools
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from snowball.engine.cluster.venue import Scheduler, Venue, open_venue
from snowball.errors import ClusterError, FileError, SettingError, whole_number
from snowball.evolution.evolve import evolve
from snowball.evolution.preflight import checked_inputs
from snowball.evolution.recipe import Recipe
from snowball.evolution.studies.findings import Study
from snowball.evolution.studies.plan import PLAN_FILE, Plan
from snowball.players.runs.folder import Folder
from snowball.players.runs.reader import load_run
from snowball.players.runs.writer import fresh_folder
from snowball.support.files.atomic import PARTIAL, write_text
from snowball.support.files.formats import PathLike
from snowball.support.files.locks import sole_writer
from snowball.support.files.text import user_path
from snowball.support.limits import MAX_GENERATIONS
from snowball.support.progress import check_flag

_SEEDS = (1, 2, 3)
_SUMMARY_FILE = "summary.csv"


class _Job(NamedTuple):
    title: str
    recipe: Recipe
    seed: int
    folder: Folder


def _recipes(plan: Plan, base: Recipe) -> dict[str, Recipe]:
    recipes: dict[str, Recipe] = {}
    for variant in plan.variants:
        try:
            recipe = base.replace(variant.settings)
        except SettingError as error:
            raise SettingError(f"with {variant.label}: {error}") from None
        for label, earlier in recipes.items():
            if label == variant.label or earlier == recipe:
                raise SettingError(f"{label} and {variant.label} are the same recipe")
        recipes[variant.label] = recipe
    return recipes


def _is_finished(folder: Folder, total: int) -> bool:
    done = load_run(folder.path).generations if folder.about.exists() else 0
    if done > whole_number("generations", total, 1, MAX_GENERATIONS):
        raise SettingError(f"{folder.path} already has {done} generations, so the total cannot be {total}")
    # The curve is the last thing that a run writes.
    return done == total and folder.curve.exists() and load_run(folder.path).recipe["generations"] == total


def _jobs(plan: Plan, path: Path) -> list[_Job]:
    """The unfinished runs, checked. They go seed by seed, so that a stopped study has tried every value."""
    pending = [
        (variant, seed, folder)
        for seed in plan.seeds
        for variant in plan.variants
        for folder in [Folder(variant.folder(path, seed))]
        if not _is_finished(folder, (plan.recipe | variant.settings)["generations"])
    ]
    # A finished study opens without the code of its evaluators.
    recipes = _recipes(plan, Recipe(**plan.recipe)) if pending else {}
    for label in dict.fromkeys(variant.label for variant, _, folder in pending if not folder.about.exists()):
        checked_inputs(recipes[label], None)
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


def _begin(plan: Plan, base: Recipe, out: PathLike | None) -> Path:
    for recipe in _recipes(plan, base).values():
        checked_inputs(recipe, None)
    path = fresh_folder(f"{base.name}-study") if out is None else user_path(out)
    _refuse_if_used(path)
    with sole_writer(path):
        _refuse_if_used(path)
        plan.write(path)
    return path


def _run(job: _Job, venue: Venue, progress: bool) -> None:
    run = functools.partial(evolve, threads=venue.threads, scheduler=venue.client, progress=progress)
    if job.folder.about.exists():
        run(resume=job.folder.path, generations=job.recipe.generations)
    else:
        run(job.recipe, out=job.folder.path, seed=job.seed)


def _finish(
    plan: Plan,
    path: Path,
    venue: Venue,
    extended: bool,
    progress: bool,
    on_start: Callable[[Path], None] | None,
) -> Study:
    jobs = _jobs(plan, path)
    if not jobs and (path / _SUMMARY_FILE).exists():
        return Study(path, plan)
    with sole_writer(path):
        # The summary marks a finished study.
        (path / _SUMMARY_FILE).unlink(missing_ok=True)
        if extended:
            plan.write(path)
        if on_start:
            on_start(path)
        total = len(plan.seeds) * len(plan.variants)
        try:
            for number, job in enumerate(jobs, 1 + total - len(jobs)):
                if progress:
                    print(f"Run {number} of {total}: {job.title}", file=sys.stderr, flush=True)
                _run(job, venue, progress)
        except (KeyboardInterrupt, ClusterError) as stop:
            # In place of the run's own note, which would resume only that run.
            stop.__notes__ = [f"Go on with: snowball.study(resume={str(path)!r})"]
            raise
        finished = Study(path, plan)
        write_text(path / _SUMMARY_FILE, finished.to_csv())
    return finished


def study(
    recipe: str | os.PathLike[str] | Mapping[str, Any] | Recipe | None = None,
    *,
    vary: Mapping[str, Iterable[Any]] | None = None,
    seeds: Iterable[int] | None = None,
    out: PathLike | None = None,
    generations: int | None = None,
    threads: int | None = None,
    scheduler: Scheduler = None,
    resume: PathLike | None = None,
    progress: bool = True,
    on_start: Callable[[Path], None] | None = None,
) -> Study:
    """Run a recipe (`quick` by default) with each combination of the values in `vary`, on each of `seeds`.

    The seeds are 1, 2 and 3 if not given. `resume` goes on with an existing study, up to `generations` in
    each run, or only opens it if it is finished. `on_start` is called with the folder once it exists.
    """
    check_flag(progress)
    changes = {}
    if generations is not None:
        changes["generations"] = whole_number("generations", generations, 1, MAX_GENERATIONS)
    if resume is None:
        base = Recipe.load("quick" if recipe is None else recipe).replace(changes)
        plan = Plan.checked(base.to_dict(), {} if vary is None else vary, _SEEDS if seeds is None else seeds)
    elif any(given is not None for given in (recipe, vary, seeds, out)):
        raise SettingError(
            "a resumed study keeps its recipe, values, seeds and folder: give only generations"
        )
    else:
        path = user_path(resume)
        plan = Plan.read(path)
        plan = dataclasses.replace(plan, recipe=plan.recipe | changes)
    if changes and "generations" in plan.vary:
        raise SettingError("this study varies generations, so they cannot be given too")
    # The scheduler first, so that a wrong address leaves no folder behind.
    with open_venue(threads, scheduler) as venue:
        if resume is None:
            path = _begin(plan, base, out)
        return _finish(plan, path, venue, bool(changes), progress, on_start)
