import os
import subprocess
import sys

import pytest

from snowball.support.digests import code_digest

CODE = """
import collections, dataclasses, functools, itertools, logging, operator, random, types
import pandas
import numba
import numpy as np

TABLE, NAMES, NESTED = np.arange(3), {"a", "b", "c"}, {"x": [1.5]}
settings = types.SimpleNamespace(rate=0.25)

@numba.njit
def compiled(x):
    return x + 11

@functools.cache
def cached(x):
    return x + 12

class Base:
    limit = 13

    @staticmethod
    def static():
        return 14

    @property
    def read(self):
        return 15

@dataclasses.dataclass
class Child(Base):
    size: int = 16

    def method(self, default=17):
        return [compiled(each) for each in TABLE], self.method

def make(held):
    return lambda: held

@dataclasses.dataclass(slots=True)
class Slotted:
    sign: int

VALUES = [Slotted(21), pandas.Series([22]), collections.deque(maxlen=23)]
VALUES += [operator.itemgetter(24), itertools.count(25), slice(29)]
VALUES += [np.random.default_rng(26).normal, np.vectorize(lambda x: 27), types.MappingProxyType({1: 28})]
log, noted = logging.getLogger(__name__), []
closure, child = make(18), Child(19)

def root(x):
    noted.append((VALUES, log, __name__))
    return cached, closure, child.method, NAMES, NESTED, settings, x in {"p", "q", "r"}, random.random()
"""
EDITS = [(str(n), "99") for n in (*range(11, 20), *range(21, 30))] + [
    ("arange(3)", "arange(4)"),
    ('"c"', '"d"'),
    ("1.5", "2.5"),
    ("0.25", "0.5"),
    ('"r"', '"s"'),
    ("random.random", "random.gauss"),
]


def digest(text, module="cell"):
    exec(text, names := {"__name__": module})
    return code_digest(names["root"])


@pytest.mark.parametrize(("old", "new"), EDITS)
def test_each_helper_and_value_counts(old, new):
    assert digest(CODE.replace(old, new)) != digest(CODE)


def test_comments_docstrings_unused_code_and_the_module_do_not():
    edited = CODE.replace(":\n    return", ':\n    "Explained."\n    # Why.\n\n    return') + "UNUSED = 3"
    edited = edited.replace("(__name__), []", "(__name__), [1]")
    assert digest(edited.replace("class Base:", 'class Base:\n    "Explained."'), "other") == digest(CODE)


def test_a_module_of_the_users_is_followed_and_any_process_agrees(tmp_path):
    def in_a_process(value, hashes):
        (tmp_path / "helpers.py").write_text(f"def helper():\n    return {value}")
        text = CODE.replace("@numba.njit", "").replace("import numba", "import helpers") + (
            "from snowball.support.digests import code_digest\n"
            "print(code_digest((root, lambda: helpers.helper())))"
        )
        command = [sys.executable, "-B", "-c", f"import sys; sys.path += [{str(tmp_path)!r}]\n{text}"]
        return subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": hashes})

    assert in_a_process(1, "1") == in_a_process(1, "2") != in_a_process(2, "1")
