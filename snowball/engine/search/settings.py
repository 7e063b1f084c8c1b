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
    """`step` is about the least change that games can notice, and is the unit in which evolution moves."""

    default: float
    step: float
    low: float
    high: float


def _gene(default: float, step: float, low: float, high: float) -> Any:
    return Gene(default, step, low, high)


class Settings(Record):
    window: np.float32 = _gene(0.3, 0.1, 0.01, 1000)
    # the table
    depth_preference: np.float32 = _gene(1, 0.3, 0, 10)
    # order
    reply_weight: np.float32 = _gene(1, 0.4, 0, 10)
    history_bonus: np.float32 = _gene(0.02, 0.004, 0.0001, 1)
    history_malus: np.float32 = _gene(1, 0.4, 0, 10)
    killer: np.float32 = _gene(0.5, 0.3, 0, 10)
    offer_rank: np.float32 = _gene(0.0, 0.3, -10, 10)
    value_rank: np.float32 = _gene(0.0, 0.5, 0, 100)
    value_depth: np.float32 = _gene(4, 1, 0, 100)
    # margins
    futility: np.float32 = _gene(0.4, 0.15, 0, 1000)
    futility_per_ply: np.float32 = _gene(0.3, 0.1, 0, 1000)
    deficit_reduction: np.float32 = _gene(0.5, 0.3, 0, 10)
    probcut: np.float32 = _gene(0.3, 0.15, 0, 1000)
    probcut_per_ply: np.float32 = _gene(0.05, 0.02, 0, 1000)
    probcut_share: np.float32 = _gene(0.4, 0.1, 0, 0.75)
    probcut_depth: np.float32 = _gene(3, 1, 1, 100)
    # reductions
    reduction: np.float32 = _gene(1, 0.3, -10, 10)
    reduction_growth: np.float32 = _gene(0.25, 0.08, 0, 2)
    reduction_depth: np.float32 = _gene(0.0, 0.15, -2, 2)
    pv_relief: np.float32 = _gene(0, 0.3, -10, 10)
    history_relief: np.float32 = _gene(0.5, 0.4, -10, 10)
    offer_reduction: np.float32 = _gene(0.5, 0.3, -10, 10)
    capture_reduction: np.float32 = _gene(0, 0.4, -10, 10)
    unknown_reduction: np.float32 = _gene(0, 0.3, 0, 2)
    # extensions
    single_extension: np.float32 = _gene(0.5, 0.25, 0, 1)
    exchange_extension: np.float32 = _gene(0, 0.25, 0, 1)
    singular_extension: np.float32 = _gene(1, 0.3, 0, 1)
    singular_margin: np.float32 = _gene(0.2, 0.1, 0, 1000)
    fade: np.float32 = _gene(0, 0.2, 0, 1)
    twofold: np.float32 = _gene(0, 0.2, 0, 1)
    lmp: np.float32 = _gene(100, 1, 0, 256)


SETTINGS, settings_at = Settings.dtype(), Settings.view()
GENES: dict[str, Gene] = {name: gene for name, gene in vars(Settings).items() if isinstance(gene, Gene)}


def checked_settings(given: object) -> dict[str, float]:
    """Every setting, with the defaults for those left out."""
    if not isinstance(given, Mapping):
        raise SettingError(f"search settings are a dict of names and numbers, not {brief(given)}")
    for name in given:
        if name not in GENES:
            raise unknown("search setting", name, GENES)
    return {
        name: checked(name, given.get(name, gene.default), Annotated[float, between(gene.low, gene.high)])
        for name, gene in GENES.items()
    }


def as_row(settings: Mapping[str, float]) -> np.ndarray:
    return np.array([settings[name] for name in GENES], np.float32)


DEFAULTS = {name: float(gene.default) for name, gene in GENES.items()}
