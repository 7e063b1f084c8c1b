"""Evolution strategies that move one mean, by how its mirrored pairs of mutants play."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np

from snowball.engine.arena.openings import random_steps
from snowball.engine.evaluators.ntuple.network import NTuple
from snowball.engine.search.noise import NOISE_SPAN, MirroredPairs
from snowball.engine.search.workspace import PlayerGroup
from snowball.errors import SettingError
from snowball.evolution.self_play import play_itself, positions_of
from snowball.evolution.strategies.base import Context, Figures, Strategy, first_objective
from snowball.players.genomes import Genome, Weights
from snowball.support.limits import MAX_POPULATION
from snowball.support.settings import Chance, Generations, StepSize, between

# Whitening takes its counts from a few choices for each weight.
_CHOICES_A_WEIGHT, _MOST_CHOICES, _CHOICES_A_GAME = 3, 30_000, 30


@dataclass
class Mirrored(Strategy):
    """The mean moves towards the half of each pair that did better."""

    kind = "mirrored"
    usual_fitness = "pairs"
    _fall: ClassVar[float] = 0.9

    pairs: Annotated[int, between(1, MAX_POPULATION // 2)] = 128
    sigma: StepSize = 0.05
    rate: Annotated[float, between(0, 100)] = 0.002
    # The rate falls to a tenth over this many generations, and stays there if the run is extended.
    anneal: Generations = 1000

    @property
    def size(self) -> int:
        return 2 * self.pairs

    def ask(self) -> MirroredPairs:
        offsets = self.context.stream("offsets").integers(NOISE_SPAN, size=self.pairs)
        self.asked = MirroredPairs(self.best, self._sigmas(), self.context.seed, offsets)
        return self.asked

    def _sigmas(self) -> np.ndarray:
        return np.full_like(self.best, self.sigma)

    def _step(self, leads: np.ndarray) -> np.ndarray:
        rate = self.rate * self.context.annealed(self.anneal, self._fall)
        return self.asked.weighted_noise(rate * leads / np.sqrt(np.sum(leads**2)))

    def tell(self, fitness: np.ndarray) -> Figures:
        points = first_objective(fitness)
        leads = points[0::2] - points[1::2]
        if leads.any():
            self.best = self.best + self._step(leads)
        return {"step_size": self.sigma}

    def welcome(self, migrants: np.ndarray) -> None:
        self.best = (self.best + migrants.mean(axis=0)) / 2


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
    """Mirrored pairs for n-tuple networks, with small steps for common entries and large ones for rare.

    With one step size, a few common entries cause nearly all the difference between a pair's moves, and the
    games say almost nothing about the rest. So each entry's step is scaled by how seldom it tells two moves
    apart, as a network's inputs are whitened. That takes only counts: no result, value or slope goes into it.
    """

    kind = "whitened"
    saved = ("best", "scales")
    _fall = 0.98

    # Entries rarer than this share of the mean get much the same step: too few games could judge them.
    damping: Annotated[float, between(1e-3, 1000)] = 0.1

    def check(self, genome: Genome) -> None:
        if not (isinstance(genome, Weights) and isinstance(genome.evaluator, NTuple)):
            raise SettingError(
                f"whitened counts the entries of an n-tuple network: for {genome}, use mirrored"
            )

    def start(self, context: Context) -> None:
        super().start(context)
        self.scales = np.ones_like(self.best)

    def _counts(self) -> np.ndarray:
        """How far each entry tells the mean player's moves from random ones, in its games at one ply."""
        network, random = self.context.evaluator, self.context.stream("whitening")
        assert isinstance(network, NTuple)
        choices = min(_CHOICES_A_WEIGHT * network.size, _MOST_CHOICES)
        starts = np.tile(network.game.start, (min(self.pairs, 1 + choices // _CHOICES_A_GAME), 1))
        played = play_itself(self.context.executor, PlayerGroup(network, self.best[None], 1), starts, random)
        positions, plies = positions_of(played)
        chosen = random.permutation(np.flatnonzero(plies))[:choices]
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


def centred_ranks(fitness: np.ndarray) -> np.ndarray:
    """Utilities that sum to 0, and whose sizes sum to 1. Equals share a rank, as games often tie."""
    ordered = np.sort(fitness)
    ranks = np.searchsorted(ordered, fitness, "left") + np.searchsorted(ordered, fitness, "right")
    centred = ranks - len(fitness)
    return centred / max(np.abs(centred).sum(), 1)


@dataclass
class Snes(Mirrored):
    """The separable natural evolution strategy: a mean, and a step size for each weight."""

    kind = "snes"
    usual_fitness = "random"
    saved = ("best", "sigmas")

    pairs: Annotated[int, between(1, MAX_POPULATION // 2)] = 64
    rate: Annotated[float, between(0, 100)] = 0.5
    sigma_rate: Chance = 0.05

    def start(self, context: Context) -> None:
        super().start(context)
        self.sigmas = np.full_like(self.best, self.sigma)

    def _sigmas(self) -> np.ndarray:
        return self.sigmas

    def tell(self, fitness: np.ndarray) -> Figures:
        utilities = centred_ranks(first_objective(fitness))
        # A pair's difference moves the mean, and its sum the step sizes. Summed in order, and not by BLAS.
        mean_gradient, sigma_gradient = np.zeros_like(self.best), np.zeros_like(self.best)
        for pair, (plus, minus) in enumerate(utilities.astype(np.float32).reshape(-1, 2)):
            noise = self.asked.noise(pair)
            mean_gradient += (plus - minus) * noise
            sigma_gradient += (plus + minus) * noise * noise
        rate = self.rate * self.context.annealed(self.anneal)
        self.best = self.best + np.float32(rate) * self.sigmas * mean_gradient
        self.sigmas = self.sigmas * np.exp(np.float32(self.sigma_rate / 2) * sigma_gradient)
        return {"step_size": float(self.sigmas.mean())}
