import os

import pytest
from hypothesis import settings

from tests.small import evolve, small_recipe

os.environ["MPLBACKEND"] = "Agg"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def small_run(tmp_path_factory):
    """A finished run of four generations. Copy it before changing it."""
    return evolve(small_recipe("self-adaptive"), tmp_path_factory.mktemp("runs") / "small")
