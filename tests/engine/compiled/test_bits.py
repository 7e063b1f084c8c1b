import random

import numpy as np
import pytest

from snowball.engine.compiled.bits import (
    float_bits,
    highest_bit,
    lowest_bit,
    popcount,
    reverse_bits,
    reverse_three,
    scramble,
)
from snowball.engine.compiled.kernel import kernel

_rng = random.Random(0)
WORDS = [0, -1, -(2**63), 2**63 - 1, *(1 << bit for bit in range(63))]
WORDS += [_rng.randrange(-(2**63), 2**63) for _ in range(300)]


@kernel("int64(int64)")
def _popcount(word):
    return popcount(word)


@kernel("int64(int64)")
def _lowest_bit(word):
    return lowest_bit(word)


@kernel("int64(int64)")
def _highest_bit(word):
    return highest_bit(word)


@kernel("int64(int64, int64)")
def _reverse_bits(word, width):
    return reverse_bits(word, width)


@kernel("int64(int64)")
def _scramble(word):
    return scramble(word)


@kernel("int64(float32)")
def _float_bits(number):
    return float_bits(number)


def set_bits(word, width=64):
    return [bit for bit in range(width) if word >> bit & 1]


def test_popcount():
    for word in WORDS:
        assert _popcount(word) == popcount(word) == len(set_bits(word))


def test_highest_bit():
    for word in WORDS:
        assert _highest_bit(word) == highest_bit(word) == max(set_bits(word), default=-1)


def test_lowest_bit():
    for word in WORDS:
        assert _lowest_bit(word) == lowest_bit(word) == min(set_bits(word), default=64)


@pytest.mark.parametrize("width", [1, 24, 35, 63, 64])
def test_reverse_bits(width):
    for word in WORDS:
        expected = sum(1 << width - 1 - bit for bit in set_bits(word, width))
        assert _reverse_bits(word, width) % 2**64 == reverse_bits(word, width) == expected


@kernel("int64(int64, int64, int64, int64, int64)")
def _one_of_three_reversed(a, b, c, width, which):
    return reverse_three(a, b, c, width)[which]


@pytest.mark.parametrize("width", [1, 35, 63])
def test_reverse_three(width):
    for words in zip(WORDS, WORDS[1:], WORDS[2:], strict=False):
        found = [_one_of_three_reversed(*words, width, which) for which in range(3)]
        assert found == [reverse_bits(word, width) for word in words]


def test_scramble_is_splitmix64():
    assert _scramble(0) % 2**64 == 0xE220A8397B1DCDAF
    for word in WORDS:
        z = (word + 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        assert _scramble(word) % 2**64 == z ^ z >> 31


@pytest.mark.parametrize("number", [0.0, -0.0, 1.0, -1.5, 1e-40, 3e38, -np.inf])
def test_float_bits(number):
    assert _float_bits(number) == np.float32(number).view(np.int32)
