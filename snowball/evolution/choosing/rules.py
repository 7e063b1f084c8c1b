"""From a game and a length to the settings of a recipe. Only those that it leaves open are ever set."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from snowball.engine.evaluators.ntuple.network import NTuple
from snowball.evolution.choosing.networks import networks_to_evolve, networks_to_learn, rounded
from snowball.evolution.choosing.survey import mutation_size, survey, work_of_a_game
from snowball.evolution.length import AUTO
from snowball.evolution.recipe import Recipe
from snowball.players.genomes import Weights
from snowball.players.player import Player
from snowball.players.runs.population import Population
from snowball.support import limits

# Work is counted in positions that are searched or valued. A laptop's core does about this much in a second.
_WORK_A_SECOND = 2e7
_USUAL_SECONDS = {False: 20, True: 200}  # by whether the run learns
_WORK_OF_A_LESSON = 40  # from one move
# With more moves than this in a position, another ply costs more than it teaches.
_MANY_MOVES = 20
_USUAL_GAMES_A_GENERATION, _MOST_GENERATIONS = 256, 1000
# Mirrored pairs do well at this rate × √generations / sigma.
_STRIDE = 3
# Measuring may take this share of a run's work, or a few seconds.
_MEASURING_SHARE, _MEASURING_SECONDS, _MOST_MATCHES = 0.12, 3, 25


def _filled(recipe: Recipe, settings: Mapping[str, Any]) -> Recipe:
    return recipe.replace({key: value for key, value in settings.items() if key in recipe.open})


def work_of_training(recipe: Recipe) -> float:
    """Of one game."""
    search, counter = recipe.search, Player("material", game=recipe.game).measured_at(recipe.search.budget)
    limit = search.quiet_plies or search.max_plies
    work, plies = work_of_a_game(
        [counter], search.opening_plies, max_plies=search.max_plies, quiet_limit=limit
    )
    return work + plies * _WORK_OF_A_LESSON * recipe.strategy.learns


def games_a_generation(recipe: Recipe) -> int:
    return recipe.fitness.games(recipe.strategy.size)


def allowance(recipe: Recipe) -> tuple[str, float]:
    """What the recipe's length counts, and how much of that it has."""
    if recipe.budget.cpu_seconds:
        return "cpu_seconds", recipe.budget.cpu_seconds
    if recipe.budget.games:
        return "games", recipe.budget.games
    if recipe.generations == AUTO:
        return "work", _USUAL_SECONDS[recipe.strategy.learns] * _WORK_A_SECOND
    return "games", recipe.generations * games_a_generation(recipe)


def expected_games(recipe: Recipe) -> float:
    unit, amount = allowance(recipe)
    games = amount if unit == "games" else amount / work_of_training(recipe)
    return games * _WORK_A_SECOND if unit == "cpu_seconds" else games


def _searches(recipe: Recipe) -> list[dict[str, int]]:
    """Evolution gains from two plies in every game. What learning gains from differs."""
    other = (1, 0) if survey(recipe.game).moves > _MANY_MOVES else (2, 200)
    tried = [(2, 0), other] if recipe.strategy.learns else [(2, 0)]
    return [{"search.depth": depth, "search.nodes": nodes} for depth, nodes in tried]


def _for_any_network(recipe: Recipe) -> dict[str, Any]:
    found = survey(recipe.game)
    # Past the openings of matches, so that their scores are fair.
    fewest = min(
        max(recipe.game.opening_plies + 1, int(recipe.search.random_plies or 0)), limits.MAX_OPENING_PLIES
    )
    return {
        "search.opening_plies": [fewest, min(fewest + round(found.plies / 5), max(fewest, 24))],
        # A shallow search that has stopped making progress only shuffles.
        "search.quiet_plies": 30 if recipe.strategy.learns else 20,
        # The margin tells apart the two games of a pair that would tie.
        "fitness.margin": found.lead and rounded(0.4 / found.lead, 1),
        "measure.depth": 2 if found.moves > _MANY_MOVES else limits.DEFAULT_DEPTH,
        # Two learners share the games, so that two cores can learn. Their mean goes on.
        "strategy.population": 2,
        "strategy.survivors": 2,
        "strategy.rate_mutation": 0,
        "strategy.trace": 0.6,
        "strategy.passes": 2,
        "fitness.both_colours": False,
    }


