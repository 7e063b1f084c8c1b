"""A whole run: begin or resume it, breed each generation, measure, and write the folder."""

import contextlib
import os
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from snowball.contests.matches import match
from snowball.engine.cluster.venue import Scheduler, Venue, open_venue
from snowball.errors import ClusterError, FileError, SettingError
from snowball.evolution.breeder import Breeder, Generation
from snowball.evolution.inputs import Inputs
from snowball.evolution.preflight import check_memory, check_unrecorded, checked_inputs
from snowball.evolution.recipe import Recipe
from snowball.evolution.strategies.base import State
from snowball.players.player import Player
from snowball.players.runs.checkpoints import Checkpoint
from snowball.players.runs.folder import Folder
from snowball.players.runs.population import Population
from snowball.players.runs.reader import Run, load_run
from snowball.players.runs.writer import RunWriter, begin_run, fresh_folder, refuse_if_used, versions
from snowball.players.specs import PlayerSpec
from snowball.support.files.formats import RUN, PathLike
from snowball.support.files.locks import sole_writer
from snowball.support.files.text import user_path
from snowball.support.progress import Progress, check_flag

_CHECKPOINT_SECONDS = 1.0


def _shapes(state: State) -> dict[str, object]:
    """The hall of fame grows, so its number of rows does not count."""
    return {key: (a.dtype, a.shape[1:] if key == "hall" else a.shape) for key, a in state.items()}


class _Evolution:
    """Takes a run folder from its checkpoint to its last generation."""

    def __init__(self, recipe: Recipe, inputs: Inputs, writer: RunWriter, venue: Venue) -> None:
        self.recipe, self.inputs, self.writer, self.venue = recipe, inputs, writer, venue
        self.breeder = Breeder(recipe, list(inputs.opponents.values()), venue)

    def _restore(self) -> Checkpoint:
        writer, total = self.writer, self.recipe.generations
        first = self.breeder.start(self.inputs.start)
        done, state = writer.checkpoint or (0, first)
        if _shapes(state) != _shapes(first):
            raise FileError(f"{writer.folder.checkpoint} does not fit the recipe in run.json")
        if (reached := max(done, writer.logged)) > total:
            raise SettingError(
                f"{writer.folder.path} already has {reached} generations: generations is the total, "
                f"so it cannot be {total}"
            )
        if done and not writer.folder.record.exists():
            check_unrecorded(self.recipe, self.inputs, writer, self.recipe.strategy.step_size(state))
        writer.rewind(done)
        if done == 0:
            self._keep_best(state, 0)
            writer.write_checkpoint(Checkpoint(0, state))
        if writer.start_row is None:
            start = Player(self.recipe.evaluator, first["best"], self.recipe.measure.depth)
            writer.write_row({"generation": 0} | self._measure(start, 0))
        return Checkpoint(done, state)

    def _keep_best(self, state: State, generation: int) -> Player:
        best = Player(self.recipe.evaluator, state["best"], self.recipe.measure.depth)
        self.writer.write_best(generation, best)
        return best

    def _close_early(self, state: State) -> None:
        """A run that was stopped, and now ends where it stands, still owes its last match."""
        total = self.recipe.generations
        row = next(
            (row for row in self.writer.rows[-1:] if row["generation"] == total), {"generation": total}
        )
        if row.get("score_games") != self.recipe.measure.final_games:
            measured = self._measure(self._keep_best(state, total), total)
            self.writer.write_row(row | measured | {"kernel_seconds": row.get("kernel_seconds")})

    def _measure(self, best: Player, generation: int) -> dict[str, float]:
        measure, last = self.recipe.measure, generation == self.recipe.generations
        if not (last or generation <= 1 or generation % measure.every == 0):
            return {}
        # The last match has `snowball match`'s own seed, so that command repeats it.
        games, seed = (measure.final_games, 0) if last else (measure.games, generation)
        threads, client = self.venue.threads, self.venue.client
        result = match(best, self.inputs.yardstick, games=games, seed=seed, threads=threads, scheduler=client)
        low, high = result.interval
        figures = {"score": result.score, "score_low": low, "score_high": high, "score_games": result.games}
        return figures | {"kernel_seconds": result.kernel_seconds}

    def _record(self, bred: Generation, generation: int, began: float) -> dict[str, float]:
        recipe = self.recipe
        measured = self._measure(self._keep_best(bred.state, generation), generation)
        row = bred.row | measured
        row["kernel_seconds"] = bred.row["kernel_seconds"] + measured.get("kernel_seconds", 0)
        every = recipe.population_every
        if every and (generation % every == 0 or generation == recipe.generations):
            brood, best = bred.population[0].brood, bred.state["best"]
            fitness = np.array([individual.fitness.values[0] for individual in bred.population])
            self.writer.write_population(
                Population(
                    recipe.evaluator, np.asarray(brood.weights), fitness, best, brood.sigmas, generation
                )
            )
        row["seconds"] = time.perf_counter() - began
        self.writer.write_row(row)
        return row

    def run(self, shown: bool) -> None:
        finished = self._restore()
        total = self.recipe.generations
        if finished[0] == total:
            self._close_early(finished[1])
            return
        # Compile first, so that the bar's rate is that of the games.
        self.breeder.warm_up(self.inputs.yardstick)
        speed, score, saved = 0.0, "", finished[0]
        began = saved_at = time.perf_counter()
        try:
            with Progress(total, "gen", finished[0], shown) as progress:
                for generation in range(finished[0] + 1, total + 1):
                    bred = self.breeder.step(finished[1], generation)
                    row = self._record(bred, generation, began)
                    began += row["seconds"]
                    finished = Checkpoint(generation, bred.state)
                    if generation == total or began - saved_at >= _CHECKPOINT_SECONDS:
                        self.writer.write_checkpoint(finished)
                        saved, saved_at = generation, began
                    latest = (row["games"] + row.get("score_games", 0)) / row["seconds"]
                    speed = 0.9 * speed + 0.1 * latest if speed else latest
                    if "score" in row:
                        score = f"{row['score']:.0%} vs {self.inputs.yardstick.name}, "
                    progress.show(generation, f"{score}{speed:,.0f} games/s")
        except (KeyboardInterrupt, ClusterError):
            if finished[0] > saved:
                self.writer.write_checkpoint(finished)
            raise


