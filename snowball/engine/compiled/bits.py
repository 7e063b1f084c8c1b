"""Bit operations on int64 words. Each is one or two instructions in a kernel."""

from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic, overload

from snowball.engine.compiled.kernel import inline

_ALL = 2**64 - 1
_UNARY = numba.int64(numba.int64)


def popcount(bits: int) -> int:
    """How many bits are set."""
    return (int(bits) & _ALL).bit_count()


def lowest_bit(bits: int) -> int:
    """The index of the lowest set bit, or 64 if there is none."""
    return (int(bits) & -int(bits)).bit_length() - 1 if bits else 64


def reverse_bits(bits: int, width: int) -> int:
    """The low `width` bits in the opposite order."""
    return int(f"{int(bits) & _ALL:064b}"[::-1], 2) >> (64 - width)


@intrinsic
def _popcount(typing: Any, bits: Any) -> Any:
    return _UNARY, lambda context, builder, _, values: builder.ctpop(values[0])


@intrinsic
def _lowest_bit(typing: Any, bits: Any) -> Any:
    return _UNARY, lambda context, builder, _, values: builder.cttz(values[0], ir.IntType(1)(0))


@intrinsic
def _reverse_bits(typing: Any, bits: Any, width: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.lshr(builder.bitreverse(values[0]), builder.sub(values[1].type(64), values[1]))

    return numba.int64(numba.int64, numba.int64), generate


_INLINED = {"jit_options": {"forceinline": True}, "strict": False}
overload(popcount, **_INLINED)(lambda bits: lambda bits: _popcount(bits))
overload(lowest_bit, **_INLINED)(lambda bits: lambda bits: _lowest_bit(bits))
overload(reverse_bits, **_INLINED)(lambda bits, width: lambda bits, width: _reverse_bits(bits, width))


@intrinsic
def float_bits(typing: Any, number: Any) -> Any:
    """A float32's bit pattern, as a signed integer."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.sext(builder.bitcast(values[0], ir.IntType(32)), ir.IntType(64))

    return numba.int64(numba.float32), generate


@intrinsic
def float_from_bits(typing: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.bitcast(builder.trunc(values[0], ir.IntType(32)), ir.FloatType())

    return numba.float32(numba.int64), generate


@inline
def scramble(word: int) -> int:
    """SplitMix64: a well-mixed word for each input. For kernels only, where integers wrap."""
    word += -0x61C8864680B583EB
    word = (word ^ (word >> 30 & 0x3FFFFFFFF)) * -0x40A7B892E31B1A47
    word = (word ^ (word >> 27 & 0x1FFFFFFFFF)) * -0x6B2FB644ECCEEE15
    return word ^ (word >> 31 & 0x1FFFFFFFF)
