"""A run's truth is its record and checkpoint, tied to what made them. `log.csv` is only a view."""

import json
import shutil

import numpy as np
import pytest

import snowball
from snowball.errors import FileError
from snowball.evolution.summary import summarise
from snowball.players.runs.writer import RunWriter
from tests.paths import DATA
from tests.small import assert_same_run, evolve, history, small_recipe

OLD = DATA / "release-1c6ea40/runs/mirrored-dense"


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return evolve(small_recipe(), tmp_path_factory.mktemp("whole"))


@pytest.fixture
def half(tmp_path):
    return evolve(small_recipe(generations=2), tmp_path / "half")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.*") if path.name != ".lock"}


def edit_recipe(folder, key, value):
    about = json.loads((folder / "run.json").read_text())
    section, _, name = key.rpartition(".")
    table = about["recipe"][section] if section else about["recipe"]
    table[name] = value
    if value is None:
        del table[name]
    (folder / "run.json").write_text(json.dumps(about))


@pytest.mark.filterwarnings("ignore:.*was edited")
@pytest.mark.parametrize(
    "edit",
    [str.strip, lambda text: "\n".join(sorted(text.splitlines())), lambda text: "50%,1,213", lambda text: ""],
    ids=["no last line end", "sorted", "nonsense", "emptied"],
)
def test_nothing_done_to_the_csv_harms_the_run(half, whole, edit):
    csv = half.path / "log.csv"
    csv.write_text(edit(csv.read_text()))
    assert half.log["games"].tolist() == [8, 8]
    assert_same_run(whole, snowball.evolve(resume=half, generations=4))
    assert [line.split(",")[0] for line in csv.read_text().splitlines()] == ["generation", *"1234"]


def test_a_csv_that_is_saved_during_the_run_is_kept_and_made_again(tmp_path, whole, monkeypatch):
    write_row, csv, opened = RunWriter.write_row, tmp_path / "log.csv", []

    def with_a_spreadsheet(self, row):
        write_row(self, row)
        opened.append(csv.read_text().replace("\n", ",note\n"))
        if row["generation"] == 3:
            csv.write_text(opened[0])

    monkeypatch.setattr(RunWriter, "write_row", with_a_spreadsheet)
    with pytest.warns(UserWarning, match="was edited"):
        assert_same_run(whole, evolve(small_recipe(), tmp_path))
    assert (tmp_path / "log-edited-1.csv").read_text() == opened[0]
    assert len(csv.read_text().splitlines()) == 5


@pytest.mark.filterwarnings("error")
def test_a_csv_that_cannot_be_written_or_is_untouched_gets_no_word(half, whole):
    snowball.evolve(resume=half, generations=3)
    (half.path / "log.csv").unlink()
    (half.path / "log.csv").mkdir()
    assert_same_run(whole, snowball.evolve(resume=half, generations=4))
    assert not list(half.path.glob("log-*"))


def test_a_users_files_in_the_folder_are_neither_removed_nor_played(half, whole):
    names = [
        "best/20261225-favourite.npz",
        "best/261225.npz",
        "best/000009.npz",
        "populations/000003.npz.old",
    ]
    for name in names:
        shutil.copy(half.path / "best/000000.npz", half.path / name)
    assert_same_run(whole, snowball.evolve(resume=half, generations=4))
    assert all((half.path / name).exists() for name in names)
    assert half.best().weights.tobytes() == whole.best().weights.tobytes()


@pytest.mark.parametrize("old", [False, True], ids=["today's", "format 1"])
@pytest.mark.parametrize(
    ("key", "value"), [("measure.against", "champion"), ("seed", 7), ("strategy.sigma", 0.5)]
)
def test_an_edited_recipe_is_named_on_resuming(tmp_path, whole, old, key, value):
    folder = shutil.copytree(OLD if old else whole.path, tmp_path / "run")
    edit_recipe(folder, key, value)
    before = contents(folder)
    with pytest.raises(FileError, match=f"run.json gives {value!r} for {key}, but"):
        snowball.evolve(resume=folder, generations=5)
    assert contents(folder) == before


