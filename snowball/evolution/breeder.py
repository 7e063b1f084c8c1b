"""One generation at a time. It knows nothing of files or screens."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from snowball.engine.arena.batches import Played, schedule
from snowball.engine.arena.openings import random_openings
from snowball.engine.cluster.venue import Venue
from snowball.engine.search.workspace import Squad
from snowball.errors import SettingError
from snowball.evolution.recipe import Recipe
from snowball.evolution.strategies.base import Context, Individual, State
from snowball.players.player import Player, squad_of
from snowball.players.runs.population import Population
from snowball.support.limits import MAX_WEIGHT_SIZE


@dataclass(frozen=True)
class Generation:
    """`row` is its entry in the log, and `state` is all that the next one needs."""

    population: list[Individual]
    state: State
    row: dict[str, float]


class Breeder:
    def __init__(self, recipe: Recipe, opponents: Sequence[Player], venue: Venue) -> None:
        self.recipe, self.opponents, self.venue = recipe, opponents, venue

    def _context(self, generation: int) -> Context:
        return Context(self.recipe.evaluator, self.recipe.seed, generation, self.venue.threads)

    def start(self, given: Population | None) -> State:
        state = self.recipe.strategy.start(self._context(0), given)
        return state | self.recipe.fitness.remember({}, state["best"], 0)

    def warm_up(self, yardstick: Player) -> None:
        """Compile or load every kernel that the run needs."""
        evaluator = self.recipe.evaluator
        squads = [Squad(evaluator, np.zeros((1, evaluator.size)), 1), squad_of(yardstick.with_depth(1))]
        opening = random_openings(self.recipe.game, 1, 0, self._context(0).random("games"))
        self.venue.play(squads, schedule(0, 1, opening, 0), max_plies=1)

    def _generate(self, context: Context, state: State) -> list[Individual]:
        brood = self.recipe.strategy.generate(context, state)
        return [Individual(brood, row) for row in range(len(brood.weights))]

    def _evaluate(self, context: Context, state: State, population: list[Individual]) -> Played:
        """Give every individual a new fitness. A survivor's old one was against other opponents."""
        recipe, random = self.recipe, context.random("games")
        scheme, search = recipe.fitness, recipe.search
        outsiders = [squad_of(opponent) for opponent in self.opponents]
        if "hall" in state:
            outsiders.append(Squad(recipe.evaluator, state["hall"], search.budget))
        pairings = scheme.pairings(len(population), sum(map(len, outsiders)), random)
        played = self.venue.play(
            [Squad(recipe.evaluator, population[0].brood.weights, search.budget), *outsiders],
            pairings.fixtures(recipe.game, search.opening_plies, random, scheme.both_colours),
            max_plies=search.max_plies,
            record=recipe.strategy.learns,
        )
        for individual, points in zip(
            population, scheme.points(played.games, len(population)).tolist(), strict=True
        ):
            individual.fitness.values = (points,)
        return played

    def step(self, state: State, generation: int) -> Generation:
        context = self._context(generation)
        population = self._generate(context, state)
        played = self._evaluate(context, state, population)
        following = self.recipe.strategy.update(replace(context, played=played), state, population)
        if not np.abs(following["best"]).max() <= MAX_WEIGHT_SIZE:
            raise SettingError(
                f"the weights ran away in generation {generation}: lower the sigma or the rate"
            )
        fitness = np.array([individual.fitness.values[0] for individual in population])
        row = {f"fitness_{name}": getattr(fitness, name)() for name in ("mean", "std", "min", "max")}
        row |= {"generation": generation, "games": len(played.games), "moves": played.games["plies"].sum()}
        row |= {
            "step_size": self.recipe.strategy.step_size(following),
            "kernel_seconds": played.kernel_seconds,
        }
        row["diversity"] = population[0].brood.diversity()
        following = following | self.recipe.fitness.remember(state, following["best"], generation)
        return Generation(population, following, row)
