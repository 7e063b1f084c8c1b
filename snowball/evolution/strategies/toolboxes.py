"""Strategies that a DEAP toolbox drives, through its `select`, `mate` and `mutate`."""

import random
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from deap import base, tools

from snowball.engine.evaluators.base import SteppedWeight
from snowball.errors import SettingError
from snowball.evolution.own_code import own_function
from snowball.evolution.strategies.base import NO_PARENT, Context, Figures, State, Strategy, first_objective
from snowball.evolution.strategies.operators import (
    CROWDED_TOURNAMENT,
    Individual,
    Watched,
    individual,
    rated,
    selected,
    vary,
)
from snowball.players.genomes import Genome
from snowball.support.digests import describe
from snowball.support.limits import MAX_POPULATION
from snowball.support.settings import Chance, Individuals, StepSize, between

# With what each is called.
OPERATORS = {"select": ("individuals", "k"), "mate": ("first", "second"), "mutate": ("individual",)}


def no_crossover(first: Individual, second: Individual) -> tuple[Individual, Individual]:
    return first, second


def _generator() -> np.random.Generator:
    """The operators below are NumPy, as DEAP's loop over the weights in Python. Like DEAP's, they follow the
    global `random`, which the run seeds."""
    return np.random.default_rng(random.getrandbits(64))


def uniform_crossover(child: Individual, partner: Individual) -> tuple[Individual, Individual]:
    swapped = _generator().random(len(child), np.float32) < 0.5
    child[swapped], partner[swapped] = partner[swapped], child[swapped]
    return child, partner


def gaussian_mutation(child: Individual, sigma: float, chance: float) -> tuple[Individual]:
    draws = _generator()
    mutates = draws.random(len(child), np.float32) < chance
    child += np.float32(sigma) * draws.standard_normal(len(child), np.float32) * mutates
    return (child,)


def log_normal_mutation(
    child: Individual, max_sigma: float, stepped: Sequence[SteppedWeight] = ()
) -> tuple[Individual]:
    """DEAP's mutESLogNormal is another rule: it adds a noise term that all the weights share."""
    draws, inherited = _generator(), np.array(child)
    for_sigmas, for_weights = draws.standard_normal((2, len(child)), np.float32)
    tau = np.float32((2 * np.sqrt(len(child) - len(stepped))) ** -0.5)
    child.strategy[:] = np.minimum(child.strategy * np.exp(tau * for_sigmas), np.float32(max_sigma))
    child += child.strategy * for_weights
    for gene in stepped:
        moved = inherited[gene.index] + gene.step * draws.integers(-1, 2)
        child[gene.index] = np.clip(moved, gene.low, gene.high)
    return (child,)


def spread_founders(context: Context, count: int, sigma: float) -> np.ndarray:
    """Founders may be copies, or all zeros, and selection needs something to choose between."""
    weights = context.founders(count)
    copies = weights[1 if context.start_from is None else len(context.start_from) :]
    copies += np.float32(sigma) * context.stream("spread").standard_normal(copies.shape, np.float32)
    return weights


@dataclass(kw_only=True)
class ToolboxStrategy(Strategy):
    """Each operator that is given takes the place of the strategy's own."""

    copies = 10

    select: Any = None
    mate: Any = None
    mutate: Any = None

    def __post_init__(self) -> None:
        for name, arguments in OPERATORS.items():
            setattr(self, name, own_function(f"strategy.{name}", getattr(self, name), arguments))

    @abstractmethod
    def register_operators(self, toolbox: base.Toolbox) -> None: ...

    def make_toolbox(self) -> base.Toolbox:
        toolbox = base.Toolbox()
        self.register_operators(toolbox)
        vars(toolbox).update({name: code.thing for name in OPERATORS if (code := getattr(self, name))})
        return toolbox

    def check(self, genome: Genome) -> None:
        super().check(genome)
        if self.size < 4 and self.select and CROWDED_TOURNAMENT in describe(self.select.thing):
            raise SettingError(f"{CROWDED_TOURNAMENT} needs a population of 4 or more, not {self.size}")

    def start(self, context: Context) -> None:
        self.context, self.toolbox = context, self.make_toolbox()
        self._users = {name: Watched(name, code) for name in OPERATORS if (code := getattr(self, name))}
        vars(self.toolbox).update(self._users)

    def state(self) -> State | None:
        return None if any(each.has_memory for each in self._users.values()) else super().state()


