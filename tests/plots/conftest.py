import json
import shutil

import pytest
from matplotlib.figure import Figure

import snowball
from snowball.players.runs.identity import Identity
from snowball.players.runs.record import write_record
from tests.small import evolve, small_recipe


@pytest.fixture
def ax():
    return Figure().subplots()


@pytest.fixture(scope="session")
def morris_run(tmp_path_factory):
    recipe = snowball.Recipe.load("morris").replace(
        {
            "generations": 2,
            "strategy.pairs": 2,
            "search.depth": 1,
            "measure.depth": 1,
            "measure.final_games": 2,
        }
    )
    return evolve(recipe, tmp_path_factory.mktemp("runs") / "mills", seed=1)


@pytest.fixture(scope="session")
def spatial_run(tmp_path_factory):
    recipe = small_recipe("self-adaptive").replace({"evaluator.kind": "spatial", "search.depth": 1})
    return evolve(recipe, tmp_path_factory.mktemp("runs") / "spatial", seed=1)


@pytest.fixture
def scored(small_run, tmp_path):
    """Makes copies of a run, with these scores by generation and these changes to the recipe."""

    def copy(folder, scores, **changes):
        path = shutil.copytree(small_run, tmp_path / folder)
        about = json.loads((path / "run.json").read_text())
        for key, value in changes.items():
            about["recipe"][key] = about["recipe"][key] | value if isinstance(value, dict) else value
        (path / "run.json").write_text(json.dumps(about))
        rows = (
            {
                "generation": at,
                "games": 1,
                "moves": 1,
                "score": s,
                "score_low": s - 0.1,
                "score_high": s + 0.05,
            }
            for at, s in scores.items()
        )
        write_record(path / "record.jsonl", Identity.of(about["recipe"]), rows)
        return path

    return copy
