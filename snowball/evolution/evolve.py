"""`evolve`: checking that a run can be made, and beginning it or taking it up again."""

from __future__ import annotations

import contextlib
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import psutil
from threadpoolctl import threadpool_limits

from snowball.contests.matches import openings_for
from snowball.engine.cluster.executor import Executor, Scheduler, open_executor
from snowball.engine.compiled.kernel import compiling_ahead
from snowball.engine.compiled.threads import thread_count
from snowball.engine.evaluators.nnue import Nnue
from snowball.engine.search.exact import choose_exactly, exact_node
from snowball.engine.search.records import FIXTURE, STEP
from snowball.errors import ClusterError, FileError, SettingError, whole_number
from snowball.evolution.callbacks import Callback, Callbacks
from snowball.evolution.fitness import HallOfFame
from snowball.evolution.inputs import Inputs
from snowball.evolution.length import changes_to_length
from snowball.evolution.loop import Loop
from snowball.evolution.recipe import Recipe, RecipeSpec
from snowball.players.runs.folder import Folder, fresh_folder, refuse_if_used
from snowball.players.runs.identity import Identity
from snowball.players.runs.population import Population
from snowball.players.runs.run import Run, load_run
from snowball.players.runs.writer import RunWriter, begin_run, versions
from snowball.players.specs import PlayerSpec, load_population
from snowball.support.files.formats import PathLike
from snowball.support.files.outputs import sole_writer
from snowball.support.files.text import user_path
from snowball.support.limits import MAX_ARCHIVE_BYTES
from snowball.support.progress import check_flag

# While a generation is made, its arrays stand about this many times.
_COPIES = 3
_WEIGHT_BYTES = 4


