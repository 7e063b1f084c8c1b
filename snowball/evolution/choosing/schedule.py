"""From a run's length to its generations, its rate, and the matches that it can afford.

Work is counted in positions that are searched or valued. It stands in for time, and repeats exactly.
"""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from snowball.contests.yardstick import Yardstick
from snowball.engine.arena.batches import Played, join_records
from snowball.engine.game.interface import Game
from snowball.errors import SettingError
from snowball.evolution.choosing.survey import piece_counter, rounded, survey, work_of_a_game
from snowball.evolution.fitness import Fitness
from snowball.evolution.games import Games
from snowball.evolution.length import is_auto
from snowball.evolution.meetings import NO_GAMES, TRIAL_OPENINGS
from snowball.evolution.recipe import Recipe, Training
from snowball.evolution.strategies.base import Context
from snowball.support import limits

_WORK_A_SECOND = 2e7  # roughly, on one core of a laptop
_WORK_OF_A_LESSON = 40  # from one move
# A run that is given no length gets this much, and at most so many generations.
_SECONDS_TO_EVOLVE, _SECONDS_TO_LEARN, _MOST_GENERATIONS = 30, 300, 1000
_USUAL_GAMES_A_GENERATION, _FEWEST_PAIRS, _MOST_PAIRS = 256, 8, 4096
# A run of s seconds has this many generations, times √s. More would keep up better with the player, and
# spend longer in Python.
_STEPS_TO_EVOLVE, _STEPS_TO_LEARN, _FEWEST_STEPS = 28, 60, 20
# RMSprop starts afresh in each generation, so the lessons of only a few games are mostly noise.
_FEWEST_TO_LEARN_FROM = 256
# Mirrored pairs do well where rate × √generations / sigma is about this. Without material to keep in scale
# with, the weights may as well outgrow sigma, which then makes ever finer changes.
_STRIDE, _FREE_STRIDE = 3, 5
# Measuring may take this share of a run's work, or a few seconds.
_MEASURING_SHARE, _MEASURING_SECONDS = 0.12, 3
_FEWEST_MATCHES, _MOST_MATCHES = 3, 25


class Allowance(NamedTuple):
    """A length, as an `amount` of games, work or CPU seconds; and about how many games that buys."""

    games: float
    unit: str
    amount: float


def _own_meetings(game: Game, fitness: Fitness, size: int) -> int:
    """That the user's pairings give in all their rounds, where the results are made up."""
    random, played = np.random.default_rng(0), NO_GAMES
    for _ in range(fitness.meetings.get("peers", 0)):
        games = {"games": Games(game, played, size)} if fitness.follows_results else {}
        pairings = fitness.own_round(size, random, **games)
        made_up = pairings.fixtures(np.zeros((pairings.opening_count, 3)), random, fitness.both_colours)
        made_up["result"] = random.integers(-1, 2, len(made_up))
        played = Played(join_records([played.games, made_up]), None, 0, 0)
    return len(played.games) // (1 + fitness.both_colours)


def games_a_generation(recipe: Recipe) -> int:
    total = 0
    for strategy, fitness, _ in recipe.populations.values():
        own = None
        if fitness.pairings and not strategy.is_users:  # only `ask` tells the size of the user's strategy
            with Context(recipe.genome, 0).seeded("pairings"):
                own = _own_meetings(recipe.game, fitness, strategy.size)
        trials = 2 * TRIAL_OPENINGS * (fitness.size or 0) // (fitness.interval or 1) if fitness.nash else 0
        total += fitness.games(strategy.size, own) + trials
    return total


def _is_sized(recipe: Recipe) -> bool:
    return not recipe.open & {"strategy.pairs", "fitness.rounds"}


@functools.lru_cache(maxsize=32)
def _work_and_plies(game: Game, search: Training) -> tuple[float, float]:
    counter = piece_counter(game, search.budget)
    return work_of_a_game([counter], search.opening_plies, search.max_plies, search.quiet_plies)


def _work_of_training(recipe: Recipe) -> float:
    """Of one game."""
    work, plies = _work_and_plies(recipe.game, recipe.search)
    return work + plies * _WORK_OF_A_LESSON * recipe.strategy.learns


