"""Typed views of raw addresses. Python allocates with NumPy; kernels see only the address."""

import ctypes
import sys
from collections.abc import Callable
from typing import Annotated, Any, Protocol, Self, SupportsIndex, TypeVar, get_type_hints

import numba
import numpy as np
from llvmlite import ir
from numba import int32, int64
from numpy.typing import DTypeLike

from snowball.engine.compiled.kernel import call_llvm, caller, inline, instruction, llvm_type

CACHE_LINE = 64
_WORD = llvm_type(numba.int64)
WORD_BYTES, FLOAT_BYTES = np.dtype(np.int64).itemsize, np.dtype(np.float32).itemsize
INT_BYTES = np.dtype(np.int32).itemsize

Address = int
# A record's `int` fields have 64 bits. These are narrower in memory, and widen when a kernel reads them.
Int32 = Annotated[int, np.int32]
Int16 = Annotated[int, np.int16]
Int8 = Annotated[int, np.int8]
_FIELD_TYPES = {int: np.int64, Int32: np.int32, Int16: np.int16, Int8: np.int8}
T = TypeVar("T")


class Pointer(Protocol[T]):
    """An array in a kernel, with no length and no check of bounds."""

    def __getitem__(self, index: SupportsIndex) -> T: ...
    def __setitem__(self, index: SupportsIndex, value: T) -> None: ...


Words = Pointer[int]
Floats = Pointer[np.float32]
Ints = Pointer[int]


def aligned_zeros(count: int, dtype: DTypeLike) -> np.ndarray:
    """Zeros that start on a cache line and share none with other data."""
    size = count * np.dtype(dtype).itemsize
    raw = np.zeros(size + 2 * CACHE_LINE, np.uint8)
    start = -address_of(raw) % CACHE_LINE
    return raw[start : start + size].view(dtype)


def address_of(array: np.ndarray) -> Address:
    """Where an array's data starts. The caller keeps the array alive."""
    if not array.flags.c_contiguous:
        raise ValueError("kernels need contiguous arrays")
    return array.ctypes.data


class Record:
    """A subclass declares a record: its annotations are the fields, in order."""

    @classmethod
    def dtype(cls) -> np.dtype:
        fields = get_type_hints(cls, include_extras=True)
        return np.dtype([(name, _FIELD_TYPES.get(kind, kind)) for name, kind in fields.items()], align=True)

    @classmethod
    def offset(cls, field: str) -> int:
        return numba.from_dtype(cls.dtype()).offset(field)

    @classmethod
    def view(cls) -> Callable[[Address, int], Self]:
        """Make `at(address, index)`, which gives a kernel that element of an array of records."""
        record = numba.from_dtype(cls.dtype())

        @instruction(record(numba.int64, numba.int64))
        def at(builder: Any, address: Address, index: int) -> Any:
            offset = builder.mul(index, _WORD(record.size))
            return builder.inttoptr(builder.add(address, offset), llvm_type(record))

        return at


def _pointer_view(element: Any) -> Callable[[Address], Pointer[Any]]:
    kind = numba.types.CPointer(element)
    return instruction(kind(numba.int64))(lambda builder, address: builder.inttoptr(address, llvm_type(kind)))


words: Callable[[Address], Words] = _pointer_view(numba.int64)
ints: Callable[[Address], Ints] = _pointer_view(numba.int32)
signed_bytes: Callable[[Address], Pointer[int]] = _pointer_view(numba.int8)
floats: Callable[[Address], Floats] = _pointer_view(numba.float32)


@instruction(numba.int64(numba.int64, numba.int64))
def fetch_and_add(builder: Any, address: Address, amount: int) -> int:
    """Add to a word that threads share, and return what it held."""
    return builder.atomic_rmw("add", builder.inttoptr(address, _WORD.as_pointer()), amount, "monotonic")


@instruction(numba.int64(numba.int64))
def read_shared(builder: Any, address: Address) -> int:
    """Read a word that another thread may change."""
    pointer = builder.inttoptr(address, _WORD.as_pointer())
    return builder.load_atomic(pointer, "monotonic", WORD_BYTES, typ=_WORD)


@instruction(numba.void(numba.int64))
def prefetch(builder: Any, address: Address) -> None:
    """Have the CPU begin to fetch a cache line that will be read soon."""
    pointer = builder.inttoptr(address, ir.IntType(8).as_pointer())
    for_reading, in_every_cache, as_data = map(ir.IntType(32), (0, 3, 1))
    call_llvm(builder, "prefetch.p0", ir.VoidType(), pointer, for_reading, in_every_cache, as_data)


_WRITES_ITS_RESULT = sys.version_info >= (3, 13)
_call_writing, _call_returning = caller(int32(int64)), caller(int64())


def clock_address() -> Address:
    name = "PyTime_PerfCounterRaw" if _WRITES_ITS_RESULT else "_PyTime_GetPerfCounter"
    return ctypes.cast(getattr(ctypes.pythonapi, name), ctypes.c_void_p).value or 0


@inline
def nanoseconds(clock: Address, buffer: Address) -> int:
    if _WRITES_ITS_RESULT:
        _call_writing(clock, (buffer,))
        return words(buffer)[0]
    return _call_returning(clock, ())
