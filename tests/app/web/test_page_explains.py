"""The page tells what happened."""

import pytest

from snowball.app.web import records, verdict
from snowball.engine.evaluators.catalogue import find_game
from tests.app.web.page import await_plies, click, expect, load, marked, moves, press, record, says
from tests.app.web.test_page_games import GAMES
from tests.browsers import PHONE


@pytest.mark.parametrize("size", [None, PHONE], ids=["laptop", "phone"])
def test_a_finished_game_shows_its_line_and_one_click_shows_where_it_was_lost(visit, connect_four, size):
    page = visit(size, game="connect4")
    load(page, "d d {mine} e e c b f")
    expect(page.locator("#review")).to_be_hidden()
    page.keyboard.press("End")
    assert marked(page, "winning") == ["c1", "d1", "e1", "f1"]
    expect(page.locator("#review")).to_be_in_viewport()
    press(page, "Where was it lost?")
    says(page, "O lost the game here.")
    expect(page.locator("#headline")).to_have_text("After 2… e??")
    expect(page.locator("#moves .blamed")).to_have_text("e??")
    assert marked(page, "blamed") == ["e2"] and not marked(page, "winning")
    assert "e??" in record(page) and "mine}" in record(page)
    page.click("#from-here")
    expect(page.locator(".blamed")).to_have_count(0)


@pytest.mark.parametrize(
    ("name", "text", "ply", "words"),
    [
        ("checkers", GAMES["checkers"], 8, "White lost the game here."),
        ("othello", GAMES["othello"], 26, "White lost the game here."),
        ("checkers", "10-15 24-19 15x24 28x19 11-16 32-28 9-13 23-18 1/2-1/2", 8, "White made the costliest"),
        ("checkers", "11-15 1-0", None, "no single move decided the game"),
    ],
)
def test_the_move_to_blame_is_the_one_that_was_never_made_good(name, text, ply, words, monkeypatch):
    monkeypatch.setattr(verdict, "_NODES", 20_000)
    _, blamed, reason = verdict.judge(records.transcript(records.load(find_game(name), text), []), None)
    assert blamed == ply and words in reason


def test_an_engines_pass_is_announced(visit):
    page = visit(game="othello", white=0, fen=f"{'XO------' + '-' * 48 + 'XO------'} X")
    click(page, "c1")
    await_plies(page, 2)
    says(page, "White passed. Place a disc")


def test_a_fault_in_a_users_diagram_is_shown_with_its_line(visit, connect_four, monkeypatch):
    drawn = connect_four.board.diagram
    monkeypatch.setattr(connect_four.board, "diagram", lambda b: 1 / 0 if "o" in b.fen() else drawn(b))
    page = visit(game="connect4")
    click(page, "d1")
    expect(page.locator("#headline")).to_have_text("The game cannot be shown")
    says(page, "ZeroDivisionError")
    says(page, "test_page_explains.py, line")
    monkeypatch.undo()
    expect(moves(page)).to_have_text(["d"])