def allowance(recipe: Recipe) -> Allowance:
    """Of the recipe's limits, the one that would end it first."""
    found = []
    if games := recipe.budget.games:
        found.append(Allowance(games, "games", games))
    if is_auto(recipe.generations):
        work = _WORK_A_SECOND * (_SECONDS_TO_LEARN if recipe.strategy.learns else _SECONDS_TO_EVOLVE)
        found.append(Allowance(work / _work_of_training(recipe), "work", work))
    else:
        each = games_a_generation(recipe) if _is_sized(recipe) else _USUAL_GAMES_A_GENERATION
        games = recipe.generations * each
        found.append(Allowance(games, "games", games))
    if seconds := recipe.budget.cpu_seconds:
        found.append(Allowance(seconds * _WORK_A_SECOND / _work_of_training(recipe), "cpu_seconds", seconds))
    return min(found)


def _has_budget(recipe: Recipe) -> bool:
    return bool(recipe.budget.bar) or is_auto(recipe.generations)


def _most_generations(recipe: Recipe) -> int:
    return _MOST_GENERATIONS if is_auto(recipe.generations) else recipe.generations


def _sized(recipe: Recipe, games: float) -> Recipe:
    if _is_sized(recipe):
        return recipe
    wanted: float = _USUAL_GAMES_A_GENERATION
    if _has_budget(recipe):
        steps = _STEPS_TO_LEARN if recipe.strategy.learns else _STEPS_TO_EVOLVE
        seconds = games * _work_of_training(recipe) / _WORK_A_SECOND
        generations = max(steps * math.sqrt(seconds), _FEWEST_STEPS)
        wanted = games / min(generations, _most_generations(recipe))
        if recipe.strategy.learns:
            wanted = max(wanted, min(_FEWEST_TO_LEARN_FROM, games / _FEWEST_STEPS))
    growth = wanted / games_a_generation(recipe)
    most = min(limits.MAX_POPULATION_WEIGHTS // (2 * recipe.genome.size), _MOST_PAIRS)
    pairs = min(max(round(growth * recipe.strategy.size / 2), _FEWEST_PAIRS), most)
    rounds = math.ceil(growth * recipe.fitness.rounds)
    return recipe.filled({"strategy.pairs": pairs, "fitness.rounds": rounds})


def generations_for(recipe: Recipe, games: float) -> int:
    if not _has_budget(recipe):
        return recipe.generations
    return int(np.clip(games // games_a_generation(recipe), 1, _most_generations(recipe)))


def scheduled(recipe: Recipe, games: float) -> Recipe:
    """With generations, and a rate that falls over them, for this many games."""
    recipe = _sized(recipe, games)
    generations = generations_for(recipe, games)
    recipe = recipe.filled({"generations": generations, "strategy.anneal": generations})
    if "strategy.rate" in recipe.open:
        strategy: Any = recipe.strategy
        # Even in a very short run, one step stays smaller than a mutation.
        stride = _STRIDE if survey(recipe.game).lead else _FREE_STRIDE
        rate = strategy.sigma * min(stride / math.sqrt(strategy.anneal), 0.75)
        recipe = recipe.filled({"strategy.rate": rounded(rate)})
    return recipe


def _playable(yardstick: Yardstick, games: int) -> int:
    """So many games of a match, or fewer if the game has too few openings."""
    try:
        yardstick.openings(games)
    except SettingError:
        if games == 2:
            raise
        return _playable(yardstick, max(games // 3 * 2, 2))
    return games


def measured(recipe: Recipe, yardstick: Yardstick, games: float) -> Recipe:
    """With as many matches as a run of this many games can afford."""
    if not recipe.open & {"measure.every", "measure.games", "measure.final_games"}:
        return recipe
    counter = piece_counter(recipe.game, recipe.measure.budget)
    cost = sum(
        work_of_a_game([counter, foe], recipe.game.opening_plies, pairs=2)[0] for foe in yardstick.opponents
    )
    work = max(_MEASURING_SHARE * games * _work_of_training(recipe), _MEASURING_SECONDS * _WORK_A_SECOND)
    # Half of it goes to the last match, which even in a short run has enough games to say something.
    half = 2 * int(work / cost / 4)
    final, each = np.clip(half, 100, limits.DEFAULT_GAMES), np.clip(half // 20 * 2, 20, 108)
    # A book is the user's own test, so the last match plays all of it.
    final = 2 * len(yardstick.book) if yardstick.book and not recipe.measure.random_moves else final
    final, each = _playable(yardstick, int(final)), _playable(yardstick, int(min(each, final)))
    # The start and the first generation are always measured.
    matches = np.clip(half // each - 2, _FEWEST_MATCHES, _MOST_MATCHES)
    every = math.ceil(generations_for(recipe, games) / matches)
    return recipe.filled({"measure.every": every, "measure.games": each, "measure.final_games": final})
