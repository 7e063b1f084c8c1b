"""Selection among ways to train: each trains a little, they meet, and the winner goes on.

One heat chooses the network. In another, that network trains on with each search, as a start from nothing
would favour the cheapest. The run then begins afresh, so that its stored recipe alone repeats it.
"""

import contextlib
import math
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from snowball.engine.arena.openings import random_openings
from snowball.engine.arena.pairings import Pairings
from snowball.engine.cluster.executor import Executor
from snowball.evolution.choosing.schedule import Allowance, allowance, generations_for, measured, scheduled
from snowball.evolution.choosing.survey import survey
from snowball.evolution.choosing.ways import ways_to_train
from snowball.evolution.games import Games
from snowball.evolution.inputs import Inputs
from snowball.evolution.loop import Loop
from snowball.evolution.recipe import Recipe
from snowball.players.runs.log import Row
from snowball.players.runs.population import Population
from snowball.support.progress import Progress
from snowball.support.streams import stream

# The shares of a run's length that each heat takes to train, and then to meet.
_TRAINING_SHARE, _MEETING_SHARE = 0.07, 0.015
# A budget in seconds is timed for this share of it. If the run proves far slower, it is stopped after all.
_TIMING_SHARE, _MOST_OVERRUN = 0.02, 1.5
_SETTING_UP = 2  # generations, which cost more than their games
# A short heat flatters whatever starts quickly, so the safest entrant must be beaten clearly.
_HEAD_START = 0.15
_FEWEST_MEETINGS, _MOST_MEETINGS = 10, 1000  # of two entrants, each with both colours
# With fewer games than this for each entrant, luck would decide. Learning gets more from a game.
_FEWEST_TO_EVOLVE, _FEWEST_TO_LEARN = 700, 250


@dataclass
class _Entrant:
    recipe: Recipe
    inputs: Inputs
    # What a game costs, in the unit of the run's length.
    pace: float
    trained: Population | None = None


class _Race:
    def __init__(self, length: Allowance, seed: int, executor: Executor) -> None:
        self.length, self.random, self.executor = length, stream(seed, "race"), executor
        self.spent = {"games": 0, "work": 0.0, "cpu_seconds": 0.0, "kernel_seconds": 0.0, "seconds": 0.0}
        self.heats: list[list[dict[str, Any]]] = []

    @contextlib.contextmanager
    def _timed(self) -> Iterator[None]:
        wall, cpu = time.perf_counter(), self.executor.cpu_seconds
        yield
        self.spent["seconds"] += time.perf_counter() - wall
        self.spent["cpu_seconds"] += self.executor.cpu_seconds - cpu

    def _pay(self, games: int, kernel_seconds: float, pace: float) -> None:
        self.spent["games"] += games
        self.spent["work"] += games * pace
        self.spent["kernel_seconds"] += kernel_seconds

    def _loop(self, entrant: _Entrant, games: float) -> Loop:
        """It goes on from whatever the entrant has learnt, on a schedule for this many games."""
        changes = {"budget.games": math.ceil(games), "seed": int(self.random.integers(2**63))}
        inputs = replace(entrant.inputs, start=entrant.trained or entrant.inputs.start)
        loop = Loop(scheduled(entrant.recipe.replace(changes), games), inputs, self.executor)
        loop.warm_up()
        return loop

    def _steps(self, loop: Loop, games: float, pace: float, fewest: int = 1) -> list[Row]:
        count = max(generations_for(loop.recipe, games), fewest)
        with self._timed():
            rows = [loop.step(1 + done).row for done in range(count)]
        for row in rows:
            self._pay(row["games"], row["kernel_seconds"], pace)
        return rows

    def train(self, entrant: _Entrant, share: float) -> None:
        """Through a whole schedule, so that no entrant is judged while its steps are still large."""
        games = share * self.length.amount / entrant.pace
        loop = self._loop(entrant, games)
        self._steps(loop, games, entrant.pace)
        best = loop.main.strategy.best
        entrant.trained = Population(loop.genome, best[None], np.zeros(1), best)

    def find_pace(self, entrant: _Entrant) -> None:
        """In seconds, from generations as large as a whole run's."""
        games = self.length.amount / entrant.pace
        rows = self._steps(self._loop(entrant, games), _TIMING_SHARE * games, entrant.pace, _SETTING_UP + 1)
        entrant.pace = statistics.median(row["cpu_seconds"] / row["games"] for row in rows[_SETTING_UP:])

    def ranked(self, entrants: list[_Entrant]) -> list[_Entrant]:
        """By a round robin, in which all search as the dearest of them does."""
        dearest = max(entrants, key=lambda each: (each.recipe.search.nodes, each.recipe.search.depth))
        game, search, size = dearest.recipe.game, dearest.recipe.search, len(entrants)
        affordable = _MEETING_SHARE * self.length.amount / dearest.pace / (size * (size - 1))
        rounds = int(np.clip(affordable, _FEWEST_MEETINGS, _MOST_MEETINGS))
        trained = [each.trained for each in entrants if each.trained]
        players = [each.genome.group(each.weights, search.budget) for each in trained]
        pairings = Pairings.round_robin(size, rounds, self.random)
        book = dearest.inputs.training_book
        openings = random_openings(game, pairings.opening_count, search.opening_plies, self.random, book)
        fixtures = pairings.fixtures(openings, self.random)
        with self._timed():
            played = self.executor.play(players, fixtures, search.max_plies, quiet_plies=search.quiet_plies)
        self._pay(len(fixtures), played.kernel_seconds, dearest.pace)
        games = Games(game, played, size)
        # A drawn game leans to the side that is ahead, as shallow searches leave many wins unfinished.
        leads = np.sign(games.margin) * bool(survey(game).lead)
        scores = games.mean((1 + np.where(games.result, games.result, leads / 2)) / 2)
        order = np.argsort(-scores - _HEAD_START * (np.arange(size) == 0), kind="stable")
        self.heats.append([_result(entrants[at].recipe, scores[at]) for at in order])
        return [entrants[at] for at in order]

    def winner(self, entrants: list[_Entrant], shown: bool) -> _Entrant:
        """Of the first few, if the run is too short for them all."""
        recipe = entrants[0].recipe
        fewest = _FEWEST_TO_LEARN if recipe.strategy.learns else _FEWEST_TO_EVOLVE
        entrants = entrants[: max(int(_TRAINING_SHARE * self.length.games / fewest), 1)]
        # A user's strategy may take any number of games in a generation, and count on seeing only its run's.
        if len(entrants) == 1 or any(each.strategy.is_users for each in recipe.populations.values()):
            return entrants[0]
        with Progress(len(entrants), "trial", shown=shown) as bar:
            for number, entrant in enumerate(entrants, 1):
                self.train(entrant, _TRAINING_SHARE / len(entrants))
                bar.show(number)
        return self.ranked(entrants)[0]


