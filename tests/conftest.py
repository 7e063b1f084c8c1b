import gc
import os
import sys
from unittest import mock

import pytest
from hypothesis import settings

from snowball.engine.game.interface import Game
from snowball.plots import curves
from snowball.plots.curves import save_learning_curve
from snowball.support.importing import import_module
from tests.paths import ROOT
from tests.project.test_docs import blocks
from tests.small import evolve, small_recipe

os.environ["MPLBACKEND"] = "Agg"
os.environ["OPENBLAS_THREAD_TIMEOUT"] = "4"  # or its idle threads spin, in each process that a test starts
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--release", action="store_true", help="run every test, and take no shortcuts")


def pytest_configure(config):
    config.addinivalue_line("markers", "release: too slow for every change; `make test-release` runs it")
    if not config.option.release:
        config.option.markexpr = config.option.markexpr or "not release"


def pytest_collection_finish():
    """The libraries' objects live to the end, so the collector need not keep walking them."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(scope="session", autouse=True)
def blank_curves(pytestconfig):
    """Drawing its learning curve is three quarters of a small run's time."""
    with pytest.MonkeyPatch.context() as patch:
        if not pytestconfig.option.release:
            patch.setattr(curves, "save_learning_curve", lambda run, path: path.touch())
        yield


@pytest.fixture(scope="session")
def small_run(tmp_path_factory):
    """A finished run of four generations, with its curve drawn. Copy it before changing it."""
    with mock.patch.object(curves, "save_learning_curve", save_learning_curve):
        return evolve(small_recipe("self-adaptive"), tmp_path_factory.mktemp("runs") / "small")


@pytest.fixture(scope="module")
def connect_four_file(tmp_path_factory):
    """The manual's game, saved as its reader would save it."""
    path = tmp_path_factory.mktemp("game") / "connect4.py"
    path.write_text(blocks(ROOT / "docs/tutorials/3-your-own-game.md", "python")[0], encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def connect_four(connect_four_file):
    yield import_module(str(connect_four_file)).GAME
    del Game.defined["connect4"], sys.modules["connect4"]
