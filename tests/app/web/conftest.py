import contextlib
import shutil

import pytest

from snowball.app.web.history import History
from snowball.app.web.roster import Roster
from snowball.app.web.routes import create_app
from snowball.app.web.server import listen, serving
from snowball.app.web.table import Table
from snowball.engine.search.budget import Budget

PATIENCE_MS = 120_000  # a cold cache compiles the search during the first move


@pytest.fixture
def lay_table(tmp_path):
    """Makes a table and its roster. `black` and `white` are indices of players, or None for people."""
    tables = []

    def lay(black=None, white=None, fen=None, named=("material",)):
        roster = Roster(named, Budget(2), tmp_path / "generations")
        seats = [roster.seat({"player": index}) for index in (black, white)]
        tables.append(Table(History.starting(fen), seats, pace=0))
        return tables[-1], roster

    yield lay
    for table in tables:
        table.close()


@pytest.fixture
def connect(lay_table):
    """Makes a client for a board at `http://localhost`, with no socket."""
    return lambda **setting: create_app(*lay_table(**setting), port=80).test_client()


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on the PATH")
    playwright.expect.set_options(timeout=PATIENCE_MS)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, lay_table):
    """Opens a board in the browser. A script error or a breach of the page's policy fails the test."""
    faults = []
    with contextlib.ExitStack() as stack:

        def open_board(page_options=None, **setting):
            address = stack.enter_context(serving(*lay_table(**setting), listen(0)))
            page = browser.new_page(**(page_options or {}))
            stack.callback(page.close)
            page.set_default_timeout(PATIENCE_MS)
            page.on("pageerror", lambda error: faults.append(str(error)))
            page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
            page.goto(address)
            page.wait_for_selector("#board .piece")
            return page

        yield open_board
    assert not faults
