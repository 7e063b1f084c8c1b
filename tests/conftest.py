import gc
import os
import sys

import pytest
from hypothesis import settings

from snowball.engine.game.interface import Game
from snowball.support.importing import import_module
from tests.paths import ROOT
from tests.project.test_docs import blocks
from tests.small import evolve, small_recipe

os.environ["MPLBACKEND"] = "Agg"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--release", action="store_true", help="also run the tests that are marked `release`")


def pytest_configure(config):
    config.addinivalue_line("markers", "release: too slow for every change; `make test-release` runs it")
    if not config.option.release:
        config.option.markexpr = config.option.markexpr or "not release"


def pytest_collection_finish():
    """The libraries' objects live to the end, so the collector need not keep walking them."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(scope="session")
def small_run(tmp_path_factory):
    """A finished run of four generations. Copy it before changing it."""
    return evolve(small_recipe("self-adaptive"), tmp_path_factory.mktemp("runs") / "small")


@pytest.fixture(scope="module")
def connect_four_file(tmp_path_factory):
    """The manual's game, saved as its reader would save it."""
    path = tmp_path_factory.mktemp("game") / "connect4.py"
    path.write_text(blocks(ROOT / "docs/new-game.md", "python")[0], encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def connect_four(connect_four_file):
    yield import_module(str(connect_four_file)).GAME
    del Game.defined["connect4"], sys.modules["connect4"]
