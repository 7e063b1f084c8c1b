"""The selective search's settings, which evolution can tune for a player.

Depths are in plies. Margins are in swings: one swing is how much the player's own value changes, on average,
over two random plies. So the same settings suit an evaluator of any scale.
"""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

import numpy as np

from snowball.engine.compiled.memory import Record
from snowball.errors import SettingError, brief, unknown
from snowball.support.settings import between, checked


class Gene(NamedTuple):
    """`step` is about the least change that games can notice, and is the unit in which evolution moves.

    Stored runs count in these steps, and list the settings in this order.
    """

    default: float
    step: float
    low: float
    high: float


def _gene(default: float, step: float, low: float, high: float) -> Any:
    return Gene(default, step, low, high)


class Settings(Record):
    # The aspiration window's first half-width.
    window: float = _gene(0.3, 0.12, 0.01, 1000)
    # In a full bucket of the table, the moves of age that a ply of depth makes up for.
    depth_preference: float = _gene(0.25, 0.1, 0, 1000)

    # A best move gains this share of a full history for each ply of depth, squared. Those tried before it
    # lose `history_malus` times as much.
    history_bonus: float = _gene(0.02, 0.008, 0, 1)
    history_malus: float = _gene(1, 0.5, 0, 10)
    # What the history after the last move, and being the killer, add to a move's plain history.
    reply_weight: float = _gene(1, 0.5, 0, 10)
    killer: float = _gene(0.5, 0.3, 0, 10)

    futility: float = _gene(0.5, 0.3, 0, 1000)
    futility_per_ply: float = _gene(0.5, 0.2, 0, 1000)

    # The terms of a late move's reduction.
    reduction: float = _gene(1, 0.5, -1000, 10)
    reduction_growth: float = _gene(0.25, 0.1, 0, 2)
    deficit_reduction: float = _gene(0.5, 0.4, 0, 10)
    offer_reduction: float = _gene(0.5, 0.5, -10, 10)
    pv_relief: float = _gene(0.25, 0.5, -10, 10)
    history_relief: float = _gene(0.5, 0.6, -10, 10)

    single_extension: float = _gene(1, 0.3, 0, 1)
    # The share of a value that is lost by the time that lack of progress would draw the game.
    fade: float = _gene(0.5, 0.25, 0, 1)


SETTINGS, settings_at = Settings.dtype(), Settings.view()
GENES: dict[str, Gene] = {name: gene for name, gene in vars(Settings).items() if isinstance(gene, Gene)}
DEFAULTS = {name: float(gene.default) for name, gene in GENES.items()}
_RANGES: dict[str, Any] = {
    name: Annotated[float, between(gene.low, gene.high)] for name, gene in GENES.items()
}


def checked_settings(given: object) -> dict[str, float]:
    """Every setting, with the defaults for those left out."""
    if not isinstance(given, Mapping):
        raise SettingError(f"search settings are a dict of names and numbers, not {brief(given)}")
    for name in given:
        if name not in GENES:
            raise unknown("search setting", name, GENES)
    # A player is made in every generation, and mostly has the very defaults.
    changed = (name for name in given if given[name] is not DEFAULTS[name])
    return DEFAULTS | {name: checked(name, given[name], _RANGES[name]) for name in changed}


def as_row(settings: Mapping[str, float]) -> np.ndarray:
    return np.array([settings[name] for name in GENES], float)
