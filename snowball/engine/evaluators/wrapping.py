"""The kernels that call a user's function and its gradient, and the memory that they read."""

import types
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from snowball.engine.compiled.bits import lowest_bit
from snowball.engine.compiled.dependencies import copy_function
from snowball.engine.compiled.diagnosis import diagnose, source_of, with_hint
from snowball.engine.compiled.kernel import Kernel, refuse_disabled_jit
from snowball.engine.compiled.memory import FLOAT_BYTES, WORD_BYTES, Address, floats, words
from snowball.engine.evaluators.base import Evaluator, Layout
from snowball.engine.game.interface import Game
from snowball.engine.game.position import BACKWARD, MAX_INPUTS, POSITION_TYPE, VALUE, Position, call_inputs
from snowball.errors import KernelError

# A user's code may allocate, and a bad index or a division by zero must raise, as it does in Python.
_OPTIONS = {"error_model": "python", "boundscheck": True, "_nrt": True}


def _jitable_copy(function: types.FunctionType, copies: dict[object, Any]) -> types.FunctionType:
    """A copy that calls copies of the plain functions of its module, and of other evaluators' functions.

    Numba compiles a function once, with the globals and options of that moment. A copy sees the
    constants of a cell that was run again, and has its bounds checked even if it is marked `inline`.
    """

    def linked(name: str, value: Any) -> Any:
        if isinstance(value, Evaluator) and hasattr(value, "function"):
            return _jitable_copy(value.function, copies)
        is_helper = isinstance(value, types.FunctionType) and value.__module__ == function.__module__
        return _jitable_copy(value, copies) if is_helper else value

    if function not in copies:
        register_jitable(forceinline=True, **_OPTIONS)(copy_function(function, linked, copies))
    return copies[function]


# Before the weights of one that reads inputs: the address of the game's `inputs`, and room to list them.
_ROOM_BYTES = WORD_BYTES * (1 + MAX_INPUTS)


def _weights_offset(arity: int) -> int:
    """In bytes. `arity` is how many of (position, weights, inputs) the function takes."""
    return _ROOM_BYTES if arity == 3 else 0


def layout_for(game: Game, arity: int, size: int) -> Layout:
    first = _weights_offset(arity) // FLOAT_BYTES
    return Layout.blank(first + size, first + np.arange(size), [game.inputs.address] if first else [])


def inputs_on(game: Game, position: Position) -> np.ndarray:
    """What `_with_inputs` lists, in plain Python."""
    both = [int(word) for word in game.inputs.function(position)]
    return np.array([at for at in range(MAX_INPUTS) if both[at // 64] >> at % 64 & 1], np.int64)


@register_jitable(forceinline=True, **_OPTIONS)
def _position_only(position: Position, memory: Address, size: int) -> tuple[Any, ...]:
    return (position,)


@register_jitable(forceinline=True, **_OPTIONS)
def _with_weights(position: Position, memory: Address, size: int) -> tuple[Any, ...]:
    return position, numba.carray(floats(memory), size)


@register_jitable(forceinline=True, **_OPTIONS)
def _with_inputs(position: Position, memory: Address, size: int) -> tuple[Any, ...]:
    low, high = call_inputs(words(memory)[0], (position,))
    room, count = words(memory + WORD_BYTES), 0
    for first, bits in ((0, low), (64, high)):
        while bits:
            room[count] = first + lowest_bit(bits)
            count += 1
            bits &= bits - 1
    return position, numba.carray(floats(memory + _ROOM_BYTES), size), numba.carray(room, count)


_ARGUMENTS = {1: _position_only, 2: _with_weights, 3: _with_inputs}
_ARGUMENT_TYPES = (POSITION_TYPE, numba.float32[::1], numba.int64[::1])

# The two kernels below read these. Each evaluator has copies of them, with its own values in their place.
_function: Any = None
_arguments: Any = None
_size = _offset = 0
_complaint = ""


def _value(position: Position, memory: Address) -> np.float32:
    """An exception cannot leave a kernel, so it becomes NaN, which the search reports."""
    try:
        return np.float32(_function(*_arguments(position, memory, _size)))
    except Exception:
        return np.float32(np.nan)


def _backward(position: Position, memory: Address, gradient: Address, factor: np.float32) -> None:
    """There is no value to carry a failure, so it raises for `call_kernel` to hear, and says whose it is."""
    slopes = numba.carray(floats(gradient + _offset), _size)
    # Numba cannot compile `f(*arguments, slopes, factor)`.
    arguments = _arguments(position, memory, _size) + (slopes, factor)  # noqa: RUF005
    try:
        _function(*arguments)
        return
    except Exception:
        pass
    raise RuntimeError(_complaint)


def wrapped(function: Any, title: str, arity: int, size: int, cache: bool, *, is_gradient: bool) -> Kernel:
    """The compiled kernel that calls a function, or `KernelError` in one line that starts with `title`.

    It is no closure, as Numba's cache would pickle the function to know it, and no two copies pickle alike.
    """
    refuse_disabled_jit()
    names = globals() | {
        "_function": _jitable_copy(function, {}),
        "_arguments": _ARGUMENTS[arity],
        "_size": size,
        "_offset": _weights_offset(arity),
        "_complaint": f"{title}{source_of(function)} failed: look for a bad index or a division by zero",
    }
    wrapper, signature = (_backward, BACKWARD) if is_gradient else (_value, VALUE)
    kernel = Kernel(types.FunctionType(wrapper.__code__, names), signature, cache, allocates=True)
    try:
        _ = kernel.address
    except Exception as error:
        reason = _diagnosis(function, arity, is_gradient, error)
        raise KernelError(f"{title} does not compile: {reason}") from None
    return kernel


def _diagnosis(function: Any, arity: int, is_gradient: bool, from_wrapper: Exception) -> str:
    """Compile the function alone, as the error then points into it and not at the wrapper."""
    arguments = _ARGUMENT_TYPES[:arity] + ((numba.float32[::1], numba.float32) if is_gradient else ())
    source = source_of(function)
    try:
        alone = numba.njit(arguments, **_OPTIONS)(_jitable_copy(function, {}))
    except Exception as error:
        return diagnose(error, source)
    returned = alone.nopython_signatures[0].return_type
    if is_gradient or isinstance(returned, numba.types.Integer | numba.types.Float | numba.types.Boolean):
        return diagnose(from_wrapper, source)
    return with_hint(f"it must return one number, not {returned}") + source
