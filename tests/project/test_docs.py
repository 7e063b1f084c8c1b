import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from unittest import mock

import pytest

import morris.cli
import snowball
from snowball.app.cli.main import main
from tests.paths import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
REPORTS = sorted(
    page
    for folder in ("benchmarks", "experiments", "generations")
    for page in (ROOT / folder).rglob("README.md")
)
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
# These tests prove that the examples run, which takes far fewer games than their figures do.
FEW_GAMES = "from snowball.support import limits; limits.DEFAULT_GAMES = 20"
SHORTER = {
    "snowball evolve": "--games 2000 --set measure.games=2 --set measure.final_games=2",
    "snowball match": "--games 4",
    "snowball tournament": "--games 4",
    "snowball report": "--games 2 --depth 1",
    "snowball play": "--no-browser --port 0",
}


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def save_any_game(page, folder):
    """As its reader is told to. It returns the page's other Python."""
    python = blocks(page, "python")
    if name := re.search(r"Save all this as `(.*?)`", page.read_text(encoding="utf-8")):
        (folder / name[1]).write_text(python.pop(0), encoding="utf-8")
    return python


def run_python(code, folder):
    (folder / "example.py").write_text(code, encoding="utf-8")
    done = subprocess.run([sys.executable, "example.py"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_examples_run(page, tmp_path, pytestconfig):
    """For a release they run just as they are written. Each page defines names, so it gets a process."""
    code = "\n".join(save_any_game(page, tmp_path))
    if not pytestconfig.option.release:
        code = re.sub(r"\bgenerations=\d\d+", "generations=4", code).replace("games=40_000", "games=700")
        code = "\n".join([FEW_GAMES, code])
    run_python(code, tmp_path)


@pytest.fixture
def checkout(tmp_path):
    for folder in ("experiments", "notebooks", "generations/published"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    return tmp_path


@pytest.mark.parametrize("page", ["README.md", "docs/tutorials/1-evolve-and-play.md"])
def test_the_commands_run(page, tmp_path, monkeypatch):
    """The board is served until it would first wait for a request."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("snowball.app.web.server.serving", mock.Mock(side_effect=KeyboardInterrupt))
    ran = 0
    for line in re.split(r"\n| && ", "".join(blocks(ROOT / page, "sh"))):
        match shlex.split(line, comments=True):
            case ["echo", text, ">", file]:
                (tmp_path / file).write_text(text, encoding="utf-8")
            case ["morris", *arguments]:
                assert morris.cli.main(arguments) == 0
            case ["snowball", command, *arguments]:
                shorter = SHORTER[f"snowball {command}"].split()
                assert main([command, *arguments, *shorter]) == (130 if command == "play" else 0), line
                ran += 1
    assert ran > 1


def test_the_tournament_script_runs(checkout, monkeypatch):
    monkeypatch.chdir(checkout)
    monkeypatch.setattr(sys, "argv", ["tournament.py", "--games", "10"])
    runpy.run_path("experiments/tournament.py", run_name="__main__")


@pytest.mark.release
def test_the_blondie24_experiment_runs_and_goes_on(checkout):
    code = f"""{FEW_GAMES}
import runpy, sys
for generations in "12":
    sys.argv[1:] = ["--seeds", "4", "--generations", generations]
    runpy.run_path("experiments/blondie24.py", run_name="__main__")
"""
    assert re.findall(r"Seed 4: (\d+) generations", run_python(code, checkout)) == ["1", "2"]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.name)
def test_notebooks_are_saved_with_their_output(path):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    assert [cell["outputs"] for cell in cells if cell["cell_type"] == "code"][-1]


@pytest.mark.release
@pytest.mark.parametrize("name", [path.name for path in NOTEBOOKS])
def test_notebooks_run(name, checkout):
    import nbclient
    import nbformat

    notebook = nbformat.read(checkout / "notebooks" / name, as_version=4)
    for cell in notebook.cells:
        cell.source = re.sub(
            r"\bgames=(\d[\d_]*)", lambda found: f"games={int(found[1]) // 20 * 2 + 2}", cell.source
        )
    notebook.cells.insert(0, nbformat.v4.new_code_cell(FEW_GAMES))
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": checkout / "notebooks"}}).execute()


def test_recipe_examples_are_valid():
    tables = [tomllib.loads(text) for page in PAGES for text in blocks(page, "toml")]
    # The one with points is a Morris board.
    assert [snowball.Recipe(**table) for table in tables if "points" not in table]


def anchors(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the heading of each link within the project."""
    text = page.read_text(encoding="utf-8")
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text):
        yield (page.parent / path if path else page).resolve(), anchor


@pytest.mark.parametrize(
    "page", [*PAGES, *REPORTS, *NOTEBOOKS, ROOT / "CHANGELOG.md"], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target / "README.md" if target.is_dir() else target), target


def test_the_readme_leads_to_every_page_and_each_image_is_shown():
    assert set(PAGES[1:]) <= {target for target, _ in links(PAGES[0])}
    assert set((ROOT / "docs/images").iterdir()) <= {target for page in PAGES for target, _ in links(page)}
