"""The evolutionary loop. `step` is one generation, and `run` takes a run's folder to its last."""

import functools
import math
import time
from collections.abc import Callable

import numpy as np

from snowball.engine.arena.batches import schedule
from snowball.engine.arena.openings import random_openings
from snowball.engine.cluster.executor import Executor
from snowball.engine.learning import compile_learning
from snowball.errors import WriteError
from snowball.evolution.callbacks import Callbacks, Generation
from snowball.evolution.deme import Deme
from snowball.evolution.inputs import Inputs
from snowball.evolution.length import cost_of
from snowball.evolution.meetings import Meetings
from snowball.evolution.populations import ring_of
from snowball.evolution.recipe import Recipe
from snowball.evolution.strategies.base import Context, State, part_of, under
from snowball.players.player import Player, group_of
from snowball.players.runs.display import describe_field
from snowball.players.runs.folder import MAIN
from snowball.players.runs.log import Row
from snowball.players.runs.population import Population
from snowball.players.runs.writer import Checkpoint, RunWriter
from snowball.support.digests import generators_restored
from snowball.support.limits import MAX_GENERATIONS
from snowball.support.progress import Progress

_CHECKPOINT_SECONDS = 1.0
# A large state is written less often, so that it takes at most this share of the time.
_CHECKPOINT_SHARE = 0.05


def _prefix(name: str) -> str:
    """Of a population's part of a checkpoint."""
    return "" if name == MAIN else f"populations/{name}/"


class Loop:
    def __init__(self, recipe: Recipe, inputs: Inputs, executor: Executor) -> None:
        self.recipe, self.inputs, self.executor = recipe, inputs, executor
        # Only the start knows whose search settings are evolved.
        self.genome = inputs.start.genome if inputs.start else recipe.genome
        self.demes = {
            name: Deme(design, Context(self.genome, recipe.seed, inputs.start, executor, population=number))
            for number, (name, design) in enumerate(recipe.populations.items())
        }
        self.main = self.demes[MAIN]

    @property
    def best(self) -> Player:
        weights = self.main.context.checked("the best", self.main.strategy.best, 1)
        return self.genome.player(weights).measured_at(self.recipe.measure.budget)

    def step(self, generation: int) -> Generation:
        """Ask, play, tell and migrate. It knows nothing of files or screens."""
        demes, began = self.demes, self.executor.cpu_seconds
        for deme in demes.values():
            deme.ask(generation)

        meetings = Meetings(self.recipe, self.inputs, demes)
        meetings.play()

        for name, deme in demes.items():
            deme.tell(meetings.games_of(name))
        migrants = self._migrants(generation)
        for name, deme in demes.items():
            deme.close(migrants.get(name))
            deme.hall.admit(deme.strategy.best, generation, functools.partial(meetings.trial, name))

        row = self.main.figures()
        for name in list(demes)[1:]:
            row |= {f"{name}.{figure}": value for figure, value in demes[name].figures().items()}
        row |= {
            "generation": generation,
            "games": sum(len(batch.games) for batch in meetings.batches),
            "moves": sum(int(batch.games["plies"].sum()) for batch in meetings.batches),
            "kernel_seconds": sum(batch.kernel_seconds for batch in meetings.batches),
            "cpu_seconds": self.executor.cpu_seconds - began,
        }
        populations = {name: deme.snapshot(self.recipe.measure.budget) for name, deme in demes.items()}
        main = self.main
        return Generation(generation, row, self.best, main.games, main.strategy.optimiser, populations)

    def _migrants(self, generation: int) -> dict[str, np.ndarray]:
        """Those that each island gets from the one before it."""
        islands = self.recipe.islands
        ring = [] if generation % islands.interval else ring_of(self.recipe.populations, islands)
        return {name: self.demes[ring[at - 1]].emigrants(islands.migrants) for at, name in enumerate(ring)}

    def run(
        self,
        writer: RunWriter,
        callbacks: Callbacks,
        shown: bool,
        on_score: Callable[[], None],
        accept_changes: bool,
    ) -> None:
        """Go on from the folder's checkpoint until the run has its length, or a callback stops it.

        With `accept_changes`, the user's code need not come to what it did before.
        """
        recipe, done = self.recipe, self._restore(writer, accept_changes)
        spent = cost_of(writer.rows)
        latest = next((row for row in writer.rows[-1:] if row["generation"] == done), {"generation": done})
        if done and recipe.length.ends_with(latest, spent):
            # A run that was stopped, and now ends where it stands, still owes its last match.
            if latest.get("score_games") != recipe.measure.final_games:
                writer.write_row(self._measured(latest, is_last=True))
            return
        self.warm_up()
        with _Checkpoints(writer) as checkpoints, _Bar(recipe, done, spent, shown) as bar:
            began = time.perf_counter()
            for generation in range(done + 1, recipe.generations + 1):
                event = self.step(generation)
                if generation == 1 and self.inputs.trials:
                    # They were played for this run, so its log and its budget count them.
                    trials = dict(self.inputs.trials["cost"])
                    began -= trials.pop("seconds")
                    event.row |= {name: event.row[name] + cost for name, cost in trials.items()}
                spent = cost_of([spent, event.row])
                event.is_last = recipe.length.ends_with(event.row, spent)
                if event.is_last or generation == 1 or generation % recipe.measure.every == 0:
                    event.row = self._measured(event.row, event.is_last)
                if callbacks(event) and not event.is_last:
                    event.is_last = True
                    event.row = self._measured(event.row, is_last=True) | {"stopped": "by a callback"}

                writer.write_best(generation, event.best)
                if recipe.population_every and (event.is_last or generation % recipe.population_every == 0):
                    for name, population in event.populations.items():
                        writer.write_population(name, population)
                event.row["seconds"] = time.perf_counter() - began
                began += event.row["seconds"]
                if self.main.lineage is not None:
                    event.row["lineage"] = _lineage(event.population)
                writer.write_row(event.row)
                checkpoints.offer(Checkpoint(generation, self._state()))
                bar.add(event.row)
                if "score" in event.row:
                    on_score()
                if generation == 2:
                    self._try_resuming()
                if event.is_last:
                    return

    def _measured(self, row: Row, is_last: bool) -> Row:
        """The row, with the best's score against the yardstick."""
        measure = self.recipe.measure
        # The last match has `snowball match`'s own seed, so that command repeats it.
        games, seed = (measure.final_games, 0) if is_last else (measure.games, row["generation"])
        found = self.inputs.yardstick._replace(measure=measure).score(self.best, games, seed, self.executor)
        score = {"score": found.score, "score_low": found.low, "score_high": found.high, "score_games": games}
        return row | score | {"kernel_seconds": (row.get("kernel_seconds") or 0) + found.kernel_seconds}

    def warm_up(self) -> None:
        """Compile first, so that the bar's rate and the budget are those of the games."""
        groups = [self.genome.group(self.main.strategy.best[None], self.recipe.search.budget)]
        groups += map(group_of, self.inputs.players.values())
        opening = random_openings(self.recipe.game, 1, 0, np.random.default_rng(0))
        self.executor.play(groups, schedule(0, 1, opening, 0), max_plies=1)
        if any(deme.strategy.learns for deme in self.demes.values()):
            compile_learning(self.genome.evaluator)

    def _state(self) -> State:
        parts = (under(_prefix(name), deme.state()) for name, deme in self.demes.items())
        return {name: value for part in parts for name, value in part.items()}

    def _try_resuming(self) -> None:
        for deme in self.demes.values():
            if deme.strategy.is_users:
                with generators_restored(self.recipe.own_code):
                    deme.try_resuming()

    def _restore(self, writer: RunWriter, accept_changes: bool) -> int:
        """Returns the generation that the run goes on from."""
        checkpoint, start = writer.checkpoint, self.best
        done = checkpoint.generation if checkpoint else 0
        first_row = writer.start_row or self._measured({"generation": 0}, is_last=False)
        if checkpoint and done:
            for name, deme in self.demes.items():
                deme.restore(part_of(checkpoint.state, _prefix(name)), done, accept_changes)
            writer.check_best(done, self.best)
        writer.rewind(done, first_row)
        if done == 0:
            writer.write_best(0, start)
            writer.write_checkpoint(Checkpoint(0, self._state()))
        return done


