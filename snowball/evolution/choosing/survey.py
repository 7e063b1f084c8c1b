"""What a few quick games show of a game: how long and wide it is, and what a game or a mutation amounts to.

Nothing here reads a clock or a run's seed, so every run of a recipe finds the same.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from snowball.engine.arena.batches import DEFAULT_MAX_PLIES, play_games
from snowball.engine.arena.openings import Lengths, random_openings, random_steps
from snowball.engine.arena.pairings import Pairings
from snowball.engine.cluster.executor import Executor
from snowball.engine.evaluators.base import Evaluator
from snowball.engine.game.interface import Game
from snowball.engine.search.budget import Budget
from snowball.engine.search.engine import Engine
from snowball.engine.search.records import BY_RULES
from snowball.engine.search.workspace import PlayerGroup
from snowball.evolution.self_play import play_itself, positions_of
from snowball.players.player import Player, group_of
from snowball.support.limits import TRAINING_DEPTH

_GAMES, _POSITIONS, _MUTANTS = 100, 1000, 4
# A piece counter that wins this often against random moves knows something.
_CLEARLY_BETTER = 0.8
_ONE_PLY = Budget(1)
_OFTEN = 0.15
_MOST_DEPTH, _MOST_NODES = 2, 300
# A mutation changes the values of moves by this share of a typical position's value.
_MUTATION = 0.055


class Survey(NamedTuple):
    plies: float  # of a game between piece counters that look one ply ahead
    moves: float  # in a position
    lead: float  # in material, as a root mean square; 0 where counting pieces does not help
    # Rows of positions. Those with one number are two moves from the same position.
    siblings: tuple[np.ndarray, np.ndarray]


def rounded(value: float, digits: int = 2) -> float:
    """So that a setting reads well, and a CPU's last bit hardly ever changes it."""
    return float(f"{value:.{digits}g}")


def piece_counter(game: Game, budget: Budget = _ONE_PLY) -> Player:
    """It stands in for a player that is not yet trained."""
    return Player("material", game=game).measured_at(budget)


def _root_mean_square(values: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(values, dtype=float))))


def _values(evaluator: Evaluator, weights: np.ndarray, positions: np.ndarray) -> np.ndarray:
    # A user's evaluator that fails is reported by the first game, with its position.
    return np.nan_to_num(Engine(PlayerGroup(evaluator, weights[None], 1)).values(positions), False, 0, 0, 0)


def _fixtures(game: Game, pairs: int, plies: Lengths, second: int) -> np.ndarray:
    pairings = Pairings(np.zeros(pairs, int), np.full(pairs, second), np.arange(pairs))
    random = np.random.default_rng(0)
    return pairings.fixtures(random_openings(game, pairs, plies, random), random)


@functools.lru_cache(maxsize=16)
def survey(game: Game) -> Survey:
    counter, random = piece_counter(game), np.random.default_rng(0)
    starts = random_openings(game, _GAMES, game.opening_plies, random)
    played = play_itself(Executor(1), group_of(counter), starts, random)
    positions = random.permutation(positions_of(played)[0])[:_POSITIONS]
    moves = [len(game.board.from_position(each, 0).legal_moves) for each in positions[:_GAMES]]

    rivals = [group_of(counter), group_of(Player("random", game=game))]
    results = play_games(rivals, _fixtures(game, _GAMES, game.opening_plies, 1), threads=1).games["result"]
    helps = np.mean(1 + results * np.tile([1, -1], _GAMES)) / 2 >= _CLEARLY_BETTER
    lead = _root_mean_square(_values(counter.evaluator, counter.weights, positions)) * helps
    siblings = random_steps(game, positions, random), random_steps(game, positions, random)
    return Survey(float(played.games["plies"].mean()), float(np.mean(moves)), lead, siblings)


@functools.lru_cache(maxsize=16)
def shuffles(game: Game) -> bool:
    """Whether games at a training's depth often end in repetition, or for lack of progress."""
    counter = group_of(piece_counter(game, Budget(TRAINING_DEPTH)))
    games = play_games([counter], _fixtures(game, _GAMES, game.opening_plies, 0), threads=1).games
    return bool(np.mean(games["ending"] != BY_RULES) > _OFTEN)


def _cheaper(player: Player) -> tuple[PlayerGroup, float]:
    """The player with a search that takes no time, and how many times as much work its own is."""
    if nodes := player.budget.nodes:
        return group_of(player.with_budget(nodes=min(nodes, _MOST_NODES))), max(nodes / _MOST_NODES, 1)
    depth = player.depth or 1
    # Alpha-beta looks at a little more than the root of the moves in each ply.
    growth = max(survey(player.game).moves, 1) ** (0.6 * max(depth - _MOST_DEPTH, 0))
    return group_of(player.with_depth(min(depth, _MOST_DEPTH))), growth


def work_of_a_game(
    players: Sequence[Player],
    openings: Lengths,
    max_plies: int = DEFAULT_MAX_PLIES,
    quiet_plies: int = 0,
    pairs: int = 6,
) -> tuple[float, float]:
    """The positions that are searched and valued; and the plies. One player meets itself."""
    groups, growths = zip(*map(_cheaper, players), strict=True)
    fixtures = _fixtures(players[0].game, pairs, openings, len(players) - 1)
    games = play_games(groups, fixtures, max_plies=max_plies, threads=1, quiet_plies=quiet_plies).games
    work = np.mean(games["nodes"] + games["evaluations"]) * max(growths)
    return max(float(work), 1), float(games["plies"].mean())


def mutation_size(evaluator: Evaluator, weights: np.ndarray) -> float:
    """The sigma at which mutants of these weights often choose other moves, but keep what they know.

    A piece count that does not help had better be drowned. Where all values are zero, any scale will do.
    """
    found, random = survey(evaluator.game), np.random.default_rng(0)
    positions = np.concatenate(found.siblings)
    values, counter = _values(evaluator, weights, positions), piece_counter(evaluator.game)
    misleads = not found.lead and np.allclose(values, _values(counter.evaluator, counter.weights, positions))
    wanted = _root_mean_square(values) * (1 if misleads else _MUTATION) or 1
    # A network is far from linear, so the first estimate only says where to look again.
    sigma = 0.01
    for _ in range(2):
        changes = []
        for noise in sigma * random.normal(size=(_MUTANTS, len(weights))):
            up, down = (_values(evaluator, each, positions) for each in (weights + noise, weights - noise))
            changes.append(np.subtract(*np.split(up - down, 2)) / 2)
        sigma = np.clip(sigma * wanted / (_root_mean_square(np.array(changes)) or wanted), 1e-5, 50)
    return float(sigma)
