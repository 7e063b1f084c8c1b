"""A fingerprint changes with anything that Numba would compile in."""

import pytest

from snowball.engine.compiled.dependencies import fingerprint

HEAD = """
import collections, enum, types, numba, numpy as np
from numba.extending import overload
from snowball.kit import inline
"""
WAYS = {
    "array": "T = np.zeros(5000); T[2500] = {}\ndef f(x): return T[x]",
    "closure": "def make(k): return lambda x: k\nf = make({})",
    "default": "@inline\ndef g(x, k={}): return k\ndef f(x): return g(x)",
    "inner function": "K = {}\ndef f(x): return (lambda: K)()",
    "njit": "@numba.njit\ndef g(x): return {}\ndef f(x): return g(x)",
    "njit's options": "@numba.njit(fastmath={} == 1)\ndef g(x): return x\ndef f(x): return g(x)",
    "overload": "def g(x): pass\noverload(g)(lambda x: lambda x: {})\ndef f(x): return g(x)",
    "enum": "E = enum.IntEnum('E', dict(A={}))\ndef f(x): return E.A",
    "named tuple": "P = collections.namedtuple('P', ['a b', 'b a'][{} - 1])\ndef f(x): return P(x, 0).a",
    "passed module": "m = types.ModuleType('m'); m.K = {}\ng = inline(lambda m: m.K)\ndef f(x): return g(m)",
}


def made(source):
    names = {"__name__": "mine"}
    exec(HEAD + source, names)
    return names["f"]


@pytest.mark.parametrize("way", WAYS)
def test_it_follows_each_way_to_a_value(way):
    first, again, changed = (fingerprint(made(WAYS[way].format(value))) for value in (1, 1, 2))
    assert first == again != changed
    assert None not in (first, changed)


@pytest.mark.parametrize("thing", ["object()", "numba.vectorize(lambda x: x)"])
def test_an_object_with_no_digest_is_not_cached(thing):
    assert fingerprint(made(f"thing = {thing}\ndef f(x): return thing")) is None


def test_a_helper_that_may_hold_an_older_value_is_not_cached():
    function = made("K = 1\ng = inline(lambda: K)\ndef f(x): return g()")
    assert fingerprint(function)
    function.__globals__["K"] = 2
    assert fingerprint(function) is None
