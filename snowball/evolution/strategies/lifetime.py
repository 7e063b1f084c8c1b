"""Individuals learn from their own games, and evolution chooses among them and tunes their rates."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from snowball.engine.learning import Learner, Trainer, check_can_learn
from snowball.errors import SettingError
from snowball.evolution.strategies.base import Context, Figures, Strategy, first_objective
from snowball.players.genomes import Genome, Weights
from snowball.support.settings import Chance, Generations, Individuals, between

_FINAL_SHARE = 0.02
# Selection favours the small steps that pay at once, so an unbounded rate can fall until nothing is learnt.
_RATE_RANGE = 4


@dataclass
class Lifetime(Strategy):
    """A (μ/μ, λ) strategy whose mutation is learning: the survivors' weights and rates are averaged, and each
    child goes on from that average with one individual's games and a mutated rate."""

    kind = "lifetime"
    learns = True
    copies = 6
    saved = ("best", "weights", "rates")

    population: Individuals = 4
    survivors: Individuals = 2
    rate: Annotated[float, between(1e-9, 1)] = 0.002
    rate_mutation: Annotated[float, between(0, 2)] = 0.1
    anneal: Generations = 1000
    trace: Chance = 0.4
    discount: Chance = 0.995
    batch: Annotated[int, between(1, 1_000_000)] = 128
    passes: Annotated[int, between(1, 100)] = 4

    def check(self, genome: Genome) -> None:
        super().check(genome)
        if not isinstance(genome, Weights):
            raise SettingError(f"search settings have no gradient, so {self.kind} cannot learn them")
        check_can_learn(genome.evaluator)
        if self.survivors > self.population:
            raise SettingError(f"strategy.survivors cannot be more than the population of {self.population}")

    def start(self, context: Context) -> None:
        super().start(context)
        # One founder for all, as only networks with a common ancestor can be averaged.
        self.weights = np.tile(self.best, (self.population, 1))
        self.rates = np.full(self.population, self.rate)

    def ask(self) -> np.ndarray:
        return self.weights

    def tell(self, fitness: np.ndarray) -> Figures:
        context, points = self.context, first_objective(fitness)
        assert context.played is not None
        # Shuffled, so that a tie favours nobody.
        ranked = sorted(context.stream("ties").permutation(self.population), key=lambda row: -points[row])
        rows, random = sorted(ranked[: self.survivors]), context.stream("mutation")
        parent = self.weights[rows].mean(axis=0)
        rates = np.exp(np.log(self.rates[rows]).mean() + self.rate_mutation * random.normal(size=self.size))
        self.rates = rates.clip(self.rate / _RATE_RANGE, self.rate * _RATE_RANGE)
        share = context.annealed(self.anneal, fall=1 - _FINAL_SHARE)
        peers = range(context.first_player, context.first_player + self.size)
        trainer = Trainer(context.evaluator, self.trace, self.discount, self.batch, self.passes, peers)
        seeds = random.integers(2**63, size=self.size)
        learners = [
            Learner(peers[row], parent, rate, seeds[row]) for row, rate in enumerate(share * self.rates)
        ]
        self.weights = np.array(context.executor.map(trainer, context.played, learners), parent.dtype)
        self.best = self.weights.mean(axis=0)
        return {"step_size": float(share * np.exp(np.log(self.rates).mean()))}
