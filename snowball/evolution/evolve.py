"""`evolve`: beginning a run, or taking one up again."""

from __future__ import annotations

import contextlib
import functools
import shlex
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from threadpoolctl import threadpool_limits

from snowball.engine.cluster.executor import Executor, Scheduler, open_executor
from snowball.engine.compiled.kernel import compiling_ahead
from snowball.engine.compiled.threads import thread_count
from snowball.engine.game.geometry import unused_gain
from snowball.engine.search.exact import choose_exactly, exact_node
from snowball.errors import ClusterError, FileError, SettingError
from snowball.evolution.callbacks import Callback, Callbacks
from snowball.evolution.choosing.race import choose
from snowball.evolution.inputs import Inputs
from snowball.evolution.length import Length, changes_to_length, is_auto, whole_length
from snowball.evolution.loop import Loop
from snowball.evolution.preflight import check_memory, checked_inputs, fitted_to_start
from snowball.evolution.recipe import Recipe, RecipeSpec, length_of
from snowball.evolution.summary import in_words
from snowball.players.runs.display import describe_choices
from snowball.players.runs.folder import Folder, fresh_folder, refuse_if_used
from snowball.players.runs.identity import Identity, flattened
from snowball.players.runs.population import Population
from snowball.players.runs.run import Run, load_run
from snowball.players.runs.writer import RunWriter, begin_run, versions
from snowball.players.specs import PlayerSpec
from snowball.support.digests import generators_restored
from snowball.support.files.formats import PathLike
from snowball.support.files.outputs import sole_writer
from snowball.support.files.text import user_path
from snowball.support.progress import check_flag, in_notebook

if TYPE_CHECKING:
    from snowball.plots.live import LiveCurves


def _seed_and_length(recipe: Recipe) -> dict[str, Any]:
    return {"seed": recipe.seed, **asdict(recipe.length)}


def _chosen(asked: Recipe, recipe: Recipe) -> list[str]:
    """What was open, and any setting that came with those."""
    added = flattened(recipe.to_dict()).keys() - flattened(asked.to_dict()).keys()
    return sorted(asked.open | {key for key in added if key.partition(".")[0] not in asked.open})


def length_in(run: Run, length: Length) -> Length:
    """The seconds that a run was asked for stand for the schedule that they became, until it is extended."""
    stored = run.recipe
    is_schedule = length.budget.cpu_seconds and stored["generations"] == stored["strategy"].get("anneal")
    is_same = is_auto(length.generations) or (is_schedule and asdict(length) == run.about.get("asked"))
    return length_of(stored) if is_same else length


def _recipe_to_resume(run: Run, given: RecipeSpec | None, length: Mapping[str, Any]) -> Recipe:
    """A recipe that is given supplies the user's code. Where its seed or length is what the run's recipe said
    before `evolve`'s arguments replaced it, the run keeps its own."""
    stored = run.recipe
    if given is None:
        try:
            return Recipe(**stored).replace(length)
        except SettingError as error:
            raise FileError(f"{Folder(run.path).about}: {error}") from None
    recipe = Recipe.load(given).as_resuming(stored)
    says, own = _seed_and_length(recipe), {"seed": stored["seed"], **asdict(length_of(stored))}
    if (said := run.about.get("replaced")) is None:
        if length_of(says) != length_of(own) and not length:
            warnings.warn(
                f"{run.path} keeps its {length_of(own)}, and not the recipe's {recipe.length}", stacklevel=1
            )
        said = says | ({"seed": own["seed"]} if "seed" in recipe.stated else {})
    kept = {"name": stored["name"]} if "name" not in recipe.stated else {}
    kept |= {"seed": own["seed"]} if says["seed"] == said["seed"] else {}
    kept |= asdict(length_of(own)) if recipe.length == length_of(said) else {}
    return recipe.replace(kept).replace(length)


def _how_to_go_on(run: Run, has_own_code: bool, generations: int = 0) -> str:
    again, total = "recipe, " * has_own_code, f", generations={generations}" * bool(generations)
    return f"Go on with: snowball.evolve({again}resume={str(run.path)!r}{total})"


