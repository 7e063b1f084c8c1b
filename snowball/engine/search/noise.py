"""A population of mirrored pairs that is described, not stored."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numba import int64, void

from snowball.engine.compiled.kernel import kernel
from snowball.engine.compiled.memory import FLOAT_BYTES, Address, address_of, floats, words
from snowball.errors import SettingError
from snowball.support.streams import stream

NOISE_SPAN = 1 << 21


@functools.lru_cache(maxsize=2)
def _noise_table(seed: int, size: int) -> np.ndarray:
    return stream(seed, "noise").standard_normal(NOISE_SPAN + size, np.float32)


@kernel(void(int64, int64, int64, int64, int64, int64))
def _add_slices(
    total: Address, size: int, table: Address, offsets: Address, factors: Address, count: int
) -> None:
    sums = floats(total)
    for pair in range(count):
        factor, noise = floats(factors)[pair], floats(table + FLOAT_BYTES * words(offsets)[pair])
        for at in range(size if factor else 0):
            sums[at] += factor * noise[at]


@dataclass(frozen=True, eq=False)
class MirroredPairs:
    """Individuals 2i and 2i + 1 are `mean ± sigma × noise(i)`.

    Each noise vector is a slice of one table of normal numbers (Salimans et al., 2017), so a generation
    draws only its offsets, and the kernels build each network as its game starts.
    """

    mean: np.ndarray
    sigma: np.ndarray
    seed: int
    offsets: np.ndarray

    @property
    def table(self) -> np.ndarray:
        return _noise_table(self.seed, len(self.mean))

    def checked(self, vector: Callable[[np.ndarray], np.ndarray]) -> "MirroredPairs":
        """The same pairs as the kernels need them. `vector` checks and converts the mean and sigma."""
        offsets = np.asarray(self.offsets)
        if (
            offsets.ndim != 1
            or offsets.dtype.kind not in "iu"
            or ((offsets < 0) | (offsets > NOISE_SPAN)).any()
        ):
            raise SettingError(f"noise offsets must be a list of whole numbers from 0 to {NOISE_SPAN}")
        return MirroredPairs(vector(self.mean), vector(self.sigma), self.seed, offsets.astype(np.int64))

    def noise(self, pair: int) -> np.ndarray:
        return self.table[self.offsets[pair] :][: len(self.mean)]

    def weighted_noise(self, factors: np.ndarray) -> np.ndarray:
        """The sum of each pair's noise times its factor: in order, where BLAS's would depend on the CPU."""
        total, table = np.zeros(len(self.mean), np.float32), self.table
        offsets, factors = self.offsets.astype(np.int64), factors.astype(np.float32)
        arrays = address_of(table), address_of(offsets), address_of(factors)
        _add_slices(address_of(total), len(total), *arrays, len(factors))
        return total

    def __len__(self) -> int:
        return 2 * len(self.offsets)

    def __getitem__(self, index: int) -> np.ndarray:
        step = self.sigma * self.noise(index // 2)
        return self.mean - step if index % 2 else self.mean + step

    def __array__(self, dtype: object = None, copy: object = None) -> np.ndarray:
        return np.array([self[index] for index in range(len(self))])
