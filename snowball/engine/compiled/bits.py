"""Bit operations on int64 words. Each is one or two instructions in a kernel."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import overload

from snowball.engine.compiled.kernel import call_llvm, inline, instruction

_ALL, _WORD = 2**64 - 1, ir.IntType(64)
_THREE = numba.types.UniTuple(numba.int64, 3)
_UNARY = numba.int64(numba.int64)


def popcount(bits: int) -> int:
    """How many bits are set."""
    return (int(bits) & _ALL).bit_count()


def lowest_bit(bits: int) -> int:
    """The index of the lowest set bit, or 64 if there is none."""
    return (int(bits) & -int(bits)).bit_length() - 1 if bits else 64


def highest_bit(bits: int) -> int:
    """The index of the highest set bit, or -1 if there is none."""
    return (int(bits) & _ALL).bit_length() - 1


def reverse_bits(bits: int, width: int) -> int:
    """The low `width` bits in the opposite order."""
    return int(f"{int(bits) & _ALL:064b}"[::-1], 2) >> (64 - width)


def reverse_three(a: int, b: int, c: int, width: int) -> tuple[int, int, int]:
    """`reverse_bits` of each. In a kernel they share one vector's instructions."""
    return reverse_bits(a, width), reverse_bits(b, width), reverse_bits(c, width)


def shift_right(bits: int, places: int) -> int:
    """Shift by 0 to 63 places and bring in zeros, where `>>` would bring in copies of the top bit."""
    shifted = (int(bits) & _ALL) >> (int(places) & 63)
    return shifted - 2**64 if shifted >> 63 else shifted


@instruction(numba.int64(numba.int64, numba.int64))
def _shift_right(builder: Any, bits: int, places: int) -> int:
    return builder.lshr(bits, builder.and_(places, _WORD(63)))


@instruction(_UNARY)
def _popcount(builder: Any, bits: int) -> int:
    return builder.ctpop(bits)


@instruction(_UNARY)
def _lowest_bit(builder: Any, bits: int) -> int:
    return builder.cttz(bits, ir.IntType(1)(0))


@instruction(_UNARY)
def _highest_bit(builder: Any, bits: int) -> int:
    return builder.sub(_WORD(63), builder.ctlz(bits, ir.IntType(1)(0)))


@instruction(numba.int64(numba.int64, numba.int64))
def _reverse_bits(builder: Any, bits: int, width: int) -> int:
    return builder.lshr(builder.bitreverse(bits), builder.sub(_WORD(64), width))


@instruction(_THREE(numba.int64, numba.int64, numba.int64, numba.int64))
def _reverse_three(builder: Any, a: int, b: int, c: int, width: int) -> tuple[int, int, int]:
    kind, lanes = ir.VectorType(_WORD, 4), [ir.IntType(32)(lane) for lane in range(3)]
    vector = ir.Constant(kind, None)
    for lane, word in zip(lanes, (a, b, c), strict=True):
        vector = builder.insert_element(vector, word, lane)
    vector, spare = call_llvm(builder, "bitreverse.v4i64", kind, vector), builder.sub(_WORD(64), width)
    words = [builder.lshr(builder.extract_element(vector, lane), spare) for lane in lanes]
    return cgutils.pack_array(builder, words)


_INLINED = {"jit_options": {"forceinline": True}, "strict": False}
overload(popcount, **_INLINED)(lambda bits: lambda bits: _popcount(bits))
overload(lowest_bit, **_INLINED)(lambda bits: lambda bits: _lowest_bit(bits))
overload(highest_bit, **_INLINED)(lambda bits: lambda bits: _highest_bit(bits))
overload(shift_right, **_INLINED)(lambda bits, places: lambda bits, places: _shift_right(bits, places))
overload(reverse_three, **_INLINED)(
    lambda a, b, c, width: lambda a, b, c, width: _reverse_three(a, b, c, width)
)
overload(reverse_bits, **_INLINED)(lambda bits, width: lambda bits, width: _reverse_bits(bits, width))


@instruction(numba.int64(numba.float32))
def float_bits(builder: Any, number: np.float32) -> int:
    """A float32's bit pattern, as a signed integer."""
    return builder.sext(builder.bitcast(number, ir.IntType(32)), _WORD)


@instruction(numba.float32(numba.int64))
def float_from_bits(builder: Any, bits: int) -> np.float32:
    return builder.bitcast(builder.trunc(bits, ir.IntType(32)), ir.FloatType())


@inline
def scramble(word: int) -> int:
    """SplitMix64: a well-mixed word for each input. For kernels only, where integers wrap."""
    word += -0x61C8864680B583EB
    word = (word ^ (word >> 30 & 0x3FFFFFFFF)) * -0x40A7B892E31B1A47
    word = (word ^ (word >> 27 & 0x1FFFFFFFFF)) * -0x6B2FB644ECCEEE15
    return word ^ (word >> 31 & 0x1FFFFFFFF)