def _check_memory(recipe: Recipe) -> None:
    scheme, size, each = recipe.fitness, recipe.strategy.size, _WEIGHT_BYTES * recipe.genome.size
    hall = (
        min(scheme.size, recipe.generations // scheme.interval + 1) if isinstance(scheme, HallOfFame) else 0
    )
    moves = recipe.search.max_plies if recipe.strategy.learns else 0
    games = scheme.games(size)
    needs = {
        f"{games:,} games a generation": games * (_COPIES * FIXTURE.itemsize + moves * STEP.itemsize),
        f"a population of {size:,}": _COPIES * size * each,
        f"a hall of fame of {hall:,}": _COPIES * hall * each,
    }
    total, machine = sum(needs.values()), psutil.virtual_memory().total
    if total > machine:
        raise SettingError(
            f"this recipe needs about {total / 1e9:,.0f} GB of memory, mostly for "
            f"{max(needs, key=needs.__getitem__)}, and this machine has {machine / 1e9:,.0f} GB"
        )
    if hall * each > MAX_ARCHIVE_BYTES:
        raise SettingError(
            f"a hall of fame of {hall:,} would not fit a checkpoint's {MAX_ARCHIVE_BYTES:,} bytes"
        )


def _fitted_to_start(recipe: Recipe, start_from: PlayerSpec | Population | None) -> Recipe:
    """An `nnue` run takes the size of the one that it starts from, so any champion will do."""
    if start_from is None or not isinstance(recipe.evaluator, Nnue):
        return recipe
    start, name = load_population(start_from, recipe.game)
    if not isinstance(start.evaluator, Nnue) or start.evaluator.shapes == recipe.evaluator.shapes:
        return recipe
    warnings.warn(f"{name} is {start.evaluator}, so the run keeps that size", stacklevel=1)
    return recipe.replace(evaluator=start.evaluator.description())


def checked_inputs(recipe: Recipe, start_from: PlayerSpec | Population | None) -> Inputs:
    """Before any work, so that a mistake leaves no folder: load the players, compile any own code, and
    see that the last match can be played."""
    _check_memory(recipe)
    inputs = Inputs.gather(recipe, start_from)
    for player in (inputs.yardstick, *inputs.opponents.values()):
        player.evaluator.verify()
    recipe.evaluator.verify()
    measure = recipe.measure
    if measure.opening_plies is not None:
        whole_number("measure.opening_plies", measure.opening_plies, 0, recipe.game.opening_plies)
    for key in ("games", "final_games"):
        try:
            openings_for(
                recipe.game, getattr(measure, key), 0, None, 0, measure.opening_plies, measure.random_moves
            )
        except SettingError as error:
            raise SettingError(f"measure.{key}: {error}") from None
    return inputs


@contextlib.contextmanager
def _new_run(
    recipe: Recipe, out: PathLike | None, start_from: PlayerSpec | Population | None, executor: Executor
) -> Iterator[tuple[Loop, Folder]]:
    recipe = _fitted_to_start(recipe, start_from)
    loop = Loop(recipe, checked_inputs(recipe, start_from), executor)
    folder = Folder(fresh_folder(recipe.name) if out is None else user_path(out))
    refuse_if_used(folder)
    with sole_writer(folder.path):
        begin_run(folder, recipe.to_dict(), loop.inputs.files(), loop.inputs.started_from)
        yield loop, folder


def _recipe_to_resume(run: Run, given: RecipeSpec | None) -> Recipe:
    """A recipe that is given only supplies the user's code. The seed and the length stay the run's."""
    if edit := run.edit:
        raise FileError(edit)
    stored = run.recipe
    if given is None:
        try:
            recipe = Recipe(**stored)
        except SettingError as error:
            raise FileError(f"{Folder(run.path).about}: {error}") from None
    else:
        kept: dict[str, Any] = {key: stored[key] for key in ("name", "seed", "generations") if key in stored}
        recipe = (
            Recipe.load(given)
            .under_names_of(stored)
            .replace(kept, budget={"games": 0, "cpu_seconds": 0} | stored.get("budget", {}))
        )
    source = "the recipe" if given else "the imported code"
    if difference := Identity.of(recipe.to_dict()).difference(run.identity, source):
        raise SettingError(f"{run.path}: {difference}")
    return recipe


@contextlib.contextmanager
def _old_run(
    path: PathLike, given: RecipeSpec | None, changes: Mapping[str, Any], executor: Executor
) -> Iterator[tuple[Loop, Folder]]:
    run = load_run(path)
    folder = Folder(run.path)
    with sole_writer(folder.path):
        recipe, about = _recipe_to_resume(run, given).replace(changes), run.about
        if about.get("versions") != versions():
            print(f"{folder.path} began on other versions: it may not repeat bit for bit.", file=sys.stderr)
        _check_memory(recipe)
        yield Loop(recipe, Inputs.read(recipe, folder.inputs, about.get("started_from")), executor), folder


def _compiling_search(executor: Executor) -> contextlib.AbstractContextManager[None]:
    """The search takes as long to compile as all else, and every yardstick match needs it."""
    has_spare_core = executor.client is None and thread_count(executor.threads) > 1
    return compiling_ahead(choose_exactly, exact_node) if has_spare_core else contextlib.nullcontext()


def draw_curve(run: Run) -> None:
    # Imported here, so that a run begins without waiting for matplotlib.
    from snowball.plots.curves import save_learning_curve

    save_learning_curve(run, Folder(run.path).curve)


def evolve(
    recipe: RecipeSpec | None = None,
    *,
    out: PathLike | None = None,
    generations: int | None = None,
    games: int | None = None,
    cpu_seconds: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    scheduler: Scheduler = None,
    start_from: PlayerSpec | Population | None = None,
    resume: PathLike | None = None,
    callback: Callback | Sequence[Callback] | None = None,
    progress: bool = True,
    on_start: Callable[[Run], None] | None = None,
) -> Run:
    """Run a recipe (`quick` by default) into the folder `out`, or into a new one under `generations/`.

    `games` and `cpu_seconds` are budgets for the training. `start_from` is a saved player or population to
    begin with. `resume` goes on with an existing run, up to these totals; give its recipe again if that holds
    your own code. `callback` gets each `Generation`, and stops the run by returning true. `on_start` gets the
    run once its folder exists. `scheduler` is a Dask scheduler's address, or a `Client`.
    """
    check_flag(progress)
    callbacks, changes = Callbacks(callback), changes_to_length(generations, games, cpu_seconds)
    if resume is None:
        recipe = Recipe.load({"base": "quick"} if recipe is None else recipe).replace(
            changes | ({} if seed is None else {"seed": seed})
        )
    elif any(given is not None for given in (out, seed, start_from)):
        raise SettingError(
            "a resumed run keeps its recipe, folder, seed and start: give only generations or a budget"
        )

    # BLAS threads would spin against the kernels, and their number can change CMA-ES's rounding.
    with (
        open_executor(threads, scheduler) as executor,
        threadpool_limits(1, "blas"),
        _compiling_search(executor),
    ):
        if resume is None:
            assert isinstance(recipe, Recipe)
            opened = _new_run(recipe, out, start_from, executor)
        else:
            opened = _old_run(resume, recipe, changes, executor)
        with opened as (loop, folder):
            writer = RunWriter(folder, loop.recipe.to_dict(), loop.inputs.files())
            run = load_run(folder.path)
            if on_start:
                on_start(run)
            try:
                loop.run(writer, callbacks, progress)
            except (KeyboardInterrupt, ClusterError) as stop:
                again = "recipe, " if loop.recipe.has_own_code else ""
                stop.add_note(f"Go on with: snowball.evolve({again}resume={str(run.path)!r})")
                raise
            draw_curve(run)
    return run
