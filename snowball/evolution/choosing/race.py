"""Selection among ways to train: each trains a little, they meet, and the better half goes on.

This is successive halving (Jamieson and Talwalkar, 2016). The run goes on from the winner's weights.
"""

import itertools
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from snowball.engine.arena.pairings import Pairings, total_points
from snowball.engine.cluster.executor import Executor
from snowball.engine.search.budget import Budget
from snowball.evolution.choosing.rules import (
    allowance,
    expected_games,
    games_a_generation,
    measured,
    scheduled,
    ways_to_train,
    work_of_training,
)
from snowball.evolution.inputs import Inputs
from snowball.evolution.loop import Loop
from snowball.evolution.recipe import Recipe
from snowball.players.runs.population import Population
from snowball.support.progress import Progress
from snowball.support.streams import stream

# Each heat takes this share of the run's length. Their matches take a little more.
_HEAT_SHARE, _MATCH_SHARE = 0.09, 0.01
_FEWEST_MEETINGS, _MOST_MEETINGS = 10, 300
# With fewer games than this for each entrant, luck would decide. Learning gets more from a game.
_FEWEST_GAMES = {False: 2000, True: 150}
# Ways with different searches are judged by the one that repeats and costs least.
_JUDGED_AT = Budget(2)


@dataclass
class _Entrant:
    recipe: Recipe
    inputs: Inputs
    # What a game costs, in the unit of the run's length.
    pace: float


class Choice(NamedTuple):
    recipe: Recipe
    inputs: Inputs


@dataclass
class _Race:
    executor: Executor
    unit: str
    random: np.random.Generator
    spent: dict[str, float] = field(default_factory=lambda: {"games": 0, "cpu_seconds": 0, "work": 0})
    heats: list[list[dict[str, Any]]] = field(default_factory=list)

    def enter(self, recipe: Recipe, inputs: Inputs) -> _Entrant:
        paces = {"games": 1, "work": work_of_training(recipe)}
        return _Entrant(recipe, inputs, paces.get(self.unit) or allowance(recipe)[1] / expected_games(recipe))

    def train(self, entrant: _Entrant, amount: float) -> None:
        """Through a whole schedule, so that no entrant is judged while its steps are still large."""
        games = amount / entrant.pace
        trial = entrant.recipe.replace(
            seed=int(self.random.integers(2**63)), budget={"games": math.ceil(games)}
        )
        trial = scheduled(trial, games)
        loop = Loop(trial, entrant.inputs, self.executor)
        loop.warm_up()
        generations = range(1, max(int(games / games_a_generation(trial)), 1) + 1)
        rows = [loop.step(generation).row for generation in generations]
        played = sum(row["games"] for row in rows)
        self.spent["games"] += played
        self.spent["work"] += played * entrant.pace
        self.spent["cpu_seconds"] += sum(row["cpu_seconds"] for row in rows)
        if self.unit == "cpu_seconds":
            # Games grow longer as their players learn, so the latest say most.
            entrant.pace = float(
                np.median([row["cpu_seconds"] / row["games"] for row in rows[len(rows) // 2 :]])
            )
        start = Population(loop.genome, loop.strategy.best[None], np.zeros(1), loop.strategy.best)
        entrant.inputs = replace(
            entrant.inputs, start=start, started_from=entrant.inputs.started_from or "its trials"
        )

    def ranked(self, entrants: list[_Entrant], amount: float) -> list[_Entrant]:
        recipe, size = entrants[0].recipe, len(entrants)
        pace = max(each.pace for each in entrants)
        rounds = int(np.clip(amount / pace / (size * (size - 1)), _FEWEST_MEETINGS, _MOST_MEETINGS))
        starts = [each.inputs.start for each in entrants if each.inputs.start]
        groups = [each.genome.group(each.best[None], _JUDGED_AT) for each in starts]
        fixtures = Pairings.round_robin(size, rounds, self.random).fixtures(
            recipe.game, recipe.search.opening_plies, self.random
        )
        began = time.process_time() + self.executor.worker_seconds
        games = self.executor.play(groups, fixtures, recipe.search.max_plies).games
        self.spent["cpu_seconds"] += time.process_time() + self.executor.worker_seconds - began
        self.spent["games"] += len(games)
        self.spent["work"] += len(games) * pace
        scores = total_points(games, size, (0, 0.5, 1)) / (2 * rounds * (size - 1))
        order = np.argsort(-scores, kind="stable")
        self.heats.append([_account(entrants[at].recipe, scores[at]) for at in order])
        return [entrants[at] for at in order]


def _account(recipe: Recipe, score: float) -> dict[str, Any]:
    return {"evaluator": str(recipe.genome), "search": str(recipe.search.budget), "score": round(score, 3)}


def choose(
    recipe: Recipe,
    start: Population | None,
    gather: Callable[[Recipe], Inputs],
    executor: Executor,
    shown: bool,
) -> Choice:
    """The recipe with nothing left open, and what it starts from. `gather` gives a recipe's inputs."""
    unit, total = allowance(recipe)
    race = _Race(executor, unit, stream(recipe.seed, "race"))
    entrants = [race.enter(way, gather(way)) for way in ways_to_train(recipe, start)]
    if _HEAT_SHARE * total / len(entrants) < _FEWEST_GAMES[recipe.strategy.learns] * entrants[0].pace:
        entrants = entrants[:1]
    if len(entrants) == 1 and unit == "cpu_seconds" and "strategy.anneal" in recipe.open:
        race.train(entrants[0], _HEAT_SHARE * total)  # only to time it
    with Progress(sum(_fields(len(entrants))), "trial", shown=shown) as bar:
        done = itertools.count(1)
        for size in _fields(len(entrants)):
            for entrant in entrants[:size]:
                race.train(entrant, _HEAT_SHARE * total / size)
                bar.show(next(done))
            entrants = race.ranked(entrants[:size], _MATCH_SHARE * total)
    winner = entrants[0]
    games = max(total - race.spent[unit], 1) / winner.pace
    chosen = measured(scheduled(winner.recipe, games), winner.inputs.yardstick, games).closed()
    trials = {key: race.spent[key] for key in ("games", "cpu_seconds")} | {"heats": race.heats}
    return Choice(chosen, replace(winner.inputs, trials=trials if race.spent["games"] else None))


def _fields(entrants: int) -> list[int]:
    """How many run in each heat: all, and then the better half, and two at the least."""
    return [entrants, max(entrants // 2, 2)] if entrants > 1 else []
