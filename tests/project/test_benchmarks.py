"""The benchmarks are too slow to run here, but they must keep up with the modules that they import."""

import importlib

import pytest

from benchmarks.__main__ import NAMES


@pytest.mark.parametrize("name", NAMES)
def test_a_benchmark_imports(name):
    assert callable(importlib.import_module(f"benchmarks.{name}").main)
