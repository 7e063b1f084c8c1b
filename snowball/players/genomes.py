"""What a row of a population stands for: an evaluator's weights, or one player's search settings."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from snowball.engine.evaluators.base import Evaluator, Layout
from snowball.engine.evaluators.catalogue import make_evaluator
from snowball.engine.game.interface import Game
from snowball.engine.search.budget import Budget
from snowball.engine.search.noise import MirroredPairs
from snowball.engine.search.settings import DEFAULTS, GENES, as_row
from snowball.engine.search.workspace import PlayerGroup
from snowball.errors import SettingError
from snowball.players.player import Player
from snowball.support.files.formats import SEARCH_GENOME
from snowball.support.settings import read_table, split_kind

_, _STEPS, _LOWS, _HIGHS = np.array(list(GENES.values()), float).T
_DECIMALS = 4  # so that a setting reads well, and survives a float32


def encode(settings: Mapping[str, float]) -> np.ndarray:
    return (as_row(settings) / _STEPS).astype(np.float32)


def _decode(genes: np.ndarray) -> np.ndarray:
    return (genes * _STEPS).round(_DECIMALS).clip(_LOWS, _HIGHS)


def settings_of(genes: np.ndarray) -> dict[str, float]:
    return dict(zip(GENES, _decode(genes).tolist(), strict=True))


class SearchGenome(Evaluator):
    """It stands in the evaluator's place in a run, with each setting of the search as a weight.

    A setting counts in its own steps, so one mutation size suits them all. A recipe's has no `player`
    yet: a run has that from where it starts.
    """

    kind = SEARCH_GENOME
    size = len(GENES)

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.player: Player | None = None

    @classmethod
    def of(cls, player: Player) -> SearchGenome:
        if not player.evaluator.searches:
            raise SettingError(f"{player} does not search, so it has no settings to evolve")
        genome = cls(player.game)
        genome.player = player
        return genome

    def initial_weights(self, random: np.random.Generator) -> np.ndarray:
        return encode(DEFAULTS)

    def lay_out(self) -> Layout:
        raise SettingError("search settings cannot play alone: take a player from their run or population")


def make_genome(game: Game, description: object) -> Evaluator:
    """From a recipe's `[evaluator]`."""
    if not isinstance(description, Evaluator):
        kind, options = split_kind("evaluator", description, "")
        if kind == SearchGenome.kind:
            return read_table(SearchGenome, "evaluator", options, game, kind=kind)
    return make_evaluator(game, description)


def individual(genome: Evaluator, row: np.ndarray) -> Player:
    if isinstance(genome, SearchGenome) and genome.player:
        return genome.player.with_search(settings_of(row))
    return Player(genome, row)


def individuals(genome: Evaluator, rows: np.ndarray | MirroredPairs, budget: Budget) -> PlayerGroup:
    if isinstance(genome, SearchGenome) and (player := genome.player):
        if not budget.deepens:
            raise SettingError("search settings do nothing at a fixed depth: give nodes")
        return PlayerGroup(player.evaluator, player.weights[None], budget, _decode(np.asarray(rows)))
    return PlayerGroup(genome, rows, budget)
