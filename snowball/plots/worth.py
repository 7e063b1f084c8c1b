"""What a piece is worth to any evaluator: the mean change in its value when that piece is added.

A game takes part through its board's `additions()`, which maps (kind of piece, name of a place) to the
position in which the side to move has that one more piece.
"""

import collections
import functools
import math
import statistics
from collections.abc import Iterator
from typing import Any

from snowball.engine.arena.openings import random_openings
from snowball.engine.game.interface import Game
from snowball.engine.game.position import Position
from snowball.engine.search.session import Session
from snowball.engine.search.workspace import bad_value
from snowball.errors import SettingError
from snowball.players.player import Player, squad_of
from snowball.support.streams import stream

# Even, so that the side that starts is to move.
_PLIES = range(2, 62, 2)
# Games of each of those lengths: enough for a mean over all places.
_FEW = 16
# One place's own worth takes more: about this many pieces are added in all, on a large board or a small.
_ADDED = 50_000
Additions = dict[tuple[str, str], Position]


def _samples(game: Game, walks: int) -> Iterator[tuple[Position, Additions]]:
    """Positions from all stages of random games, the same for every player, each with its additions."""
    if not hasattr(game.board, "additions"):
        raise SettingError(f"the worth of a piece in {game.name} is unknown: its Board has no additions()")
    for plies in _PLIES:
        for row in random_openings(game, walks, plies, stream(0, "worth", plies)).tolist():
            board: Any = game.board.from_position(row, 0)
            yield board.position, board.additions()


@functools.lru_cache(maxsize=4)
def _few_samples(game: Game) -> list[tuple[Position, Additions]]:
    return list(_samples(game, _FEW))


def _many_samples(game: Game) -> Iterator[tuple[Position, Additions]]:
    added = sum(len(additions) for _, additions in _few_samples(game))
    return _samples(game, _FEW * min(math.ceil(_ADDED / max(added, 1)), 32))


def kinds_of_piece(game: Game) -> list[str]:
    return list(dict.fromkeys(kind for _, additions in _few_samples(game) for kind, _ in additions))


def worths(player: Player, rough: bool = False) -> dict[str, dict[str, float]]:
    """By kind of piece and then by place, in the evaluator's own units, for the side that starts."""
    if not player.evaluator.searches:
        raise SettingError(f"{player.name} values no positions, so a piece has no worth to it")
    session = Session(squad_of(player))

    def value(position: Position) -> float:
        if not math.isfinite(found := session.value(position)):
            raise bad_value(player.evaluator, player.weights, player.game.board.from_position(position, 0))
        return found

    gains: dict[tuple[str, str], list[float]] = collections.defaultdict(list)
    for position, additions in _few_samples(player.game) if rough else _many_samples(player.game):
        before = value(position)
        for key, after in additions.items():
            gains[key].append(value(after) - before)
    table: dict[str, dict[str, float]] = {}
    for (kind, place), changes in gains.items():
        table.setdefault(kind, {})[place] = statistics.fmean(changes)
    return table
