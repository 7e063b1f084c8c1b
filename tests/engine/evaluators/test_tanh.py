import numpy as np
import pytest

from snowball.engine.compiled.kernel import kernel
from snowball.engine.compiled.memory import address_of, floats
from snowball.engine.compiled.vectors import LANES, load, store, tanh


@kernel("void(int64, int64)")
def _tanh_in_place(address, count):
    for index in range(0, count, LANES):
        store(floats(address), index, tanh(load(floats(address), index)))


def fast_tanh(x):
    result = x.copy()
    _tanh_in_place(address_of(result), len(result) // LANES * LANES)
    return result


@pytest.fixture(scope="module")
def x():
    return np.concatenate([np.linspace(0, 10, 2**20), np.geomspace(1e-30, 1e38, 2**12)]).astype(np.float32)


def test_it_is_within_its_documented_error(x):
    assert np.abs(fast_tanh(x) - np.tanh(x.astype(np.float64))).max() < 1e-6


def test_it_is_odd_and_bounded(x):
    np.testing.assert_array_equal(fast_tanh(-x), -fast_tanh(x))
    assert fast_tanh(x).max() <= 1
