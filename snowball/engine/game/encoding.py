"""Many positions at once as the networks' inputs."""

import numpy as np
from numba import int64, void
from numpy.typing import ArrayLike

from snowball.engine.compiled.kernel import kernel
from snowball.engine.compiled.memory import Address, address_of, words
from snowball.engine.game.features import Features
from snowball.engine.game.position import call_inputs, call_phase, position_at


@kernel(void(int64, int64, int64, int64))
def _write_inputs(inputs: Address, positions: Address, count: int, out: Address) -> None:
    for index in range(count):
        words(out)[2 * index], words(out)[2 * index + 1] = call_inputs(
            inputs, (position_at(positions, index),)
        )


@kernel(void(int64, int64, int64, int64))
def _write_phases(phase: Address, positions: Address, count: int, out: Address) -> None:
    for index in range(count):
        words(out)[index] = call_phase(phase, (position_at(positions, index),))


def as_children(positions: ArrayLike) -> np.ndarray:
    """Rows of three words, laid out for `position_at`."""
    rows = np.asarray(positions, np.int64).reshape(-1, 3)
    children = np.zeros((len(rows), 4), np.int64)
    children[:, :3] = rows
    return children


def input_bits(game: Features, positions: np.ndarray) -> np.ndarray:
    """For each row of three words, a row of zeros and ones: the game's inputs."""
    children, packed = as_children(positions), np.zeros((len(positions), 2), "<i8")
    _write_inputs(game.inputs.address, address_of(children), len(children), address_of(packed))
    return np.unpackbits(packed.view(np.uint8), axis=1, count=len(game.material), bitorder="little")


def phases_of(game: Features, positions: np.ndarray) -> np.ndarray:
    children, phases = as_children(positions), np.zeros(len(positions), np.int64)
    _write_phases(game.phase.address, address_of(children), len(children), address_of(phases))
    return phases.clip(0, game.phases - 1)