@dataclass
class Runner:
    """What the runs of one call share."""

    executor: Executor
    callbacks: Callbacks
    progress: bool
    accept_changes: bool = False
    on_start: Callable[[Run], None] | None = None
    # Gives the groups to draw as a run goes on, if that is not to be drawn alone.
    groups: Callable[[Run], Mapping[str, Sequence[Run]]] = lambda run: {}
    # The runs of a study mostly choose alike, and say so once.
    _told: set[str] = field(default_factory=set)

    @functools.cached_property
    def _curves(self) -> LiveCurves:
        from snowball.plots.live import LiveCurves

        return LiveCurves()

    def draw(self, run: Run, is_last: bool = False) -> None:
        if self.progress and in_notebook():
            self._curves.draw(run, self.groups(run), is_last)

    def begin(
        self,
        given: Recipe,
        changes: Mapping[str, Any],
        out: PathLike | None,
        start_from: PlayerSpec | Population | None = None,
        copies: Mapping[object, Path] | None = None,
    ) -> Run:
        asked = fitted_to_start(given.replace(changes), start_from)
        inputs = checked_inputs(asked, start_from, copies)
        if out is not None:
            refuse_if_used(Folder(user_path(out)))
        if self.progress and "evaluator" in asked.open and (advice := unused_gain(asked.game)):
            print(advice, file=sys.stderr)
        with generators_restored(inputs.own_code(asked)):
            gather = functools.partial(Inputs.gather, start_from=start_from, copies=copies)
            recipe, inputs = choose(asked, inputs.start, gather, self.executor, self.progress)
        check_memory(recipe)
        for note in inputs.book_notes if self.progress else ():
            print(f"Note: {note}.", file=sys.stderr)
        notes = {
            "started_from": inputs.started_from,
            "callbacks": self.callbacks.names,
            "replaced": _seed_and_length(given),
            "asked": asdict(asked.length),
            "chosen": _chosen(asked, recipe),
            "trials": inputs.trials,
        }
        with generators_restored(inputs.own_code(recipe)):
            code, loop = inputs.code_digests(recipe), Loop(recipe, inputs, self.executor)
            folder = Folder(fresh_folder(recipe.name) if out is None else user_path(out))
            refuse_if_used(folder)
            with sole_writer(folder.path):
                begin_run(folder, recipe.to_dict(), inputs.files(), notes)
                choices = describe_choices(load_run(folder.path).chosen)
                if self.progress and asked.open and choices not in self._told:
                    self._told.add(choices)
                    print(choices, file=sys.stderr)
                return self._finish(loop, folder, code)

    def resume(self, path: PathLike, given: RecipeSpec | None, length: Mapping[str, Any]) -> Run:
        run = load_run(path)
        folder = Folder(run.path)
        with sole_writer(folder.path):
            if edit := run.edit:
                raise FileError(edit)
            about, made_by = run.about, run.identity
            recipe = _recipe_to_resume(run, given, whole_length(length))
            recipe = recipe.replace(asdict(length_in(run, recipe.length)))
            source = "the recipe" if given else "the imported code"
            if difference := Identity.of(recipe.to_dict()).difference(made_by, source):
                raise SettingError(f"{run.path}: {difference}")
            inputs = Inputs.read(recipe, folder.inputs, about)
            code = inputs.code_digests(recipe)
            change = Identity.of(recipe.to_dict(), code=code).difference(made_by, source)
            if change and not self.accept_changes:
                raise SettingError(f"{run.path}: {change}")
            if about.get("versions") != versions():
                print(f"{run.path} began on other versions: it may not repeat bit for bit.", file=sys.stderr)
            if about.get("callbacks") and not self.callbacks.names:
                print(f"{run.path} goes on without its callback {about['callbacks'][0]}.", file=sys.stderr)
            check_memory(recipe)
            with generators_restored(inputs.own_code(recipe)):
                loop = Loop(recipe, inputs, self.executor)
                return self._finish(loop, folder, code, length_of(about["recipe"]))

    def _finish(self, loop: Loop, folder: Folder, code: dict[str, str], earlier: Length | None = None) -> Run:
        recipe, run = loop.recipe, load_run(folder.path)
        writer = RunWriter(folder, recipe.to_dict(), loop.inputs.files(), code)
        recipe.length.check_not_passed(folder.path, writer.rows, earlier or recipe.length)
        if self.on_start:
            self.on_start(run)
        try:
            loop.run(writer, self.callbacks, self.progress, lambda: self.draw(run), self.accept_changes)
        except (KeyboardInterrupt, ClusterError) as stop:
            stop.add_note(_how_to_go_on(run, recipe.has_own_code))
            raise
        draw_curve(run)
        if self.progress and in_notebook() and not self.groups(run):
            self.draw(run, is_last=True)
            print(in_words(run, self.executor))
            print(f"Play it from a terminal: snowball play {shlex.quote(str(run.path))}")
            print(_how_to_go_on(run, recipe.has_own_code, 2 * run.generations))
        return run


@contextlib.contextmanager
def open_runner(threads: int | None, scheduler: Scheduler, *shared: Any) -> Iterator[Runner]:
    """`shared` has the runner's fields that follow its executor."""
    # BLAS threads would spin against the kernels, and their number can change CMA-ES's rounding.
    with (
        open_executor(threads, scheduler) as executor,
        threadpool_limits(1, "blas"),
        _compiling_search(executor),
    ):
        yield Runner(executor, *shared)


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
    accept_changes: bool = False,
    progress: bool = True,
    on_start: Callable[[Run], None] | None = None,
) -> Run:
    """Run a recipe (`quick` by default) into the folder `out`, or into a new one under `generations/`.

    `games` and `cpu_seconds` are budgets for the training. `start_from` is a saved player or population to
    begin with. `resume` goes on with an existing run, up to these totals; give its recipe again if that holds
    your own code, and `accept_changes` if you have changed that code. `callback` gets each `Generation`, and
    stops the run by returning True. `on_start` gets the run once its folder exists. `scheduler` is a Dask
    scheduler's address, or a `Client`.
    """
    check_flag(progress)
    callbacks, changes = Callbacks(callback), changes_to_length(generations, games, cpu_seconds)
    if resume is None and accept_changes:
        raise SettingError("a new run has no changes to accept: accept_changes goes with resume")
    if resume is not None and any(given is not None for given in (out, seed, start_from)):
        raise SettingError(
            "a resumed run keeps its recipe, folder, seed and start: give only generations or a budget"
        )
    with open_runner(threads, scheduler, callbacks, progress, accept_changes, on_start) as runner:
        if resume is not None:
            return runner.resume(resume, recipe, changes)
        given = Recipe.load({"base": "quick"} if recipe is None else recipe)
        return runner.begin(given, changes | ({} if seed is None else {"seed": seed}), out, start_from)