@contextlib.contextmanager
def _new_run(
    recipe: Recipe, out: PathLike | None, start_from: PlayerSpec | Population | None
) -> Iterator[tuple[Recipe, Inputs, RunWriter]]:
    inputs = checked_inputs(recipe, start_from)
    folder = Folder(fresh_folder(recipe.name) if out is None else user_path(out))
    refuse_if_used(folder)
    with sole_writer(folder.path):
        begin_run(folder, recipe.to_dict(), inputs.files(), inputs.started_from)
        yield recipe, inputs, RunWriter(folder, recipe.to_dict(), inputs.files())


@contextlib.contextmanager
def _old_run(path: PathLike, changes: Mapping[str, Any]) -> Iterator[tuple[Recipe, Inputs, RunWriter]]:
    with warnings.catch_warnings(action="ignore"):  # an edited recipe is an error here, and comes below
        folder = Folder(load_run(path).path)
    with sole_writer(folder.path):
        about = RUN.read_json(folder.about)
        try:
            if "seed" not in about["recipe"]:
                raise SettingError("its recipe has no seed")
            recipe = Recipe(**about["recipe"])
        except SettingError as error:
            raise FileError(f"{folder.about}: {error}") from None
        if about.get("versions") != versions():
            print(f"{folder.path} began on other versions: it may not repeat bit for bit.", file=sys.stderr)
        recipe, inputs = (
            recipe.replace(changes),
            Inputs.read(recipe, folder.inputs, about.get("started_from")),
        )
        check_memory(recipe)
        yield recipe, inputs, RunWriter(folder, recipe.to_dict(), inputs.files())


def evolve(
    recipe: str | os.PathLike[str] | Mapping[str, Any] | Recipe | None = None,
    *,
    out: PathLike | None = None,
    generations: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    scheduler: Scheduler = None,
    start_from: PlayerSpec | Population | None = None,
    resume: PathLike | None = None,
    progress: bool = True,
    on_start: Callable[[Run], None] | None = None,
) -> Run:
    """Run a recipe (`quick` by default) into the folder `out`, or into a new one under `generations/`.

    `start_from` is a saved player or population to begin with. `resume` goes on with an existing run, up
    to `generations` in all. `on_start` is called with the run once its folder exists. `scheduler` is a
    Dask scheduler's address, or a `Client`, whose workers then play the games.
    """
    check_flag(progress)
    asked = {"generations": generations, "seed": seed}
    changes = {key: value for key, value in asked.items() if value is not None}
    if resume is None:
        opened = _new_run(
            Recipe.load("quick" if recipe is None else recipe).replace(changes), out, start_from
        )
    elif any(given is not None for given in (recipe, out, seed, start_from)):
        raise SettingError("a resumed run keeps its recipe, folder, seed and start: give only generations")
    else:
        opened = _old_run(resume, changes)

    # BLAS threads would spin against the kernels, and their number can change CMA-ES's rounding.
    with (
        open_venue(threads, scheduler) as venue,
        opened as (chosen, inputs, writer),
        threadpool_limits(1, "blas"),
    ):
        run = load_run(writer.folder.path)
        if on_start:
            on_start(run)
        try:
            _Evolution(chosen, inputs, writer, venue).run(progress)
        except (KeyboardInterrupt, ClusterError) as stop:
            stop.add_note(f"Go on with: snowball.evolve(resume={str(run.path)!r})")
            raise
        # Imported here, so that a run begins without waiting for matplotlib.
        from snowball.plots.curves import save_learning_curve

        save_learning_curve(run, writer.folder.curve)
    return run
