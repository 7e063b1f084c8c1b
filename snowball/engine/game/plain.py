"""Running a game's rules in plain Python, where integers wrap as compiled ones do and a loop can be ended."""

import operator
import sys
from collections.abc import Callable
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

from snowball.engine.compiled import bits
from snowball.engine.compiled.dependencies import copy_function, is_library
from snowball.engine.game.position import Position, add_move

MAX_STEPS = 500_000  # lines of Python, for one call of a rule


class Word(int):
    """An int64. One past its range becomes `Unsigned`, as such a constant does in Numba."""

    __array_ufunc__ = None  # NumPy's integers leave their operations with a word to it

    def __new__(cls, number: Any) -> "Word":
        return super().__new__(cls, (int(number) + 2**63) % 2**64 - 2**63)

    def __invert__(self) -> "Word":
        return type(self)(~int(self))

    def __neg__(self) -> "Word":
        return type(self)(-int(self))


class Unsigned(Word):
    def __new__(cls, number: Any) -> "Unsigned":
        return int.__new__(cls, int(number) % 2**64)


def _wrapping(name: str, is_reflected: bool) -> Callable[[Any, Any], Any]:
    operation, is_shift = getattr(operator, f"__{name}__"), name.endswith("shift")

    def method(left: Any, right: Any) -> Any:
        if is_reflected:
            left, right = right, left
        if not all(isinstance(each, int | np.integer | np.bool_) for each in (left, right)):
            return operation(*(int(each) if isinstance(each, Word) else each for each in (left, right)))
        deciding = (left,) if is_shift else (left, right)
        kind = Unsigned if all(isinstance(each, Unsigned | np.unsignedinteger) for each in deciding) else Word
        if name in ("floordiv", "mod") and not right:
            return kind(0)
        # A CPU reads six bits of a shift's length.
        return kind(operation(int(left), int(right) & 63 if is_shift else int(right)))

    return method


for _name in ("add", "sub", "mul", "floordiv", "mod", "and", "or", "xor", "lshift", "rshift"):
    setattr(Word, f"__{_name}__", _wrapping(_name, is_reflected=False))
    setattr(Word, f"__r{_name}__", _wrapping(_name, is_reflected=True))


class Endless(BaseException):
    """A rule took too many steps. No `except Exception` in the rule can catch this."""


class MoveList(dict[int, list[int]]):
    """What `generate` is given in place of an address."""

    latest_count = 0


def _add_move(moves: MoveList, count: int, after: Position, code: int, progress: bool) -> int:
    moves[int(count)] = [int(Word(word)) for word in (*after, int(code) * 2 + int(progress))]
    moves.latest_count = Word(count + 1)
    return moves.latest_count


def _giving_words(function: Callable[..., int]) -> Callable[..., int]:
    return lambda *words: Word(function(*map(int, words)))


class _Module:
    def __init__(self, module: ModuleType, convert: Callable[[Any], Any]) -> None:
        self._module, self._convert = module, convert

    def __getattr__(self, name: str) -> Any:
        value = self.__dict__[name] = self._convert(getattr(self._module, name))
        return value


class PlainRules:
    """Calls copies of functions, in which each constant is a `Word` and each helper is such a copy too."""

    def __init__(self) -> None:
        self.steps = 0
        self._limit, self._functions = 0, dict[FunctionType, FunctionType]()
        primitives = bits.popcount, bits.lowest_bit, bits.reverse_bits, bits.shift_right
        self._stand_ins: dict[int, Any] = {id(each): _giving_words(each) for each in primitives}
        self._stand_ins |= {id(add_move): _add_move, id(np.int64): Word, id(numba.int64): Word}
        self._stand_ins |= {id(np.uint64): Unsigned, id(numba.uint64): Unsigned}

    def _convert(self, value: Any) -> Any:
        if id(value) in self._stand_ins:
            return self._stand_ins[id(value)]
        if type(value) in (int, np.int64, np.uint64):
            return Unsigned(value) if value >= 2**63 or isinstance(value, np.uint64) else Word(value)
        if type(value) is tuple:
            return tuple(map(self._convert, value))
        if isinstance(value, CodeType):
            return value.replace(co_consts=self._convert(value.co_consts))
        if isinstance(value, ModuleType):
            return _Module(value, self._convert)
        if isinstance(value, numba.core.dispatcher.Dispatcher):
            return self._convert(value.py_func)
        if not isinstance(value, FunctionType) or is_library(value):
            return value
        if value not in self._functions:
            copy = copy_function(value, lambda _, each: self._convert(each), self._functions)
            copy.__code__ = self._convert(value.__code__)
        return self._functions[value]

    def _count_step(self, frame: Any, event: str, _: object) -> Any:
        if frame.f_code.co_filename == __file__:
            return None
        self.steps += 1
        if self.steps > self._limit:
            raise Endless
        return self._count_step

    def call(self, rule: Callable[..., Any], position: Position, *arguments: object) -> Any:
        function, usual = self._convert(rule), sys.gettrace()
        words, self._limit = Position(*map(Word, position)), self.steps + MAX_STEPS
        with np.errstate(all="ignore"):
            sys.settrace(self._count_step)
            try:
                return function(words, *arguments)
            finally:
                sys.settrace(usual)