class MuPlusLambda(ToolboxStrategy):
    """Parents have children in turn, all of them play, and `select` picks the next parents from them all."""

    saved = ("best", "weights", "sigmas", "rows")

    def adopt(self, weights: np.ndarray, sigma: float) -> None:
        """Begin with these parents. `rows` is where each stood in the generation before."""
        given = self.context.start_from
        self.best, self.weights, self.sigmas = weights[0], weights, np.full_like(weights, sigma)
        self.rows = np.full(len(weights), NO_PARENT)
        if given is not None and given.sigmas is not None:
            self.sigmas = given.sigmas[given.fittest(len(weights))]

    def _clone(self, parent: int) -> Individual:
        return individual(self.weights[parent], self.rows[parent], self.sigmas[parent])

    def breed(self, crossover: float, mutation: float) -> np.ndarray:
        """The parents, and then the children once they are varied."""
        parents = len(self.weights)
        children = [self._clone(number % parents) for number in range(self.size - parents)]
        lineage = [(row, NO_PARENT) for row in self.rows]
        for child in children:
            partner = None
            if self.toolbox.mate is not no_crossover and random.random() < crossover:
                partner = self._clone(random.randrange(parents))
                vary("mate", self.toolbox.mate, child, partner)
            if random.random() < mutation:
                vary("mutate", self.toolbox.mutate, child)
            lineage.append((child.row, NO_PARENT if partner is None else partner.row))
        self.lineage = np.array(lineage)
        self.step_sizes = np.array([*self.sigmas, *(child.strategy for child in children)], np.float32)
        self.candidates = np.array([*self.weights, *children])
        return self.candidates

    def tell(self, fitness: np.ndarray) -> Figures:
        assert self.step_sizes is not None
        population = rated(self.candidates, fitness)
        # DEAP keeps the order of equals, so shuffle: a tie must favour nobody.
        shuffled = [population[row] for row in self.context.stream("ties").permutation(len(population))]
        self.rows = np.array(selected(self.toolbox.select, shuffled, len(self.weights)))
        self.weights, self.sigmas = self.candidates[self.rows], self.step_sizes[self.rows]
        self.best = self.candidates[max(self.rows, key=lambda row: population[row].fitness)]
        self._weakest = np.argsort(first_objective(fitness)[self.rows], kind="stable")
        return {"step_size": float(self.sigmas.mean())}

    def welcome(self, migrants: np.ndarray) -> None:
        """They take the places, and the step sizes, of the least fit parents."""
        places = self._weakest[: len(migrants)]
        self.weights[places], self.rows[places] = migrants[: len(places)], NO_PARENT


