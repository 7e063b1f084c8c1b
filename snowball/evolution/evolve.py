"""`evolve`: beginning a run, or taking one up again."""

from __future__ import annotations

import contextlib
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from threadpoolctl import threadpool_limits

from snowball.engine.cluster.executor import Executor, Scheduler, open_executor
from snowball.engine.compiled.kernel import compiling_ahead
from snowball.engine.compiled.threads import thread_count
from snowball.engine.search.exact import choose_exactly, exact_node
from snowball.errors import ClusterError, FileError, SettingError
from snowball.evolution.breeder import Breeder
from snowball.evolution.callbacks import UsersCallbacks
from snowball.evolution.generation import Callback
from snowball.evolution.inputs import Inputs
from snowball.evolution.loop import Loop
from snowball.evolution.merging import changes_to_length
from snowball.evolution.preflight import check_memory, checked_inputs, fitted_to_start
from snowball.evolution.recipe import Recipe, RecipeSpec
from snowball.players.runs.folder import Folder
from snowball.players.runs.origin import deciding_settings, mismatch
from snowball.players.runs.population import Population
from snowball.players.runs.run import Run, load_run
from snowball.players.runs.writer import RunWriter, begin_run, fresh_folder, refuse_if_used, versions
from snowball.players.specs import PlayerSpec
from snowball.support.files.formats import RUN, PathLike
from snowball.support.files.outputs import sole_writer
from snowball.support.files.text import user_path
from snowball.support.progress import check_flag


def _breeder(recipe: Recipe, inputs: Inputs, executor: Executor) -> Breeder:
    return Breeder(recipe, inputs.start, list(inputs.opponents.values()), executor)


@contextlib.contextmanager
def _new_run(
    recipe: Recipe, out: PathLike | None, start_from: PlayerSpec | Population | None, executor: Executor
) -> Iterator[Loop]:
    recipe = fitted_to_start(recipe, start_from)
    inputs = checked_inputs(recipe, start_from)
    breeder = _breeder(recipe, inputs, executor)
    breeder.snapshot()  # a state that cannot be saved is refused here
    folder = Folder(fresh_folder(recipe.name) if out is None else user_path(out))
    refuse_if_used(folder)
    with sole_writer(folder.path):
        begin_run(folder, recipe.to_dict(), inputs.files(), inputs.started_from)
        yield Loop(recipe, inputs, breeder, RunWriter(folder, recipe.to_dict(), inputs.files()))


def _recipe_to_resume(folder: Folder, stored: dict[str, Any], given: RecipeSpec | None) -> Recipe:
    """A recipe that is given only supplies the user's code. The seed and the length stay the run's."""
    if "seed" not in stored:
        raise FileError(f"{folder.about}: its recipe has no seed")
    if given is None:
        try:
            recipe = Recipe(**stored)
        except SettingError as error:
            raise FileError(f"{folder.about}: {error}") from None
    else:
        kept: dict[str, Any] = {key: stored[key] for key in ("name", "seed", "generations") if key in stored}
        recipe = Recipe.load(given).replace(
            kept, budget={"games": 0, "cpu_seconds": 0} | stored.get("budget", {})
        )
    ours, source = deciding_settings(recipe.to_dict()), "the recipe" if given else "the imported code"
    if (given or recipe.has_own_code) and (
        difference := mismatch(source, ours, "the run", deciding_settings(stored))
    ):
        raise SettingError(f"{folder.path}: {difference}")
    return recipe


@contextlib.contextmanager
def _old_run(
    path: PathLike, given: RecipeSpec | None, changes: Mapping[str, Any], executor: Executor
) -> Iterator[Loop]:
    with warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", ".*which is what counts"
        )  # here that is an error, which comes below
        folder = Folder(load_run(path).path)
    with sole_writer(folder.path):
        about = RUN.read_json(folder.about)
        recipe = _recipe_to_resume(folder, about["recipe"], given).replace(changes)
        if about.get("versions") != versions():
            print(f"{folder.path} began on other versions: it may not repeat bit for bit.", file=sys.stderr)
        inputs = Inputs.read(recipe, folder.inputs, about.get("started_from"))
        check_memory(recipe)
        writer = RunWriter(folder, recipe.to_dict(), inputs.files())
        yield Loop(recipe, inputs, _breeder(recipe, inputs, executor), writer)


def _compiling_search(executor: Executor) -> contextlib.AbstractContextManager[None]:
    """The search takes as long to compile as all else, and every yardstick match needs it."""
    has_spare_core = executor.client is None and thread_count(executor.threads) > 1
    return compiling_ahead(choose_exactly, exact_node) if has_spare_core else contextlib.nullcontext()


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
    callbacks, changes = UsersCallbacks(callback), changes_to_length(generations, games, cpu_seconds)
    if resume is None:
        recipe = Recipe.load("quick" if recipe is None else recipe).replace(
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
        with opened as loop:
            run = load_run(loop.writer.folder.path)
            if on_start:
                on_start(run)
            try:
                loop.run(callbacks, progress)
            except (KeyboardInterrupt, ClusterError) as stop:
                again = "recipe, " if loop.recipe.has_own_code else ""
                stop.add_note(f"Go on with: snowball.evolve({again}resume={str(run.path)!r})")
                raise
            # Imported here, so that a run begins without waiting for matplotlib.
            from snowball.plots.curves import save_learning_curve

            save_learning_curve(run, loop.writer.folder.curve)
    return run
