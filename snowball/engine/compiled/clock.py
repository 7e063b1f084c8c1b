"""The interpreter's monotonic clock, for kernels. It needs no GIL, and every platform has it."""

import ctypes
import sys

from numba import int32, int64

from snowball.engine.compiled.kernel import caller, inline
from snowball.engine.compiled.memory import Address, words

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
