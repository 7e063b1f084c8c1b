"""A fitness for each of a population's weight vectors, for those who bring their own optimiser."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from snowball.engine.arena.batches import DEFAULT_MAX_PLIES, play_games
from snowball.engine.arena.pairings import Pairings, total_points
from snowball.engine.evaluators.base import Evaluator
from snowball.engine.evaluators.catalogue import DEFAULT_GAME, find_game, make_evaluator
from snowball.engine.game.interface import Game
from snowball.engine.search.workspace import Squad
from snowball.errors import SettingError, brief, unknown, whole_number
from snowball.players.player import Player, squad_of
from snowball.players.specs import PlayerSpec, load_player
from snowball.support import limits
from snowball.support.streams import stream

_PAIRINGS = ("random", "round-robin", "pairs")


def _evaluator(given: object, game: str | Game | None) -> Evaluator:
    if callable(given) and not isinstance(given, Evaluator):
        raise SettingError(f"decorate {brief(given)} with snowball.kit.evaluator to make it an evaluator")
    if not isinstance(given, Evaluator):
        return make_evaluator(find_game(game or DEFAULT_GAME), given)
    if game is not None and find_game(game) is not given.game:
        raise SettingError(f"the evaluator {given} is for {given.game.name}, not {find_game(game).name}")
    return given


def _rows(population: object, evaluator: Evaluator) -> np.ndarray:
    if not isinstance(population, Iterable) or getattr(population, "ndim", 1) == 0:
        raise SettingError(f"a population is a sequence of weight vectors, not {brief(population)}")
    vectors = list(population)
    if vectors and np.isscalar(vectors[0]):
        raise SettingError("evaluate takes the whole population at once, not one individual")
    whole_number("the population's size", len(vectors), 0, limits.MAX_POPULATION)
    return evaluator.checked(vectors or np.zeros((0, evaluator.size)), dimensions=2)


def _opponents(given: Any, depth: int | None, game: Game) -> list[Player]:
    specs = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    if not specs:
        raise SettingError("opponents is empty: name some, or leave it out to play within the population")
    usual = limits.TRAINING_DEPTH if depth is None else depth
    return [load_player(spec, depth if isinstance(spec, Player) else usual, game) for spec in specs]


def _pair(kind: str | None, size: int, outsiders: int, rounds: int, random: np.random.Generator) -> Pairings:
    if kind is not None and outsiders:
        raise SettingError("pairing is for games within the population: give it or opponents, not both")
    if kind is not None and kind not in _PAIRINGS:
        raise unknown("pairing", kind, _PAIRINGS)
    if not outsiders and size < 2:
        raise SettingError("one individual has nobody to play: give more, or give opponents")
    if kind == "pairs" and size % 2:
        raise SettingError(f"the pairs pairing needs an even population, not {size}")
    each = size - 1 if kind == "round-robin" else 1 if kind == "pairs" else 2 * max(outsiders, 1)
    if rounds * size * each > limits.MAX_GAMES:
        raise SettingError(f"that is {rounds * size * each:,} games; the limit is {limits.MAX_GAMES:,}")
    if outsiders:
        return Pairings.gauntlet(size, np.tile(np.arange(outsiders), rounds))
    if kind == "pairs":
        return Pairings.neighbours(size, rounds)
    return (Pairings.round_robin if kind == "round-robin" else Pairings.at_random)(size, rounds, random)


def evaluate(
    population: Iterable[ArrayLike],
    evaluator: Evaluator | str | Mapping[str, Any],
    *,
    opponents: PlayerSpec | Sequence[PlayerSpec] | None = None,
    pairing: str | None = None,
    rounds: int = 5,
    depth: int | None = None,
    opening_plies: int = limits.TRAINING_OPENING_PLIES,
    max_plies: int = DEFAULT_MAX_PLIES,
    game: str | Game | None = None,
    seed: int | None = None,
    threads: int | None = None,
) -> np.ndarray:
    """Each weight vector's score in its games, from 0 to 1. Higher is better, so negate it for pycma.

    In each round everyone meets each of `opponents`, or else others of the population, by `pairing`:
    `random` (the default), `round-robin` or `pairs`. A meeting is one opening with both colours. Players
    search `depth` plies, 2 if not given.

    `seed` decides the openings and pairings. Without one it comes from the weights, so each generation
    gets new openings, and a repeated run gets the same ones again.
    """
    chosen = _evaluator(evaluator, game)
    weights = _rows(population, chosen)
    squads = [Squad(chosen, weights, limits.TRAINING_DEPTH if depth is None else depth)]
    if opponents is not None:
        squads += map(squad_of, _opponents(opponents, depth, chosen.game))
    rounds = whole_number("rounds", rounds, 1, limits.MAX_GAMES)
    opening_plies = whole_number("opening_plies", opening_plies, 0, limits.MAX_OPENING_PLIES)
    seed = zlib.crc32(weights.tobytes()) if seed is None else whole_number("seed", seed, 0, limits.MAX_SEED)
    size, random = len(weights), stream(seed, "games")
    if not size:
        return np.zeros(0)
    pairings = _pair(pairing, size, len(squads) - 1, rounds, random)
    fixtures = pairings.fixtures(chosen.game, opening_plies, random)
    games = play_games(squads, fixtures, max_plies=max_plies, threads=threads).games
    # Random pairings give some individuals more games than others.
    return total_points(games, size, (0, 0.5, 1)) / total_points(games, size, (1, 1, 1))
