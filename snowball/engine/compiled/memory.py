"""Typed views of raw addresses. Python allocates with NumPy; kernels see only the address."""

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import DTypeLike

CACHE_LINE = 64


def aligned_zeros(count: int, dtype: DTypeLike) -> np.ndarray:
    """Zeros that start on a cache line and share none with other data."""
    size = count * np.dtype(dtype).itemsize
    raw = np.zeros(size + 2 * CACHE_LINE, np.uint8)
    start = -address_of(raw) % CACHE_LINE
    return raw[start : start + size].view(dtype)


def address_of(array: np.ndarray) -> int:
    """Where an array's data starts. The caller keeps the array alive."""
    if not array.flags.c_contiguous:
        raise ValueError("kernels need contiguous arrays")
    return array.ctypes.data


def struct(*names: str, **typed: DTypeLike) -> np.dtype:
    """A record type: `names` are int64 fields."""
    return np.dtype([*((name, np.int64) for name in names), *typed.items()], align=True)


def struct_view(dtype: np.dtype) -> Any:
    """Make `at(address, index)`, which gives a kernel that element of an array of records."""
    record = numba.from_dtype(dtype)

    @intrinsic
    def at(typing: Any, address: Any, index: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            offset = builder.mul(values[1], values[1].type(dtype.itemsize))
            return builder.inttoptr(builder.add(values[0], offset), context.get_value_type(record))

        return record(numba.int64, numba.int64), generate

    return at


def _pointer_view(element: Any) -> Any:
    pointer = numba.types.CPointer(element)

    @intrinsic
    def view(typing: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            return builder.inttoptr(values[0], context.get_value_type(pointer))

        return pointer(numba.int64), generate

    return view


words = _pointer_view(numba.int64)
ints = _pointer_view(numba.int32)
signed_bytes = _pointer_view(numba.int8)
floats = _pointer_view(numba.float32)


@intrinsic
def fetch_and_add(typing: Any, address: Any, amount: Any) -> Any:
    """Add to a word that threads share, and return what it held."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        word = builder.inttoptr(values[0], values[1].type.as_pointer())
        return builder.atomic_rmw("add", word, values[1], "monotonic")

    return numba.int64(numba.int64, numba.int64), generate


@intrinsic
def read_shared(typing: Any, address: Any) -> Any:
    """Read a word that another thread may change."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        word = values[0].type
        return builder.load_atomic(builder.inttoptr(values[0], word.as_pointer()), "monotonic", 8, typ=word)

    return numba.int64(numba.int64), generate
