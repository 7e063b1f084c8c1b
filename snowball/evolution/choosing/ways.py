"""The ways to train that are worth trying for a game: networks, searches, and the settings that suit each.

They follow from what the game declares, what the survey finds, and how many games the run will have.
"""

import contextlib
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from snowball.engine.evaluators.catalogue import make_evaluator
from snowball.engine.evaluators.ntuple.network import NTuple
from snowball.engine.game.geometry import is_even
from snowball.engine.game.interface import Game
from snowball.errors import SettingError
from snowball.evolution.choosing.schedule import allowance
from snowball.evolution.choosing.survey import mutation_size, rounded, shuffles, survey
from snowball.evolution.recipe import Recipe
from snowball.players.genomes import Weights
from snowball.players.runs.population import Population
from snowball.support import limits

Table = dict[str, Any]
# Families of n-tuple patterns, each from small to large. A game's own sets join those that are not shared.
_PLACES = ("2", "3", "4 + 2x2")
_SHARED_LINES = ("1x1 + * run 4", "1x1 + * run 4 + * run 5")
_SHARED_BLOCKS = ("1x1 + * 2x2", "1x1 + * 2x2 + * run 3")
# A learner's shared tables learn at once, and those for each place go on when they have no more to give.
_BOTH = ("2x2 + * 2x2 + * run 4", "3x2 + 5 + * 3x2 + * run 5", "3x3 + 4x2 + 8 + * run 5")
# The games that each weight wants. Evolution gets one number from a game, and learning one from each move.
_GAMES_TO_EVOLVE, _GAMES_TO_LEARN = 500, 0.4
_FEW_WEIGHTS = 200  # which any run can afford
# Unless it is the first, a family's smallest is not tried with less than this share of them.
_LEAST_SHARE = 0.4
_GAMES_FOR_A_WIDE_NNUE = 200_000
# With more moves than this in a position, each ply of search is dear.
_MANY_MOVES = 20
_LONGEST_OPENING = 24


def _tuples(game: Game, family: Sequence[str], options: Table) -> Iterator[tuple[int, Table]]:
    for patterns in family:
        with contextlib.suppress(SettingError):  # the game does not declare what these need
            network = make_evaluator(game, {"kind": NTuple.kind, "patterns": patterns, **options})
            yield network.size, network.description()


def _largest_of_each(
    game: Game, families: Sequence[Sequence[str]], options: Table, room: float
) -> list[Table]:
    """The largest network of each family that has at most `room` weights, or else its smallest."""
    picks = []
    for family in families:
        ladder = sorted(_tuples(game, family, options), key=itemgetter(0))
        picks += [rung for rung in ladder if rung[0] <= room][-1:] or ladder[:1]
    return [table for at, (size, table) in enumerate(picks) if at == 0 or size * _LEAST_SHARE <= room]


def _material(game: Game) -> float:
    """Learning takes a value of 2 for a likely win, so a typical lead is scaled to about that."""
    lead = survey(game).lead
    return bool(lead) if lead == 0 or 1 <= lead <= 4 else rounded(2 / lead, 1)


