import contextlib

import pytest

from snowball.app.web import pictures
from snowball.app.web.history import History
from snowball.app.web.roster import Roster
from snowball.app.web.server import create_app, listen, serving
from snowball.app.web.table import Table
from snowball.engine.search.budget import Budget
from tests.browsers import BROWSERS, LAPTOP, PATIENCE_MS, launched


@pytest.fixture
def lay_table(tmp_path):
    """Makes a table and its roster. `black` starts. A side is a player's index, or None for a person."""
    tables = []

    def lay(black=None, white=None, fen=None, named=("material",), game=None, pace=0):
        roster = Roster(named, Budget(2), tmp_path / "generations", game=game)
        seats = [roster.seat({"player": index}) for index in (black, white)]
        tables.append(Table(History.starting(fen, roster.game), seats, pace))
        return tables[-1], roster

    yield lay
    for table in tables:
        table.close()
    # A test may change a game's diagram.
    for remembered in pictures.shades, pictures.look, pictures.scene, pictures.position, pictures.move:
        remembered.cache_clear()


@pytest.fixture
def connect(lay_table):
    """Makes a client for a board at `http://localhost`, with no socket."""
    return lambda **setting: create_app(*lay_table(**setting), port=80).test_client()


@pytest.fixture(scope="package", params=BROWSERS)
def browser(request):
    with launched(request.param) as running:
        yield running


@pytest.fixture
def visit(browser, lay_table):
    """Opens a board in the browser. A script error or a breach of the page's policy fails the test."""
    faults = []
    with contextlib.ExitStack() as stack:

        def open_board(page_options=None, **setting):
            address = stack.enter_context(serving(*lay_table(**setting), listen(0)))
            page = browser.new_page(**{"viewport": LAPTOP} | (page_options or {}))
            stack.callback(page.close)
            page.set_default_timeout(PATIENCE_MS)
            page.on("pageerror", lambda error: faults.append(str(error)))
            page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
            page.goto(address)
            page.wait_for_selector("#board .place")
            return page

        yield open_board
    assert not faults
