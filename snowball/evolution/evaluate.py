"""A score for each of some weight vectors or players, for those who bring their own loop."""

import array
import os
import zlib
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from snowball.contests.books import BookSpec, load_book
from snowball.contests.matches import check_book_plies
from snowball.engine.arena.batches import DEFAULT_MAX_PLIES, Played
from snowball.engine.arena.openings import random_openings
from snowball.engine.arena.pairings import Pairings
from snowball.engine.cluster.executor import Scheduler, open_executor
from snowball.engine.evaluators.base import Evaluator
from snowball.engine.evaluators.catalogue import DEFAULT_GAME, find_game, make_evaluator
from snowball.engine.game.interface import Game
from snowball.engine.search.budget import Budget
from snowball.engine.search.records import FIXTURE, STEP
from snowball.engine.search.workspace import PlayerGroup
from snowball.errors import SettingError, brief, unknown, whole_number
from snowball.evolution.fitness import Fitness
from snowball.evolution.games import Games
from snowball.evolution.recipe import checked_lengths
from snowball.players.genomes import Weights
from snowball.players.player import Player, group_of
from snowball.players.runs.population import Population
from snowball.players.specs import PlayerSpec, load_contestants, load_searcher
from snowball.support import limits
from snowball.support.settings import Chance, checked
from snowball.support.streams import stream

_PAIRINGS = ("random", "round-robin", "pairs")


def _evaluator(given: object, game: str | Game | None) -> Evaluator:
    if callable(given) and not isinstance(given, Evaluator):
        raise SettingError(f"decorate {brief(given)} with snowball.kit.evaluator to make it an evaluator")
    if not isinstance(given, Evaluator):
        return make_evaluator(find_game(game or DEFAULT_GAME), given)
    if game is not None and (given := given.for_game(find_game(game))).game is not find_game(game):
        raise SettingError(f"the evaluator {given} is for {given.game.name}, not {find_game(game).name}")
    return given


def _members(population: Any) -> list[Any]:
    if isinstance(population, Population):
        return [population]
    if isinstance(population, str | Mapping) or not np.iterable(population):
        raise SettingError(
            f"a population is a sequence of weight vectors or players, not {brief(population)}"
        )
    return list(population)


def _rows(population: object, evaluator: Evaluator) -> np.ndarray:
    vectors = _members(population)
    if any(isinstance(vector, str | os.PathLike | Player | Evaluator | Population) for vector in vectors):
        raise SettingError("players have evaluators of their own: give evaluator only with weight vectors")
    if vectors and np.isscalar(vectors[0]):
        raise SettingError("evaluate takes the whole population at once, not one individual")
    whole_number("the population's size", len(vectors), 0, limits.MAX_POPULATION)
    return evaluator.checked(vectors or np.zeros((0, evaluator.size)), dimensions=2)


def _opponents(given: Any) -> list[Any]:
    specs = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    if not specs:
        raise SettingError("opponents is empty: name some, or leave it out to play within the population")
    if any(isinstance(spec, Population) for spec in specs):
        raise SettingError("opponents are single players: choose some with population.player(index)")
    return [] if given is None else list(specs)


def _groups(members: list[Any], given: Budget, game: str | Game | None) -> list[PlayerGroup]:
    """One for each member, which is a population or names a player."""
    usual, specs = Budget(limits.TRAINING_DEPTH), list(members)
    for index, member in enumerate(members):
        if isinstance(member, Population):
            game = _evaluator(member.evaluator, game).game
            # One individual stands for them all, to find their budget.
            specs[index] = member.player(0) if len(member) else "random"
    contestants = load_contestants(specs, given, game, usual=usual)
    players = [load_searcher(each, game, Budget()) for each in contestants]
    return [
        member.genome.group(member.weights, player.own_budget or usual)
        if isinstance(member, Population)
        else group_of(player)
        for member, player in zip(members, players, strict=True)
    ]