def _networks_to_evolve(game: Game, games: float) -> list[Table]:
    """They share every weight that they can."""
    options = {
        "symmetric": len(game.symmetries) > 1,
        "antisymmetric": is_even(game),
        "material": _material(game),
    }
    # The first is taken where there is no time to race. Pieces mostly fall to their neighbours, and a game
    # without captures is often won by a line.
    shared = (_SHARED_BLOCKS, _SHARED_LINES) if survey(game).lead else (_SHARED_LINES, _SHARED_BLOCKS)
    room = max(games / _GAMES_TO_EVOLVE, _FEW_WEIGHTS)
    tuples = _largest_of_each(game, (*shared, (*_PLACES, *game.patterns)), options, room)
    dense = {"kind": "dense", "hidden": [max(16 // len(game.symmetries), 1)], **options}
    return tuples or [{"kind": "piece-square"}, dense]


def _networks_to_learn(game: Game, games: float) -> list[Table]:
    """None is antisymmetric, as learning has the games to find what having the move is worth."""
    images = len(game.symmetries)
    options = {"symmetric": images > 1, "material": _material(game)}
    width = 128 if games < _GAMES_FOR_A_WIDE_NNUE else 256
    nnue = {"kind": "nnue", "hidden": [max(width // images, 1), width // 8], **options}
    tuples = _largest_of_each(game, ([*game.patterns], _BOTH), options, games / _GAMES_TO_LEARN)
    # Long endings with few pieces need a view of the whole board.
    return [nnue, *tuples] if shuffles(game) else [*tuples, nnue]


def _networks(recipe: Recipe) -> list[Table]:
    if "evaluator" not in recipe.open:
        return [{}]
    networks = _networks_to_learn if recipe.strategy.learns else _networks_to_evolve
    return networks(recipe.game, allowance(recipe).games)


def _searches(recipe: Recipe) -> list[Table]:
    """Two plies suit evolution in every game. A learner must also see its won games to their end."""
    if not recipe.strategy.learns:
        tried = [(2, 0)]
    else:
        tried = [(2, 100), (2, 300)] if shuffles(recipe.game) else [(2, 0), (1, 0)]
    return [{"search.depth": depth, "search.nodes": nodes} for depth, nodes in tried]


def _for_the_game(recipe: Recipe) -> Table:
    found = survey(recipe.game)
    # Past the openings of matches, so that their scores are fair.
    fewest = max(min(recipe.game.opening_plies + 1, _LONGEST_OPENING), int(recipe.search.random_plies or 0))
    most = max(min(fewest + round(found.plies / 5), _LONGEST_OPENING), fewest)
    return {
        "search.opening_plies": (recipe.search.random_plies or 0) if recipe.search.book else [fewest, most],
        # A shallow search that has stopped making progress only shuffles.
        "search.quiet_plies": 30 if recipe.strategy.learns else 20,
        # The margin tells apart the two games of a pair that would tie.
        "fitness.margin": rounded(0.4 / found.lead, 1) if found.lead else 0,
        "measure.depth": 2 if found.moves > _MANY_MOVES else limits.DEFAULT_DEPTH,
    }


def _for_learning(recipe: Recipe) -> Table:
    return {
        # Two learners share the games, so that two cores can learn. Their mean goes on.
        "strategy.population": 2,
        "strategy.survivors": 2,
        "strategy.rate_mutation": 0,
        "strategy.rate": 0.005 if isinstance(recipe.evaluator, NTuple) else 0.0015,
        # Each step touches every weight, so a large network takes more positions at a time.
        "strategy.batch": int(np.clip(recipe.genome.size // 250, 128, 1024)),
        "strategy.trace": 0.5,
        "strategy.passes": 2,
        # A fixed depth would otherwise never see what follows a move that it dislikes.
        "search.random_moves": 0 if recipe.search.nodes else 0.03,
        # Between near equals, the second game of a pair would repeat the first. Any others need both seats.
        "fitness.both_colours": recipe.fitness.kind != "random"
        or len(recipe.fitness.meetings) > 1
        or bool(recipe.fitness.pairings),
    }


def _for_evolution(recipe: Recipe, start: Population | None) -> Table:
    settings: Table = {}
    if "strategy.kind" in recipe.open and isinstance(recipe.evaluator, NTuple):
        settings |= {"strategy.kind": "whitened", "strategy.damping": 0.5}
    if "strategy.sigma" in recipe.open:
        weights = start.best if start else recipe.evaluator.initial_weights(np.random.default_rng(0))
        settings["strategy.sigma"] = rounded(mutation_size(recipe.evaluator, weights))
    return settings


def _with_network(recipe: Recipe, network: Table, start: Population | None) -> Recipe:
    recipe = recipe.filled({"evaluator": network})
    if recipe.strategy.learns:
        is_unscaled = getattr(recipe.evaluator, "material", None) is True and not recipe.gives(
            "evaluator.material"
        )
        if is_unscaled and start is None and survey(recipe.game).lead:
            recipe = recipe.replace({"evaluator.material": _material(recipe.game)})
        return recipe.filled(_for_learning(recipe))
    return recipe.replace(_for_evolution(recipe, start)) if isinstance(recipe.genome, Weights) else recipe


def ways_to_train(recipe: Recipe, start: Population | None) -> list[list[Recipe]]:
    """For each network that is worth trying, the recipe with each such search. The safest come first."""
    recipe, ways, refusals = recipe.filled(_for_the_game(recipe)), [], []
    searches = (
        [recipe.filled(each) for each in _searches(recipe)] if "search.depth" in recipe.open else [recipe]
    )
    for network in _networks(searches[0]):
        try:
            ways.append([_with_network(each, network, start) for each in searches])
        except SettingError as error:  # a strategy need not take every network
            refusals.append(error)
    if not ways:
        raise refusals[0]
    return ways