def _lineage(population: Population) -> Row:
    """Everyone's parents, and which row is the best. A mean is no row, so the fittest stands for it."""
    is_best = (population.weights == population.best).all(axis=1)
    best = np.where(is_best | ~is_best.any(), population.fitness, -np.inf).argmax()
    return {"best": best, "parents": population.parents}


class _Checkpoints:
    """Writes one about every second, and the latest when the run ends or is interrupted."""

    def __init__(self, writer: RunWriter) -> None:
        self._writer, self._due = writer, time.perf_counter() + _CHECKPOINT_SECONDS
        self._unwritten: Checkpoint | None = None

    def offer(self, checkpoint: Checkpoint) -> None:
        self._unwritten, began = checkpoint, time.perf_counter()
        if began >= self._due:
            self._writer.write_checkpoint(checkpoint)
            self._unwritten, now = None, time.perf_counter()
            self._due = now + max(_CHECKPOINT_SECONDS, (now - began) / _CHECKPOINT_SHARE)

    def __enter__(self) -> "_Checkpoints":
        return self

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        if self._unwritten and not isinstance(error, WriteError):
            self._writer.write_checkpoint(self._unwritten)


class _Bar(Progress):
    """It counts whatever limits the run: generations, or its budget."""

    def __init__(self, recipe: Recipe, done: int, spent: Row, shown: bool) -> None:
        budget = recipe.budget.bar if recipe.generations == MAX_GENERATIONS else None
        self._column, total, unit = budget or ("", recipe.generations, "gen")
        self._count = spent[self._column] if self._column else done
        self._yardstick, self._speed, self._score = describe_field(recipe.measure.against), 0.0, ""
        super().__init__(math.ceil(total), unit, int(self._count), shown)

    def add(self, row: Row) -> None:
        latest = (row["games"] + row.get("score_games", 0)) / row["seconds"]
        self._speed = 0.9 * self._speed + 0.1 * latest if self._speed else latest
        if "score" in row:
            self._score = f"{row['score']:.0%} vs {self._yardstick}, "
        self._count += row[self._column] if self._column else 1
        self.show(int(self._count), f"{self._score}{self._speed:,.0f} games/s")