def _result(recipe: Recipe, score: float) -> dict[str, Any]:
    return {"evaluator": str(recipe.genome), "search": str(recipe.search.budget), "score": round(score, 3)}


def choose(
    recipe: Recipe,
    start: Population | None,
    gather: Callable[[Recipe], Inputs],
    executor: Executor,
    shown: bool,
) -> tuple[Recipe, Inputs]:
    """The recipe with nothing left open, and its inputs. `gather` gives a recipe's inputs."""
    if not recipe.open:
        return recipe, gather(recipe)
    ways = ways_to_train(recipe, start)
    length = allowance(ways[0][0])
    race = _Race(length, recipe.seed, executor)

    def entrant(way: Recipe, trained: Population | None = None) -> _Entrant:
        pace = 1 if length.unit == "games" else length.amount / allowance(way).games
        return _Entrant(way, gather(way), pace, trained)

    first = race.winner([entrant(searches[0]) for searches in ways], shown)
    searches = next(each for each in ways if each[0] is first.recipe)
    winner = race.winner([first, *(entrant(way, first.trained) for way in searches[1:])], shown)
    if is_timed := length.unit == "cpu_seconds" and "strategy.anneal" in recipe.open:
        if not winner.trained:  # games grow longer as their players learn
            race.train(winner, _TIMING_SHARE)
        race.find_pace(winner)

    games = max((length.amount - race.spent[length.unit]) / winner.pace, 1)
    chosen = measured(scheduled(winner.recipe, games), winner.inputs.yardstick, games)
    if is_timed:
        # The schedule takes the clock's place, so that the run ends in the same way however it is resumed.
        cap = {"cpu_seconds": _MOST_OVERRUN * length.amount}
        chosen = chosen.replace(generations=generations_for(chosen, games), budget=cap)
    cost = {name: race.spent[name] for name in race.spent if name != "work"}
    trials = {"cost": cost, "heats": race.heats} if cost["games"] else None
    return chosen.closed(), replace(winner.inputs, trials=trials)