def _for_network(recipe: Recipe, start: Population | None) -> Recipe:
    if not isinstance(recipe.genome, Weights):
        return recipe
    is_tuples = isinstance(recipe.evaluator, NTuple)
    if recipe.strategy.learns:
        return _filled(recipe, {"strategy.rate": 0.004 if is_tuples else 0.002})
    if "strategy.kind" in recipe.open and is_tuples:
        recipe = recipe.replace(strategy={"kind": "whitened", "damping": 0.5})
    if "strategy.sigma" in recipe.open:
        weights = start.best if start else recipe.evaluator.initial_weights(np.random.default_rng(0))
        recipe = recipe.replace({"strategy.sigma": rounded(mutation_size(recipe.evaluator, weights))})
    return recipe


def ways_to_train(recipe: Recipe, start: Population | None) -> list[Recipe]:
    """The recipe with each network and search that is worth trying, the safest first."""
    recipe, ways = _filled(recipe, _for_any_network(recipe)), []
    for searching in (_filled(recipe, each) for each in _searches(recipe)):
        networks = networks_to_learn if recipe.strategy.learns else networks_to_evolve
        tables = networks(recipe.game, expected_games(searching)) if "evaluator" in recipe.open else [{}]
        for way in (_filled(searching, {"evaluator": table}) for table in tables):
            if (way := _for_network(way, start)) not in ways:
                ways.append(way)
    return ways


def scheduled(recipe: Recipe, games: float) -> Recipe:
    """With generations, and a rate that falls over them, for this many games."""
    most = limits.MAX_GENERATIONS if recipe.generations == AUTO else recipe.generations
    # Larger generations spend less time in Python, and more of them keep up better with the player.
    size = math.sqrt(games) * (0.5 if recipe.strategy.learns else 3)
    size = size if most == limits.MAX_GENERATIONS else _USUAL_GAMES_A_GENERATION
    room = limits.MAX_POPULATION_WEIGHTS // (2 * recipe.genome.size)
    pairs = size * getattr(recipe.strategy, "pairs", 0) / games_a_generation(recipe)
    sizes = {
        "strategy.pairs": int(np.clip(pairs, 4, min(room, 4096))),
        "fitness.rounds": math.ceil(size / recipe.strategy.size),
    }
    recipe = _filled(recipe, sizes)
    generations = (
        max(min(int(games / games_a_generation(recipe)), most), 1)
        if recipe.budget.bar or recipe.generations == AUTO
        else most
    )
    if recipe.generations == AUTO:
        generations = min(generations, _MOST_GENERATIONS)
    settings: dict[str, Any] = {"strategy.anneal": generations, "generations": generations}
    if "strategy.rate" in recipe.open:
        anneal = generations if "strategy.anneal" in recipe.open else recipe.strategy.anneal  # type: ignore[attr-defined]
        settings["strategy.rate"] = min(
            rounded(_STRIDE * recipe.strategy.sigma / math.sqrt(max(anneal, 16))), 100
        )  # type: ignore[attr-defined]
    if "strategy.anneal" in recipe.open and recipe.budget.bar:
        # The schedule takes the budget's place, so that the run ends with it, on any machine.
        recipe = recipe.replace(generations=generations, budget={"games": 0, "cpu_seconds": 0})
    return _filled(recipe, settings)


def measured(recipe: Recipe, yardstick: Player, games: float) -> Recipe:
    """With as many matches as a run of this many games can afford."""
    if not recipe.open & {"measure.every", "measure.games", "measure.final_games"}:
        return recipe
    counter = Player("material", game=recipe.game).measured_at(recipe.measure.budget)
    cost, _ = work_of_a_game([counter, yardstick], recipe.game.opening_plies)
    work = max(_MEASURING_SHARE * games * work_of_training(recipe), _MEASURING_SECONDS * _WORK_A_SECOND)
    # Half of the games go to the last match. Even a short run gets enough of them to say something.
    spare = int(work / cost / 4) * 2
    each = int(np.clip(spare // 20 * 2, 20, 108))
    generations = min(recipe.generations, games / games_a_generation(recipe))
    every = math.ceil(generations / np.clip(spare // each - 2, 3, _MOST_MATCHES))
    final = int(np.clip(spare, 100, limits.DEFAULT_GAMES))
    return _filled(
        recipe, {"measure.every": max(every, 1), "measure.games": each, "measure.final_games": final}
    )
