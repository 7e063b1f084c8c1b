import json
import random
import shutil

import numpy as np
import pytest

import snowball
from snowball.errors import FileError, SettingError
from tests.paths import DATA

# Written when each format was at version 1. Never regenerate it: later versions must go on reading it.
SAMPLE = DATA / "formats-1"


def test_a_version_1_run_opens_whole_and_resumes(tmp_path):
    run = snowball.load_run(shutil.copytree(SAMPLE, tmp_path / "run"))
    assert run.log["games"].tolist() == [40, 40]
    assert (run.saved_generations, run.saved_populations) == ([0, 1, 2], [2])
    assert run.population().weights.shape == (4, 259)
    assert run.best().evaluate(snowball.checkers.Board("W:WK3,18,30:B9,12")) == pytest.approx(
        1.462725, abs=1e-5
    )
    assert snowball.evolve(resume=run.path, generations=3).generations == 3


def test_the_folder_holds_what_the_docs_say(small_run):
    assert small_run.about["seed"] == 1
    assert set(small_run.about["versions"]) == {"snowball", "python", "numba", "numpy", "deap"}
    assert small_run.log["generation"].tolist() == [1, 2, 3, 4]
    assert np.isnan(small_run.log["score"]).tolist() == [False, False, True, False]
    assert (small_run.saved_generations, small_run.saved_populations) == ([0, 1, 2, 3, 4], [2, 4])
    assert (small_run.path / "learning_curve.png").read_bytes().startswith(b"\x89PNG")
    for file in small_run.path.rglob("*.npz"):
        with np.load(file, allow_pickle=False) as arrays:
            assert json.loads(arrays["about"].item())["version"] == (3 if "checkpoint" in file.name else 4)


def test_a_half_written_row_is_not_read(tmp_path, small_run):
    run = snowball.load_run(shutil.copytree(small_run.path, tmp_path / "run"))
    with (run.path / "record.jsonl").open("a") as log:
        log.write('{"generation":5,"games":8')
    assert run.generations == 4


def test_missing_generations_are_named(small_run):
    with pytest.raises(SettingError, match="from 0 to 4, not 9"):
        small_run.best(9)
    with pytest.raises(SettingError, match="2, 4"):
        small_run.population(3)


def write_player(path, weights, **changes):
    about = {"format": "snowball-player", "version": 1, "game": "checkers", "evaluator": "piece-square"}
    np.savez(path, about=json.dumps(about | changes), weights=weights)
    return path


@pytest.mark.parametrize(
    ("weights", "changes", "message"),
    [
        (np.zeros(128), {"version": 5}, "upgrade Snowball"),
        (np.zeros(128), {"format": "other"}, "not a Snowball player"),
        (np.zeros(128), {"game": "os"}, "unknown game"),
        (np.zeros(127), {}, "takes 128 weights"),
        (np.full(128, np.nan), {}, "finite"),
        (np.array([{}] * 128), {}, "damaged"),
    ],
)
def test_bad_player_files_are_named(tmp_path, weights, changes, message):
    with pytest.raises(FileError, match=message):
        snowball.load_player(write_player(tmp_path / "player.npz", weights, **changes))


def test_damage_is_refused_or_harmless(tmp_path, small_run):
    good, rng, refused = (small_run.path / "best" / "000004.npz").read_bytes(), random.Random(0), 0
    for trial in range(300):
        data = bytearray(good[: rng.randrange(len(good))] if trial % 4 == 0 else good)
        if data:
            data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
        (tmp_path / "player.npz").write_bytes(data)
        try:
            weights = snowball.load_player(tmp_path / "player.npz").weights
        except FileError:
            refused += 1
        else:
            np.testing.assert_array_equal(weights, small_run.best().weights)
    assert refused > 200


def test_a_thinned_copy_keeps_the_last_best_and_resumes(tmp_path, small_run):
    thin = small_run.thinned_copy(tmp_path / "thin", every=3)
    assert (thin.saved_generations, thin.saved_populations) == ([0, 3, 4], [])
    assert snowball.evolve(resume=thin, generations=5).saved_generations == [0, 3, 4, 5]
    with pytest.raises(FileError, match="exists"):
        small_run.thinned_copy(tmp_path / "thin", every=3)
