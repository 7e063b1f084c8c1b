"""A run of format 1 has only its CSV, which a spreadsheet may have saved."""

import re
import shutil

import numpy as np
import pytest

import snowball
from snowball.errors import FileError
from tests.paths import DATA

LOG = (DATA / "formats-1" / "log.csv").read_text()
HEADER, FIRST, SECOND = LOG.splitlines()


def each_line(change):
    return "".join(change(line) + "\n" for line in LOG.splitlines())


SAVED_LOGS = {
    "semicolons": LOG.replace(",", ";").replace(".", ","),
    "tabs": LOG.replace(",", "\t"),
    "spaces and capitals": LOG.replace(",", ", ").upper(),
    "empty rows": LOG + ",,,\n\n",
    "no last line end": LOG.strip(),
    "windows": LOG.strip().replace("\n", "\r\n"),
    "reordered": each_line(lambda line: ",".join(line.split(",")[::-1])),
    "notes": each_line(lambda line: f'"so, so",{line},'),
    "sorted": f"{HEADER}\n{SECOND}\n{FIRST}\n",
    "sorted with its header": f"{FIRST}\n{SECOND}\n{HEADER}\n",
    "true minus signs": LOG.replace("-", "\N{MINUS SIGN}"),
    "curly quotes in a note": each_line(lambda line: f"{line},“best so far"),
    "titled": "My run\n" + LOG,
    "thousands": LOG.replace("3200", '"3,200"').replace("4574", "4.574"),
    "percent": LOG.replace(",0.5,", ",50%,").replace(",0.25,", ",25.0 %,"),
}


@pytest.fixture
def with_log(tmp_path):
    def make(text):
        folder = shutil.copytree(DATA / "formats-1", tmp_path / "run")
        (folder / "log.csv").write_bytes(text.encode())
        return snowball.load_run(folder)

    return make


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", SAVED_LOGS)
def test_it_gives_the_same_figures(with_log, form):
    np.testing.assert_equal(with_log(SAVED_LOGS[form]).log, snowball.load_run(DATA / "formats-1").log)


@pytest.mark.parametrize("form", ["semicolons", "sorted", "notes", "percent"])
def test_it_resumes_and_the_users_version_is_kept(with_log, form):
    run = with_log(SAVED_LOGS[form])
    with pytest.warns(UserWarning, match="yours is now .*log-edited-1.csv"):
        log = snowball.evolve(resume=run, generations=3).log
    assert (log["generation"].tolist(), log["fitness_std"][0]) == ([1, 2, 3], 2.34521)
    assert (run.path / "log-edited-1.csv").read_text() == SAVED_LOGS[form]
    assert (run.path / "log.csv").read_text().splitlines()[1].startswith(FIRST)


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (LOG.replace("4574", "#REF!"), "line 2: moves is '#REF!', not a whole number"),
        (LOG.replace("4574", "4,574"), "line 2: it has 16 cells, and the header has 15"),
        (f"{HEADER}\n{SECOND}\n", "lacks 1 of its generations, from 1 on"),
    ],
    ids=["count", "cells", "gap"],
)
def test_a_lost_row_is_a_warning(with_log, text, warning):
    run = with_log(text)
    with pytest.warns(UserWarning) as caught:
        assert run.log["generation"].tolist() == [2]
        assert snowball.evolve(resume=run, generations=3).log["generation"].tolist() == [2, 3]
    assert re.search(re.escape(warning), str(caught[0].message))


def test_a_spoilt_figure_does_not_cost_its_generation(with_log):
    run = with_log(LOG.replace("2.34521", "#DIV/0!"))
    with pytest.warns(UserWarning, match="line 2: fitness_std is '#DIV/0!', not a number"):
        log = snowball.evolve(resume=run, generations=3).log
    assert log["moves"][:2].tolist() == [4574, 3200]
    np.testing.assert_equal(log["fitness_std"][:2], [np.nan, 1])


def test_a_missing_column_is_named(with_log):
    with pytest.raises(FileError, match="diversity is missing"):
        _ = with_log("My run\n" + LOG.replace("diversity", "spread")).log


def test_a_log_that_cannot_be_read_is_named_and_does_not_stop_the_run(with_log):
    run = with_log("my notes")
    with pytest.raises(FileError, match="no line names all its columns"):
        _ = run.log
    with pytest.warns(UserWarning):
        assert snowball.evolve(resume=run, generations=3).log["generation"].tolist() == [3]
    assert (run.path / "log-edited-1.csv").read_text() == "my notes"
