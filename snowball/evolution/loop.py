"""The evolutionary loop. `step` is one generation, and `run` takes a run's folder to its last."""

import math
import time
import warnings
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from snowball.contests.matches import match
from snowball.engine.arena.batches import Played, schedule
from snowball.engine.arena.openings import random_openings
from snowball.engine.cluster.executor import Executor
from snowball.engine.learning import compile_learning
from snowball.engine.search.noise import MirroredPairs
from snowball.errors import FileError, WriteError
from snowball.evolution.callbacks import Callbacks, Generation
from snowball.evolution.fitness import Games
from snowball.evolution.inputs import Inputs
from snowball.evolution.length import cost_of
from snowball.evolution.recipe import Recipe
from snowball.evolution.self_play import played_openings
from snowball.evolution.strategies.base import Candidates, Context, State, first_objective
from snowball.evolution.strategies.resuming import Trail
from snowball.players.player import Player, group_of
from snowball.players.runs.log import Row
from snowball.players.runs.population import Population
from snowball.players.runs.writer import Checkpoint, RunWriter
from snowball.support.digests import describe, generators_restored
from snowball.support.limits import MAX_GENERATIONS
from snowball.support.progress import Progress

_CHECKPOINT_SECONDS = 1.0
# A large state is written less often, so that it takes at most this share of the time.
_CHECKPOINT_SHARE = 0.05
_STRATEGY, _PAST, _MEMORY = "strategy/", "fitness/past", "fitness/has_memory"


