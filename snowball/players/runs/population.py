"""A whole generation in one file."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from snowball.engine.evaluators.base import Evaluator
from snowball.engine.evaluators.catalogue import stored_evaluator
from snowball.engine.search.budget import Budget
from snowball.engine.search.settings import DEFAULTS
from snowball.errors import FileError, brief, whole_number
from snowball.players.genomes import Genome, SearchSettings, Weights
from snowball.players.player import Player, architecture, reading
from snowball.players.runs.display import facts_html
from snowball.support.files.formats import POPULATION, SEARCH_GENOME, PathLike

_OPTIONAL = {"parents": "i", "objectives": "f"}


@dataclass(frozen=True, eq=False, repr=False)
class Population:
    """A row of `weights` and a `fitness` for each individual, with `sigmas` if they carry step sizes.

    Fitness compares only within a generation. `best` stands for the generation: it is the fittest
    individual, or the mean of a strategy that moves one.

    `parents` has two rows of the generation before for each individual, with -1 for none. Where there are
    several `objectives`, `fitness` is the first. `budget` is what its run was measured at.
    """

    genome: Genome
    weights: np.ndarray
    fitness: np.ndarray
    best: np.ndarray
    sigmas: np.ndarray | None = None
    generation: int = 0
    parents: np.ndarray | None = None
    objectives: np.ndarray | None = None
    budget: Budget = field(default_factory=Budget)

    @classmethod
    def of(cls, player: Player, kind: type[Genome] = Weights) -> Self:
        """A population of one."""
        genome, vector = kind.of(player)
        return cls(genome, vector[None], np.zeros(1), vector)

    @property
    def evaluator(self) -> Evaluator:
        return self.genome.evaluator

    def __len__(self) -> int:
        return len(self.weights)

    def fittest(self, count: int) -> np.ndarray:
        """The rows of the `count` fittest, repeated if there are fewer."""
        return np.resize(np.argsort(-self.fitness, kind="stable"), count)

    def player(self, index: int, depth: int | None = None) -> Player:
        weights = self.weights[whole_number("index", index, 0, len(self) - 1)]
        player = self.genome.player(weights).measured_at(self.budget)
        return player.with_name(f"individual {index}").with_depth(depth)

    def save(self, path: PathLike) -> None:
        arrays = {name: getattr(self, name) for name in ("weights", "fitness", "best", "sigmas", *_OPTIONAL)}
        about = architecture(self.evaluator) | {"generation": self.generation}
        if isinstance(self.genome, SearchSettings):
            about["genome"], arrays["player"] = SEARCH_GENOME, self.genome.base.weights
        elif isinstance(self.genome, Weights) and self.genome.search != DEFAULTS:
            about["search"] = self.genome.search
        POPULATION.write_arrays(path, about, {name: a for name, a in arrays.items() if a is not None})

    def __repr__(self) -> str:
        return f"<Population of {len(self)}, generation {self.generation}: {self.genome}>"

    def _repr_html_(self) -> str:
        fitness = self.fitness
        facts = {
            "game": self.evaluator.game.name,
            "evaluator": f"{self.genome}, {self.genome.size:,} weights",
            "fitness": f"mean {fitness.mean():.3g}, from {fitness.min():.3g} to {fitness.max():.3g}",
            "fittest": f"individual {self.fittest(1)[0]}",
        }
        if self.sigmas is not None:
            facts["step size"] = f"mean {self.sigmas.mean():.3g}"
        return facts_html(f"Population of {len(self):,}, generation {self.generation:,}", facts)


def read_population(path: PathLike) -> Population:
    about, arrays = POPULATION.read_arrays(path)
    with reading(path):
        evaluator = stored_evaluator(about)
        genome: Genome = Weights(evaluator, about.get("search", DEFAULTS))
        if about.get("genome") == SEARCH_GENOME:
            genome = SearchSettings(Player(evaluator, arrays["player"]))
        weights, best = genome.checked(arrays["weights"], 2), genome.checked(arrays["best"])
        sigmas = genome.checked(arrays["sigmas"], 2) if "sigmas" in arrays else None
    fitness = arrays.get("fitness", np.zeros(0))
    rows = {(len(weights),), fitness.shape, (len(weights if sigmas is None else sigmas),)}
    if not len(weights) or len(rows) > 1 or fitness.dtype.kind != "f":
        raise FileError(f"{path} is damaged: its arrays do not have a row for each individual")
    if not np.isfinite(fitness).all():
        raise FileError(f"{path} is damaged: a fitness is not finite")
    generation = about.get("generation", 0)
    if type(generation) is not int or generation < 0:
        raise FileError(f"{path} is damaged: its generation is {brief(generation)}")
    more: dict[str, Any] = {name: arrays[name] for name in _OPTIONAL if name in arrays}
    for name, array in more.items():
        if array.ndim != 2 or len(array) != len(weights) or array.dtype.kind != _OPTIONAL[name]:
            raise FileError(f"{path} is damaged: its {name} do not have a row for each individual")
    return Population(genome, weights, fitness, best, sigmas, generation, **more)
