"""One generation at a time: ask, play, rate, tell. It knows nothing of files or screens."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import astuple

import numpy as np

from snowball.engine.arena.batches import Played, schedule
from snowball.engine.arena.openings import random_openings
from snowball.engine.cluster.executor import Executor
from snowball.engine.search.noise import MirroredPairs
from snowball.errors import FileError
from snowball.evolution.driver import Driver, State, digest, seeded_globals
from snowball.evolution.games import Games
from snowball.evolution.generation import Generation
from snowball.evolution.recipe import Recipe
from snowball.evolution.self_play import played_openings
from snowball.evolution.strategies.base import Candidates, Context, Strategy, first_objective
from snowball.players.genomes import SearchGenome, individual, individuals, settings_of
from snowball.players.player import Player, group_of
from snowball.players.runs.population import Population

_STRATEGY, _PAST = "strategy/", "fitness/past"


def _diversity(candidates: Candidates) -> float:
    """How far individuals lie from their mean: the root mean square over all weights."""
    if isinstance(candidates, MirroredPairs):
        return float(np.sqrt(np.mean(candidates.sigma**2)))
    return float(np.sqrt(candidates.var(axis=0).mean()))


def _with_prefixes(state: State) -> State:
    """A checkpoint of format 1 has the strategy's arrays and the hall of fame side by side."""
    if any("/" in key for key in state):
        return state
    return state | {_PAST if key == "hall" else _STRATEGY + key: array for key, array in state.items()}


class Breeder:
    def __init__(
        self, recipe: Recipe, start_from: Population | None, opponents: Sequence[Player], executor: Executor
    ) -> None:
        self.recipe, self.start_from, self.opponents, self.executor = recipe, start_from, opponents, executor
        # Only the start knows whose search settings are evolved.
        self.genome = recipe.evaluator
        if start_from and isinstance(start_from.evaluator, SearchGenome):
            self.genome = start_from.evaluator
        self.driver = self._new_driver()
        nobody = np.zeros((0, recipe.evaluator.size), np.float32)
        self.past = recipe.fitness.remember(nobody, self.driver.best, 0)

    def _new_driver(self) -> Driver:
        recipe = self.recipe
        context = Context(self.genome, recipe.seed, self.start_from, self.executor.threads)
        context.executor = self.executor
        return Driver(recipe.strategy.fresh(), str(recipe.strategy.kind), context)

    @property
    def best(self) -> Player:
        return individual(self.genome, self.driver.best).with_budget(*astuple(self.recipe.measure.budget))

    def snapshot(self) -> Callable[[], State]:
        """All that the next generation needs. Each part's state lies under its own prefix."""
        shared, strategy = {"best": self.driver.best, _PAST: self.past}, self.driver.snapshot()
        return lambda: shared | {_STRATEGY + key: array for key, array in strategy().items()}

    def restore(self, state: State, generation: int) -> None:
        state, fresh = _with_prefixes(state), self.snapshot()()
        if isinstance(self.recipe.strategy, Strategy) and self.driver.saved:
            for key in fresh.keys() & state.keys() - {_PAST}:
                if (state[key].dtype, state[key].shape) != (fresh[key].dtype, fresh[key].shape):
                    raise FileError(f"the checkpoint's {key} does not fit the recipe in run.json")
        own = {
            key.removeprefix(_STRATEGY): array for key, array in state.items() if key.startswith(_STRATEGY)
        }
        self.driver.restore(own, generation)
        self.driver.best, self.past = state["best"], state.get(_PAST, self.past)

    def warm_up(self, yardstick: Player) -> None:
        """Compile or load every kernel that the run needs."""
        groups = [group_of(player.with_depth(1)) for player in (self.best, yardstick)]
        opening = random_openings(self.recipe.game, 1, 0, np.random.default_rng(0))
        self.executor.play(groups, schedule(0, 1, opening, 0), max_plies=1)

    def _ask(self, generation: int) -> Candidates:
        """Early on, try whether a user's strategy would go on from a checkpoint as it goes on now."""
        if generation != 2 or isinstance(self.recipe.strategy, Strategy):
            return self.driver.ask(generation)
        state, candidates = self.driver.snapshot()(), self.driver.ask(generation)
        try:
            resumed = self._new_driver()
            resumed.restore(state, 1)
            repeats = digest(resumed.ask(generation)) == digest(candidates)
        except (FileError, AttributeError):
            repeats = False
        if not repeats:
            cause = "`saved` leaves some of it out, or " if self.driver.saved else ""
            warnings.warn(
                f"the state of {self.driver.name} cannot be saved, so a resumed run would differ: "
                f"{cause}it draws random numbers that the seed does not decide",
                stacklevel=1,
            )
        return candidates

    def _openings(self, count: int, random: np.random.Generator) -> tuple[np.ndarray, list[Played]]:
        """Where the games start, and any games that it took to get there."""
        search = self.recipe.search
        if not isinstance(search.random_plies, int):
            return random_openings(self.recipe.game, count, search.opening_plies, random), []
        best = individuals(self.genome, self.driver.best[None], search.budget)
        openings, played = played_openings(
            self.executor, best, count, search.opening_plies, search.random_plies, random
        )
        return openings, [played]

    def _play(self, candidates: Candidates) -> list[Played]:
        """The generation's games, and then any that made their openings."""
        recipe, random = self.recipe, self.driver.context.stream("games")
        scheme, search = recipe.fitness, recipe.search
        scheme.check(len(candidates))
        outsiders = [group_of(opponent) for opponent in self.opponents]
        if len(self.past):
            outsiders.append(individuals(self.genome, self.past, search.budget))
        pairings = scheme.pairings(len(candidates), sum(map(len, outsiders)), random)
        openings, preparation = self._openings(pairings.opening_count, random)
        played = self.executor.play(
            [individuals(self.genome, candidates, search.budget), *outsiders],
            pairings.fixtures_from(openings, random, scheme.both_colours),
            max_plies=search.max_plies,
            keep=recipe.strategy.learns,
            random_moves=search.random_moves,
        )
        return [played, *preparation]

    def step(self, generation: int) -> Generation:
        recipe, driver = self.recipe, self.driver
        candidates = self._ask(generation)
        lineage, sigmas = driver.notes()
        batches = self._play(candidates)
        played = driver.context.played = batches[0]
        games = Games(recipe.game, played, len(candidates))
        with seeded_globals(driver.context, "fitness") if recipe.fitness.function else nullcontext():
            fitness = recipe.fitness.rate(games)
        figures, points, best = driver.tell(fitness), first_objective(fitness), driver.best
        self.past = recipe.fitness.remember(self.past, best, generation)
        row = {
            "diversity": _diversity(candidates),
            **figures,
            **(settings_of(best) if isinstance(self.genome, SearchGenome) else {}),
            "generation": generation,
            "games": sum(len(each.games) for each in batches),
            "moves": sum(int(each.games["plies"].sum()) for each in batches),
            "fitness_mean": points.mean(),
            "fitness_std": points.std(),
            "fitness_min": points.min(),
            "fitness_max": points.max(),
            "kernel_seconds": sum(each.kernel_seconds for each in batches),
        }

        def population() -> Population:
            objectives = fitness if fitness.ndim == 2 else None
            parents = None if lineage is None else np.asarray(lineage, np.int64)
            weights = np.asarray(candidates)
            return Population(self.genome, weights, points, best, sigmas, generation, parents, objectives)

        return Generation(generation, row, self.best, games, driver.strategy, population)
