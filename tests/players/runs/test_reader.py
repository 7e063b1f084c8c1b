import shutil
import subprocess
import sys

import numpy as np
import pandas
import pytest

import snowball
from snowball.errors import SettingError


def test_the_log_goes_into_pandas(small_run):
    frame = pandas.DataFrame(small_run.log)
    pandas.testing.assert_frame_equal(frame, pandas.read_csv(small_run.path / "log.csv"), check_dtype=False)
    assert frame["generation"].dtype == np.int64


def test_opening_and_showing_a_run_loads_no_heavy_library(small_run):
    code = (
        "import sys, snowball; run = snowball.load_run(sys.argv[1]);"
        "run._repr_html_(); run.log._repr_html_();"
        "print(sorted({'numba', 'pandas', 'matplotlib', 'deap'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", code, small_run.path], capture_output=True, text=True)
    assert done.stdout == "[]\n", done.stderr


def test_a_live_run_is_shown_as_it_is_now(small_run, tmp_path):
    run = snowball.load_run(shutil.copytree(small_run, tmp_path / "<b>&"))
    text = (run.path / "record.jsonl").read_text()
    (run.path / "record.jsonl").write_text(text.partition("\n")[0])
    assert "0 of 4" in run._repr_html_() and "not measured yet" in run._repr_html_()
    (run.path / "record.jsonl").write_text(text[:-5])
    assert "3 of 4" in run._repr_html_()
    assert f"{small_run.log['score'][1]:.1%}" in run._repr_html_()
    assert "&lt;b&gt;&amp;" in run._repr_html_()


def test_a_long_log_shows_only_its_ends(small_run):
    log = small_run.log
    log.update({name: np.arange(1, 101) for name in log})
    html = log._repr_html_()
    assert [n for n in range(1, 101) if f">{n}</td>" in html] == [1, 2, 3, 4, 5, 96, 97, 98, 99, 100]


def test_a_population_shows_its_fittest(small_run):
    population = small_run.population()
    html = population._repr_html_()
    assert "Population of 8, generation 4" in html
    assert f"individual {population.fitness.argmax()}<" in html


def test_a_run_needs_a_path():
    with pytest.raises(SettingError, match="given by its folder, not 3"):
        snowball.load_run(3)
