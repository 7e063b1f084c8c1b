"""Mirrored pairs for n-tuple networks, with small steps for common entries and large ones for rare.

With one step size, a few common entries cause nearly all the difference between a pair's moves, and the games
say almost nothing about the rest. So each entry's step is scaled by how seldom it tells two moves apart, as a
network's inputs are whitened. That takes only counts: no result, value or slope goes into it.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from snowball.engine.arena.openings import random_steps
from snowball.engine.evaluators.base import Evaluator
from snowball.engine.evaluators.ntuple.network import NTuple
from snowball.engine.search.noise import MirroredPairs
from snowball.engine.search.workspace import PlayerGroup
from snowball.errors import SettingError
from snowball.evolution.self_play import play_itself, positions_of
from snowball.evolution.strategies.base import Context
from snowball.evolution.strategies.mirrored import Mirrored
from snowball.support.settings import between

_MOST_GAMES, _MOST_CHOICES = 800, 30_000


def contrasts(network: NTuple, positions: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each weight, the sum over the rows of (times read in `positions` - times read in `others`)²."""
    entries, size = [network.entries(each) for each in (positions, others)], network.size
    rows, lanes = np.nonzero(entries[0] != entries[1])
    keys = np.concatenate([rows * size + each[rows, lanes] for each in entries])
    distinct, inverse = np.unique(keys, return_inverse=True)
    differences = np.bincount(inverse, np.concatenate([network.signs[lanes], -network.signs[lanes]]))
    return np.bincount(distinct % size, differences**2, minlength=size)


@dataclass
class Whitened(Mirrored):
    kind = "whitened"
    saved = ("best", "scales")
    _fall = 0.98

    # Entries rarer than this share of the mean get much the same step: too few games could judge them.
    damping: Annotated[float, between(1e-3, 1000)] = 0.1

    def check(self, evaluator: Evaluator) -> None:
        if not isinstance(evaluator, NTuple):
            raise SettingError(
                f"whitened counts the entries of an n-tuple network: for {evaluator}, use mirrored"
            )

    def start(self, context: Context) -> None:
        super().start(context)
        self.scales = np.ones_like(self.best)

    def _counts(self) -> np.ndarray:
        """How far each entry tells the mean player's moves from random ones, in its games at one ply."""
        network, random = self.context.evaluator, self.context.stream("whitening")
        assert isinstance(network, NTuple)
        starts = np.tile(network.game.board().position, (min(self.pairs, _MOST_GAMES), 1))
        played = play_itself(self.context.executor, PlayerGroup(network, self.best[None], 1), starts, random)
        positions, plies = positions_of(played)
        chosen = random.permutation(np.flatnonzero(plies))[:_MOST_CHOICES]
        others = random_steps(network.game, positions[chosen - 1], random)
        return contrasts(network, positions[chosen], others)

    def ask(self) -> MirroredPairs:
        # The style of play settles, so count again only when the run's length has doubled.
        if self.context.generation.bit_count() == 1 and (counts := self._counts()).any():
            variances = 1 / (counts + self.damping * counts.mean())
            # In all, the steps disturb the values of moves as much as `sigma` for every weight would.
            self.scales = np.sqrt(variances * counts.sum() / np.sum(counts * variances)).astype(np.float32)
        return super().ask()

    def _sigmas(self) -> np.ndarray:
        return self.sigma * self.scales

    def _step(self, leads: np.ndarray) -> np.ndarray:
        return self.scales * super()._step(leads)