def test_an_edited_recipe_does_not_change_what_is_reported(half):
    edit_recipe(half.path, "measure.against", "champion")
    with pytest.warns(UserWarning, match="the run was made with 'material', which is what counts"):
        assert summarise(snowball.load_run(half))["against"] == "material"


def test_nor_is_an_old_runs_score_given_to_another_yardstick(tmp_path):
    folder = shutil.copytree(OLD, tmp_path / "run")
    edit_recipe(folder, "measure.against", "champion")
    with pytest.warns(UserWarning, match="the run was made with 'material', which is what counts"):
        assert summarise(snowball.load_run(folder))["against"] == "material"


def test_a_damaged_record_says_how_to_go_on(half, whole):
    (half.path / "record.jsonl").write_text("")
    with pytest.raises(FileError, match="is damaged: remove it"):
        snowball.evolve(resume=half.path, generations=4)
    (half.path / "record.jsonl").unlink()
    with pytest.warns(UserWarning, match="is lost, so the usual figures come from log"):
        assert history(snowball.evolve(resume=half.path, generations=4)) == history(whole)
    assert half.log["generation"].tolist() == [1, 2, 3, 4]


def test_settings_that_decide_nothing_may_be_edited(half, whole):
    for key, value in (("generations", 4), ("name", "mine"), ("measure.every", 1)):
        edit_recipe(half.path, key, value)
    assert_same_run(whole, snowball.evolve(resume=half))


def test_a_recipe_with_no_seed_is_not_given_one(half):
    edit_recipe(half.path, "seed", None)
    with pytest.raises(FileError, match="gives nothing for seed"):
        snowball.evolve(resume=half)


@pytest.mark.parametrize(
    ("options", "reason"),
    [({"seed": 2}, "gives 1 for seed"), ({"start_from": "run"}, "inputs/start.npz is not the file")],
)
def test_another_runs_checkpoint_is_named(tmp_path, half, whole, options, reason):
    options = {key: whole if value == "run" else value for key, value in options.items()}
    other = evolve(small_recipe(generations=2), tmp_path / "other", **options)
    shutil.copy(other.path / "checkpoint.npz", half.path)
    with pytest.raises(FileError, match=f"checkpoint.npz is another run's: .*{reason}"):
        snowball.evolve(resume=half, generations=4)


def test_another_runs_checkpoint_of_format_1_is_named(tmp_path):
    folder = shutil.copytree(OLD.with_name("genetic-piece-square"), tmp_path / "run")
    with np.load(folder / "checkpoint.npz") as arrays:
        np.savez(folder / "other.npz", **{**arrays, "best": arrays["best"] + 1})
    (folder / "other.npz").replace(folder / "checkpoint.npz")
    with pytest.raises(
        FileError, match=r"checkpoint\.npz does not fit .*000002\.npz: one of them is another"
    ):
        snowball.evolve(resume=folder, generations=4)


def test_a_swapped_best_player_is_named(half):
    snowball.load_player("random").save(half.path / "best/000002.npz")
    with pytest.raises(FileError, match=r"does not fit .*000002\.npz"):
        snowball.evolve(resume=half, generations=4)


def test_a_swapped_yardstick_is_named(half):
    snowball.load_player("random").save(half.path / "inputs/yardstick.npz")
    with pytest.raises(FileError, match=r"inputs/yardstick\.npz is not the file that the run was made with"):
        snowball.evolve(resume=half, generations=4)


def test_generation_0_is_measured_also_for_an_old_run(tmp_path, whole):
    start = snowball.match(whole.best(0), "material", depth=1, games=2)
    assert (whole.scores["generation"].tolist(), whole.scores["score"][0]) == ([0, 1, 2, 4], start.score)
    assert snowball.plots.strength(whole).lines[0].get_xdata()[0] == 0
    old = snowball.evolve(resume=shutil.copytree(OLD, tmp_path / "old"))
    assert old.scores["generation"].tolist() == [0, 1, 2]
