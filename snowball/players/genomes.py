"""What evolves. A genome makes a player from a vector of weights, or of search settings."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from snowball.engine.evaluators.base import Evaluator, SteppedWeight, checked_weights
from snowball.engine.evaluators.catalogue import make_evaluator
from snowball.engine.game.interface import Game
from snowball.engine.search.budget import Budget
from snowball.engine.search.noise import MirroredPairs
from snowball.engine.search.settings import DEFAULTS, GENES, as_row, checked_settings
from snowball.engine.search.workspace import PlayerGroup
from snowball.errors import SettingError
from snowball.players.player import Player
from snowball.support.files.formats import SEARCH_GENOME
from snowball.support.settings import read_table, split_kind

_, _STEPS, _LOWS, _HIGHS = np.array(list(GENES.values()), float).T
_DECIMALS = 4  # so that a setting reads well, and survives a float32


class Genome(ABC):
    # The evaluator of every player that it makes.
    evaluator: Evaluator
    size: int
    stepped: tuple[SteppedWeight, ...] = ()

    @classmethod
    @abstractmethod
    def of(cls, player: Player) -> tuple[Self, np.ndarray]:
        """The genome of this kind, and the vector, that make this player."""

    @abstractmethod
    def description(self) -> dict[str, Any]:
        """A recipe's `[evaluator]` table."""

    @abstractmethod
    def initial_vector(self, random: np.random.Generator) -> np.ndarray: ...

    @abstractmethod
    def player(self, vector: np.ndarray) -> Player: ...

    @abstractmethod
    def group(self, vectors: np.ndarray | MirroredPairs, budget: Budget) -> PlayerGroup:
        """A player for each row."""

    def figures(self, vector: np.ndarray) -> dict[str, float]:
        """What the log says of a generation's best."""
        return {}

    def checked(self, vectors: ArrayLike, dimensions: int = 1) -> np.ndarray:
        return checked_weights(self, self.size, vectors, dimensions)


class Weights(Genome):
    """An evaluator's weights. Every player has the same `search` settings."""

    def __init__(self, evaluator: Evaluator, search: Mapping[str, float] = DEFAULTS) -> None:
        self.search = checked_settings(search)
        self.evaluator, self.size, self.stepped = evaluator, evaluator.size, evaluator.stepped

    @classmethod
    def of(cls, player: Player) -> tuple[Self, np.ndarray]:
        return cls(player.evaluator, player.search), player.weights

    def description(self) -> dict[str, Any]:
        return self.evaluator.description()

    def initial_vector(self, random: np.random.Generator) -> np.ndarray:
        return self.evaluator.initial_weights(random)

    def player(self, vector: np.ndarray) -> Player:
        return Player(self.evaluator, vector, search=self.search)

    def group(self, vectors: np.ndarray | MirroredPairs, budget: Budget) -> PlayerGroup:
        return PlayerGroup(self.evaluator, vectors, budget, as_row(self.search)[None])

    def __str__(self) -> str:
        return str(self.evaluator)


def _encode(settings: Mapping[str, float]) -> np.ndarray:
    return (as_row(settings) / _STEPS).astype(np.float32)


def _decode(genes: np.ndarray) -> np.ndarray:
    return (genes * _STEPS).round(_DECIMALS).clip(_LOWS, _HIGHS)


class SearchSettings(Genome):
    """The settings of one player's search. Each counts in its own steps, so one mutation size suits all."""

    size = len(GENES)

    def __init__(self, base: Player) -> None:
        if not base.evaluator.searches:
            raise SettingError(f"{base} does not search, so it has no settings to evolve")
        self.base, self.evaluator = base, base.evaluator

    @classmethod
    def of(cls, player: Player) -> tuple[Self, np.ndarray]:
        return cls(player), _encode(player.search)

    def description(self) -> dict[str, Any]:
        return {"kind": SEARCH_GENOME}

    def initial_vector(self, random: np.random.Generator) -> np.ndarray:
        return _encode(DEFAULTS)

    def figures(self, vector: np.ndarray) -> dict[str, float]:
        return dict(zip(GENES, _decode(vector).tolist(), strict=True))

    def player(self, vector: np.ndarray) -> Player:
        return self.base.with_search(self.figures(vector))

    def group(self, vectors: np.ndarray | MirroredPairs, budget: Budget) -> PlayerGroup:
        if not budget.deepens:
            raise SettingError("search settings do nothing at a fixed depth: give nodes")
        return PlayerGroup(self.evaluator, self.base.weights[None], budget, _decode(np.asarray(vectors)))

    def __str__(self) -> str:
        return SEARCH_GENOME


def make_genome(game: Game, description: object) -> Genome:
    """From a recipe's `[evaluator]`. Search settings are the piece counter's until a run gives its start."""
    if not isinstance(description, Evaluator):
        kind, options = split_kind("evaluator", description, "")
        if kind == SEARCH_GENOME:
            read_table(lambda: None, "evaluator", options, kind=kind)  # it takes no options
            return SearchSettings(Player("material", game=game))
    return Weights(make_evaluator(game, description))