class Loop:
    def __init__(self, recipe: Recipe, inputs: Inputs, executor: Executor) -> None:
        self.recipe, self.inputs, self.executor = recipe, inputs, executor
        # Only the start knows whose search settings are evolved.
        self.genome = inputs.start.genome if inputs.start else recipe.genome
        self.context = Context(self.genome, recipe.seed, inputs.start, executor)
        self.strategy = recipe.strategy.started(self.context)
        self.trail = Trail(self.strategy)
        self._fitness_code = self._describe_fitness()
        nobody = np.zeros((0, self.genome.size), np.float32)
        self.past = recipe.fitness.remember(nobody, self.strategy.best, 0)

    @property
    def best(self) -> Player:
        weights = self.context.checked("the best", self.strategy.best, 1)
        return self.genome.player(weights).measured_at(self.recipe.measure.budget)

    def step(self, generation: int) -> Generation:
        """Ask, play, rate and tell. It knows nothing of files or screens."""
        context, strategy, scheme = self.context, self.strategy, self.recipe.fitness
        began, before = self.executor.cpu_seconds, strategy.best
        context.go_to(generation)

        with context.seeded("ask"):
            candidates = strategy.ask()
        if isinstance(candidates, np.ndarray):
            candidates = context.checked("the population", candidates, 2)
        lineage, sigmas = strategy.lineage, strategy.step_sizes

        batches = self._play(candidates)
        context.played = batches[0]
        games = Games(self.recipe.game, batches[0], len(candidates))
        with context.seeded("fitness"):
            fitness = scheme.rate(games)

        with context.seeded("tell"):
            figures = strategy.tell(fitness)
        best = strategy.best
        self.past = scheme.remember(self.past, best, generation)
        self.trail.add(candidates, fitness)

        def population() -> Population:
            objectives = fitness if fitness.ndim == 2 else None
            parents = None if lineage is None else np.asarray(lineage, np.int64)
            weights, points = np.asarray(candidates), first_objective(fitness)
            budget = self.recipe.measure.budget
            return Population(
                self.genome, weights, points, best, sigmas, generation, parents, objectives, budget
            )

        row = {"diversity": _diversity(candidates), **(figures or {}), **self.genome.figures(best)}
        if row["diversity"] is not None:  # as it is where distances between weights mean nothing
            row.setdefault("step_taken", np.sqrt(np.mean(np.square(best - before, dtype=float))))
        row |= {
            "generation": generation,
            **_totals(batches, fitness),
            "cpu_seconds": self.executor.cpu_seconds - began,
        }
        return Generation(generation, row, self.best, games, strategy.optimiser, population)

    def _play(self, candidates: Candidates) -> list[Played]:
        """The generation's games, and then any that made their openings."""
        scheme, search, random = self.recipe.fitness, self.recipe.search, self.context.stream("games")
        scheme.check(len(candidates))
        outsiders = [group_of(opponent) for opponent in self.inputs.opponents.values()]
        if len(self.past):
            outsiders.append(self.genome.group(self.past, search.budget))
        pairings = scheme.pairings(len(candidates), sum(map(len, outsiders)), random)
        openings, preparation = self._openings(pairings.opening_count, random)
        played = self.executor.play(
            [self.genome.group(candidates, search.budget), *outsiders],
            pairings.fixtures_from(openings, random, scheme.both_colours),
            max_plies=search.max_plies,
            keep=self.strategy.learns,
            random_moves=search.random_moves,
            quiet_plies=search.quiet_plies,
        )
        return [played, *preparation]

    def _openings(self, count: int, random: np.random.Generator) -> tuple[np.ndarray, list[Played]]:
        """Where the games start, and any games that it took to get there."""
        search = self.recipe.search
        if not isinstance(search.random_plies, int):
            return random_openings(self.recipe.game, count, search.opening_plies, random), []
        best = self.genome.group(self.strategy.best[None], search.budget)
        openings, played = played_openings(
            self.executor, best, count, search.opening_plies, search.random_plies, random
        )
        return openings, [played]

    def run(self, writer: RunWriter, callbacks: Callbacks, shown: bool, accept_changes: bool = False) -> None:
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
        with (
            _Checkpoints(writer) as checkpoints,
            _Bar(recipe, self.inputs.yardstick.name, done, spent, shown) as bar,
        ):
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
                    writer.write_population(event.population)
                event.row["seconds"] = time.perf_counter() - began
                began += event.row["seconds"]
                if self.strategy.lineage is not None:
                    event.row["lineage"] = _lineage(event.population)
                writer.write_row(event.row)
                checkpoints.offer(Checkpoint(generation, self._state()))
                bar.add(event.row)
                if generation == 2 and self.strategy.is_users:
                    self._try_resuming()
                if event.is_last:
                    return

    def _measured(self, row: Row, is_last: bool) -> Row:
        """The row, with the best's score against the yardstick."""
        measure = self.recipe.measure
        # The last match has `snowball match`'s own seed, so that command repeats it.
        games, seed = (measure.final_games, 0) if is_last else (measure.games, row["generation"])
        result = match(
            self.best,
            self.inputs.yardstick,
            games=games,
            seed=seed,
            opening_plies=measure.opening_plies,
            random_moves=measure.random_moves,
            threads=self.executor.threads,
            scheduler=self.executor.client,
        )
        (low, high), seconds = result.interval, (row.get("kernel_seconds") or 0) + result.kernel_seconds
        score = {"score": result.score, "score_low": low, "score_high": high, "score_games": result.games}
        return row | score | {"kernel_seconds": seconds}

    def warm_up(self) -> None:
        """Compile first, so that the bar's rate and the budget are those of the games."""
        groups = [
            self.genome.group(self.strategy.best[None], self.recipe.search.budget),
            group_of(self.inputs.yardstick),
        ]
        opening = random_openings(self.recipe.game, 1, 0, np.random.default_rng(0))
        self.executor.play(groups, schedule(0, 1, opening, 0), max_plies=1)
        if self.strategy.learns:
            compile_learning(self.genome.evaluator)

    def _state(self) -> State:
        """Each part's state lies under its own prefix."""
        strategy = {_STRATEGY + name: value for name, value in self.trail.arrays().items()}
        has_memory = self._describe_fitness() != self._fitness_code
        return {"best": self.strategy.best, _PAST: self.past, _MEMORY: has_memory, **strategy}

    def _describe_fitness(self) -> str:
        function = self.recipe.fitness.function
        return describe(function.thing) if function else ""

    def _take_state(self, state: Mapping[str, np.ndarray], generation: int, accept_changes: bool) -> None:
        best, past = (state.get(name, np.zeros(())) for name in ("best", _PAST))
        if best.shape != (self.genome.size,) or past.shape[1:] != best.shape:
            raise FileError("the checkpoint's weights do not fit the recipe in run.json")
        if state.get(_MEMORY) and not accept_changes:
            raise FileError(
                f"{self.recipe.fitness.function} changes a value that it reads, such as a generator, and "
                "that cannot be restored: --accept-changes goes on anyway, on another course"
            )
        own = {name.removeprefix(_STRATEGY): state[name] for name in state if name.startswith(_STRATEGY)}
        self.trail.resume(own, best, generation, accept_changes)
        self.past = past

    def _try_resuming(self) -> None:
        """On a copy, and early, so that the user hears of a fault while there is nothing to lose."""
        arrays = {name: np.asarray(value) for name, value in self.trail.arrays().items()}
        try:
            with generators_restored(self.recipe.own_code):
                copy = self.recipe.strategy.started(replace(self.context, generation=0))
                Trail(copy).resume(arrays, self.strategy.best, self.context.generation)
        except (FileError, AttributeError) as error:
            reason = str(error).rpartition("; ")[0] or f"`saved` leaves something out: {error}"
            warnings.warn(f"this run could not be resumed: {reason}", stacklevel=1)

    def _restore(self, writer: RunWriter, accept_changes: bool) -> int:
        """Returns the generation that the run goes on from."""
        checkpoint, start = writer.checkpoint, self.best
        done = checkpoint.generation if checkpoint else 0
        first_row = writer.start_row or self._measured({"generation": 0}, is_last=False)
        if checkpoint and done:
            self._take_state(checkpoint.state, done, accept_changes)
            writer.check_best(done, self.best)
        writer.rewind(done, first_row)
        if done == 0:
            writer.write_best(0, start)
            writer.write_checkpoint(Checkpoint(0, self._state()))
        return done


