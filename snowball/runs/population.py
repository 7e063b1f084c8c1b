"""A whole generation in one file."""

from dataclasses import dataclass

import numpy as np

from snowball.errors import FileError, whole_number
from snowball.evaluator import Evaluator
from snowball.files.formats import POPULATION, PathLike
from snowball.player import Player, architecture, stored_weights


@dataclass(frozen=True, eq=False, repr=False)
class Population:
    """A row of `weights` and a `fitness` for each individual. Fitness compares only within a generation."""

    evaluator: Evaluator
    weights: np.ndarray
    fitness: np.ndarray

    def __len__(self) -> int:
        return len(self.weights)

    def player(self, index: int, depth: int | None = None) -> Player:
        weights = self.weights[whole_number("index", index, 0, len(self) - 1)]
        return Player(self.evaluator, weights, name=f"individual {index}").with_depth(depth)

    def save(self, path: PathLike) -> None:
        arrays = {"weights": self.weights, "fitness": self.fitness}
        POPULATION.write_arrays(path, architecture(self.evaluator), arrays)

    def __repr__(self) -> str:
        return f"<Population of {len(self)}: {self.evaluator.game.name}, {self.evaluator}>"


def read_population(path: PathLike) -> Population:
    about, arrays = POPULATION.read_arrays(path)
    evaluator, weights = stored_weights(path, about, arrays, dimensions=2)
    fitness = arrays.get("fitness", np.zeros(0))
    if not len(weights) or fitness.shape != (len(weights),) or fitness.dtype.kind != "f":
        raise FileError(f"{path} is damaged: it needs one fitness for each individual")
    return Population(evaluator, weights, fitness)