@dataclass
class Deap(MuPlusLambda):
    """A user's toolbox. `survivors` of 0 is half the population."""

    kind = "deap"

    population: Annotated[int, between(2, MAX_POPULATION)] = 64
    survivors: Annotated[int, between(0, MAX_POPULATION)] = 0
    crossover: Chance = 0.5
    mutation: Chance = 1.0
    sigma: StepSize = 0.05

    def check(self, genome: Genome) -> None:
        super().check(genome)
        if not (self.select and self.mutate):
            raise SettingError("a toolbox needs select and mutate registered, and may have mate")
        if self.survivors >= self.population:
            raise SettingError(f"strategy.survivors must be less than the population of {self.population}")

    def register_operators(self, toolbox: base.Toolbox) -> None:
        toolbox.mate = no_crossover

    def start(self, context: Context) -> None:
        super().start(context)
        self.adopt(spread_founders(context, self.survivors or self.population // 2, self.sigma), self.sigma)

    def ask(self) -> np.ndarray:
        return self.breed(self.crossover, self.mutation)

    def tell(self, fitness: np.ndarray) -> Figures:
        figures = super().tell(fitness)
        # Most operators have a size of their own, and leave the step sizes as they began.
        return figures if np.ptp(self.sigmas) else None


@dataclass
class SelfAdaptive(MuPlusLambda):
    """As in Blondie24: each weight carries its own step size."""

    kind = "self-adaptive"

    parents: Individuals = 15
    children: Individuals = 15
    sigma: StepSize = 0.05
    max_sigma: StepSize = 0.5

    @property
    def size(self) -> int:
        return self.parents + self.children

    def register_operators(self, toolbox: base.Toolbox) -> None:
        toolbox.register("select", tools.selBest)
        toolbox.mate = no_crossover
        toolbox.register("mutate", log_normal_mutation, max_sigma=self.max_sigma)

    def start(self, context: Context) -> None:
        super().start(context)
        if not self.mutate:
            self.toolbox.register("mutate", self.toolbox.mutate, stepped=context.genome.stepped)
        self.adopt(context.founders(self.parents), self.sigma)

    def ask(self) -> np.ndarray:
        return self.breed(crossover=1, mutation=1)


@dataclass
class Genetic(ToolboxStrategy):
    """A generational genetic algorithm: tournaments, uniform crossover, Gaussian mutation and elites."""

    kind = "genetic"
    saved = ("best", "weights", "lineage")

    population: Annotated[int, between(2, MAX_POPULATION)] = 64
    elites: Annotated[int, between(0, MAX_POPULATION)] = 4
    tournament: Annotated[int, between(1, 100)] = 3
    crossover: Chance = 0.7
    mutation: Chance = 0.2
    sigma: StepSize = 0.05

    def check(self, genome: Genome) -> None:
        super().check(genome)
        if self.elites >= self.population:
            raise SettingError(f"strategy.elites must be less than the population of {self.population}")

    def register_operators(self, toolbox: base.Toolbox) -> None:
        toolbox.register("select", tools.selTournament, tournsize=self.tournament)
        toolbox.register("mate", uniform_crossover)
        toolbox.register("mutate", gaussian_mutation, sigma=self.sigma, chance=self.mutation)

    def start(self, context: Context) -> None:
        super().start(context)
        self.weights = spread_founders(context, self.population, self.sigma)
        self.best, self.lineage = self.weights[0], np.full((self.population, 2), NO_PARENT)

    def ask(self) -> np.ndarray:
        return self.weights

    def _member(self, row: int) -> Individual:
        return individual(self.weights[row], row, np.full_like(self.best, self.sigma))

    def tell(self, fitness: np.ndarray) -> Figures:
        population, count = rated(self.weights, fitness), self.population - self.elites
        ranked = [member.row for member in tools.selBest(population, self.population)]
        mothers, fathers = np.reshape(selected(self.toolbox.select, population, 2 * count), (2, count))
        members = [self.weights[row] for row in ranked[: self.elites]]
        lineage = [(row, NO_PARENT) for row in ranked[: self.elites]]
        for mother, father in zip(mothers, fathers, strict=True):
            child, mates = self._member(mother), random.random() < self.crossover
            if mates:
                vary("mate", self.toolbox.mate, child, self._member(father))
            vary("mutate", self.toolbox.mutate, child)
            members.append(child)
            lineage.append((mother, father if mates else NO_PARENT))
        self.best, self.weights, self.lineage = self.weights[ranked[0]], np.array(members), np.array(lineage)
        return None if self.mutate else {"step_size": self.sigma}

    def welcome(self, migrants: np.ndarray) -> None:
        """They take the places of children, which have no fitness yet."""
        assert self.lineage is not None
        places = np.arange(self.elites, self.population)[: len(migrants)]
        self.weights[places], self.lineage[places] = migrants[: len(places)], NO_PARENT