def _diversity(candidates: Candidates) -> float:
    """How far individuals lie from their mean: the root mean square over all weights."""
    if isinstance(candidates, MirroredPairs):
        return float(np.sqrt(np.mean(candidates.sigma**2)))
    return float(np.sqrt(candidates.var(axis=0).mean()))


def _lineage(population: Population) -> Row:
    """Everyone's parents, and which row is the best. A mean is no row, so the fittest stands for it."""
    is_best = (population.weights == population.best).all(axis=1)
    best = np.where(is_best | ~is_best.any(), population.fitness, -np.inf).argmax()
    return {"best": best, "parents": population.parents}


def _totals(batches: list[Played], fitness: np.ndarray) -> Row:
    points = first_objective(fitness)
    return {
        "games": sum(len(each.games) for each in batches),
        "moves": sum(int(each.games["plies"].sum()) for each in batches),
        "fitness_mean": points.mean(),
        "fitness_std": points.std(),
        "fitness_min": points.min(),
        "fitness_max": points.max(),
        "kernel_seconds": sum(each.kernel_seconds for each in batches),
    }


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

    def __init__(self, recipe: Recipe, yardstick: str, done: int, spent: Row, shown: bool) -> None:
        budget = recipe.budget.bar if recipe.generations == MAX_GENERATIONS else None
        column, total, unit = budget or ("", recipe.generations, "gen")
        self._column: str = column
        self._count = spent[self._column] if self._column else done
        self._yardstick, self._speed, self._score = yardstick, 0.0, ""
        super().__init__(math.ceil(total), unit, int(self._count), shown)

    def add(self, row: Row) -> None:
        latest = (row["games"] + row.get("score_games", 0)) / row["seconds"]
        self._speed = 0.9 * self._speed + 0.1 * latest if self._speed else latest
        if "score" in row:
            self._score = f"{row['score']:.0%} vs {self._yardstick}, "
        self._count += row[self._column] if self._column else 1
        self.show(int(self._count), f"{self._score}{self._speed:,.0f} games/s")