def _pair(kind: str | None, size: int, outsiders: int, rounds: int, random: np.random.Generator) -> Pairings:
    if kind is not None and outsiders:
        raise SettingError("pairing is for games within the population: give it or opponents, not both")
    if kind is not None and kind not in _PAIRINGS:
        raise unknown("pairing", kind, _PAIRINGS)
    if not outsiders and size < 2:
        raise SettingError("one individual has nobody to play: give more, or give opponents")
    if kind == "pairs" and size % 2:
        raise SettingError(f"the pairs pairing needs an even population, not {size}")
    fitness = Fitness(kind or "random", rounds)
    if (games := fitness.games(size) * max(outsiders, 1)) > limits.MAX_GAMES:
        raise SettingError(f"that is {games:,} games; the limit is {limits.MAX_GAMES:,}")
    if outsiders:
        return Pairings.gauntlet(size, np.tile(np.arange(outsiders), (1, rounds)))
    return fitness.among_peers(size, random)


def evaluate(
    population: Iterable[ArrayLike | PlayerSpec | Population] | Population,
    evaluator: Evaluator | str | Mapping[str, Any] | None = None,
    *,
    opponents: PlayerSpec | Sequence[PlayerSpec] | None = None,
    pairing: str | None = None,
    rounds: int = 5,
    depth: int | None = None,
    nodes: int | None = None,
    opening_plies: int | Sequence[int] | None = None,
    book: BookSpec | None = None,
    book_plies: int = limits.DEFAULT_BOOK_PLIES,
    random_moves: float = 0.0,
    max_plies: int = DEFAULT_MAX_PLIES,
    game: str | Game | None = None,
    seed: int | None = None,
    threads: int | None = None,
    scheduler: Scheduler = None,
    return_games: bool = False,
) -> Any:
    """Each one's score in its games, from 0 to 1. Higher is better, so negate it for pycma.

    `population` is weight vectors for `evaluator`, or without one a `Population` or a list of any players.
    With `return_games`, the result is the scores and the `Games`.

    In each round everyone meets each of `opponents`, or else others of the population, by `pairing`:
    `random` (the default), `round-robin` or `pairs`. A meeting is one opening with both colours. `depth`
    and `nodes` limit each move. With neither, a `Player` or a stored player keeps its own limits, and the
    rest get those of the first stored player, or else search 2 plies.

    An opening is `opening_plies` random moves, or with `(fewest, most)` any number between. They are played
    from the start, or from a position of the `book`, where the default is none. Each later move is random
    with the chance `random_moves`.

    `seed` decides the openings and pairings. Without one it comes from the weights, so each generation
    gets new openings, and a repeated run gets the same ones again.
    """
    if evaluator is None:
        members = _members(population)
        if any(isinstance(member, list | tuple | np.ndarray | array.array | Real) for member in members):
            raise SettingError("weight vectors need an evaluator, as in evaluate(vectors, 'piece-square')")
    else:
        chosen = _evaluator(evaluator, game)
        weights = _rows(population, chosen)
        members = [Population(Weights(chosen), weights, np.zeros(len(weights)), np.zeros(chosen.size))]
    outsiders = _opponents(opponents)
    groups = _groups([*members, *outsiders], Budget(depth, nodes=nodes), game)
    ours = groups[: len(members)]
    size = whole_number("the population's size", sum(map(len, ours)), 0, limits.MAX_POPULATION)
    game = groups[0].evaluator.game if groups else find_game(game or DEFAULT_GAME)
    rounds = whole_number("rounds", rounds, 1, limits.MAX_GAMES)
    check_book_plies(book, book_plies)
    starts = None if book is None else load_book(game, book, book_plies).positions
    usual = limits.TRAINING_OPENING_PLIES if book is None else 0
    lengths = checked_lengths("opening_plies", usual if opening_plies is None else opening_plies)
    chance = checked("random_moves", random_moves, Chance)
    if seed is None:
        seed = zlib.crc32(b"".join(np.asarray(group.weights).tobytes() for group in ours))
    random = stream(whole_number("seed", seed, 0, limits.MAX_SEED), "games")
    played = Played(np.zeros(0, FIXTURE), np.zeros(0, STEP), 0, 0)
    if size:
        pairings = _pair(pairing, size, len(outsiders), rounds, random)
        openings = random_openings(game, pairings.opening_count, lengths, random, starts)
        fixtures = pairings.fixtures(openings, random)
        with open_executor(threads, scheduler) as executor:
            played = executor.play(
                groups, fixtures, max_plies, record=bool(return_games), random_moves=chance
            )
    games = Games(game, played, size)
    scores = games.mean((1 + games.result) / 2)
    return (scores, games) if return_games else scores
