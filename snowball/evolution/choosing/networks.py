"""The networks that are worth trying for a game, from what it declares and how many games they will get."""

import contextlib
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

from snowball.engine.evaluators.catalogue import make_evaluator
from snowball.engine.game.interface import Game
from snowball.errors import SettingError
from snowball.evolution.choosing.survey import survey

Table = dict[str, Any]
# Families of n-tuple patterns, each from small to large. A game's own sets join those that are not shared.
_PLACES = ("1x1", "2", "3", "4 + 2x2")
_SHARED_LINES = ("1x1 + * run 4",)
_SHARED_BLOCKS = ("1x1 + * 2x2", "1x1 + * 3x2")
_LARGE_PLACES = ("2x2", "3x2 + 4", "3x2 + 6")
_LARGE_SHARED = ("1x1 + * 2x2 + * run 4", "2x2 + * 3x2 + * run 5")
# How many games each weight wants. Evolution gets one number from a game, and learning one from each move.
_GAMES_TO_EVOLVE, _GAMES_TO_LEARN = 500, 1
# Even a family's smallest is not tried with less than this share of them.
_LEAST_SHARE = 0.05
# Learning takes a value of 1 for a likely win, so a typical lead is scaled to about this.
_TYPICAL_LEAD = 2
_LONG_RUN = 200_000  # games


def rounded(value: float, digits: int = 2) -> float:
    """So that a setting reads well, and no CPU's last bit can change it."""
    return float(f"{value:.{digits}g}")


def _sized(game: Game, tables: Sequence[Table]) -> Iterator[tuple[int, Table]]:
    for table in tables:
        with contextlib.suppress(SettingError):  # the game does not declare what it needs
            evaluator = make_evaluator(game, table)
            yield evaluator.size, evaluator.description()


def _largest_of_each(
    game: Game, families: Sequence[Sequence[str]], options: Table, room: float
) -> list[Table]:
    picks = []
    for family in families:
        ladder = sorted(
            _sized(game, [{"kind": "n-tuple", "patterns": each, **options} for each in family]),
            key=itemgetter(0),
        )
        picks += [rung for rung in ladder if rung[0] <= room][-1:] or ladder[:1]
    affordable = [pick for pick in picks if pick[0] * _LEAST_SHARE <= room]
    return [table for _, table in affordable or picks[:1]]


def networks_to_evolve(game: Game, games: float) -> list[Table]:
    """They share every weight that they can."""
    sharing = {"symmetric": len(game.symmetries) > 1, "antisymmetric": bool(game.swapped)}
    options = sharing | {"material": bool(survey(game).lead)}
    room, views = games / _GAMES_TO_EVOLVE, len(game.symmetries) * (2 if game.swapped else 1)
    dense = {"kind": "dense", "hidden": [max(32 // views, 1)], **options}
    # The first is taken where there is no time to race. Pieces are lost to neighbours, and won by lines.
    shared = (_SHARED_BLOCKS, _SHARED_LINES) if survey(game).lead else (_SHARED_LINES, _SHARED_BLOCKS)
    families = (*shared, (*_PLACES, *game.patterns))
    return _largest_of_each(game, families, options, room) or [{"kind": "piece-square"}, dense]


def networks_to_learn(game: Game, games: float) -> list[Table]:
    """None is antisymmetric, as learning has the games to find what having the move is worth."""
    lead, views = survey(game).lead, len(game.symmetries)
    options = {"symmetric": views > 1, "material": rounded(_TYPICAL_LEAD / lead, 1) if lead else False}
    width = 128 if games < _LONG_RUN else 256
    nnue = {"kind": "nnue", "hidden": [max(width // views, 1), width // 8], **options}
    families = ((*_LARGE_PLACES, *game.patterns), _LARGE_SHARED)
    return [*_largest_of_each(game, families, options, games / _GAMES_TO_LEARN), nnue]
