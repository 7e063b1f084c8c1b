"""The board on small screens."""

import re
import shutil
from dataclasses import replace

import pytest

from tests.app.web.page import click, expect, load, moves, open_editor, pieces, place, press, retype, tap
from tests.browsers import CHROMIUM_ONLY, PHONE


def style(locator, name, part=None):
    return locator.evaluate("(node, [name, part]) => getComputedStyle(node, part)[name]", [name, part])


def luminance(colour):
    """As WCAG has it."""
    parts = [int(part) / 255 for part in re.findall(r"[0-9]+", colour)[:3]]
    red, green, blue = (
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def test_numbers_and_rings_can_be_seen(visit):
    page = visit(PHONE)
    number = place(page, 18).locator("span")
    assert float(style(number, "fontSize")[:-2]) >= 11
    assert (luminance(style(number, "color")) + 0.05) / (
        luminance(style(number, "backgroundColor")) + 0.05
    ) >= 4.5
    assert float(style(place(page, 11), "boxShadow", "::after").split()[-1][:-2]) >= 2.5


def test_the_status_and_a_comment_are_in_view_with_the_board(visit):
    page = visit(PHONE)
    load(page, f"{{the start}} 11-15 {{{'A long remark. ' * 60}}}")
    for part in "#board", "#headline", "#comment":
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    page.keyboard.press("End")
    expect(page.locator("#comment")).to_contain_text("A long remark.")
    assert page.locator("#comment").evaluate("node => node.scrollHeight <= node.clientHeight")
    board, status = (page.locator(part).bounding_box() for part in ("#board", "#status"))
    assert status["y"] >= board["y"] + board["height"]


@CHROMIUM_ONLY
def test_a_tap_enlarges_small_places_and_the_next_one_plays(visit, connect_four, monkeypatch):
    drawn = connect_four.board.diagram
    wide = {f"{column}/{row}": (column, row) for column in range(7, 15) for row in range(6)}
    monkeypatch.setattr(
        connect_four.board, "diagram", lambda board: replace(own := drawn(board), places=own.places | wide)
    )
    page = visit(PHONE, game="connect4")
    tap(page, "d1")
    assert place(page, "d1").bounding_box()["width"] >= 44 and not pieces(page)
    tap(page, "e1")
    expect(moves(page)).to_have_text(["e"])
    assert place(page, "d1").bounding_box()["width"] < 32


def test_a_phone_sets_up_a_position_against_a_generation(visit, small_run, tmp_path):
    shutil.copytree(small_run.path, tmp_path / "generations/a-rather-long-study/seed-12")
    page = visit(PHONE)
    open_editor(page)
    black = page.locator(".seat").first
    black.locator("[name=player]").select_option(
        label=str(tmp_path / "generations/a-rather-long-study/seed-12")
    )
    black.locator("[name=generation]").select_option("2")
    retype(black.locator("[name=amount]"), "3")
    expect(page.locator("#editor .end")).to_have_text(["White’s end", "Black’s end"])
    expect(place(page, 29, "editor-board")).to_have_text("29")
    press(page, "Clear the board")
    press(page, "Start")
    expect(page.locator("#setup .error")).to_contain_text("the board is empty")
    place(page, 4, "editor-board").click()
    page.get_by_role("radio", name="White king").check()
    place(page, 29, "editor-board").click()
    press(page, "Start")
    expect(moves(page)).to_have_text(["4-8"])
    name = page.locator("[data-side=Black] strong")
    expect(name).to_contain_text("seed-12@2")
    assert name.evaluate("node => node.scrollWidth <= node.clientWidth")
    click(page, 29, 25)
    expect(moves(page).nth(1)).to_have_text("29-25")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize("size", [(1366, 650), (375, 667)], ids=["laptop", "phone"])
def test_an_error_leaves_the_editors_text_in_view(visit, size):
    page = visit({"viewport": {"width": size[0], "height": size[1]}}, white=0)
    open_editor(page)
    page.fill("#fen", "nonsense")
    page.locator("#setup-title").scroll_into_view_if_needed()
    press(page, "Start")
    error, field = page.locator("#setup .error"), page.locator("#fen")
    expect(error).to_contain_text("Bad FEN")
    for part in error, field:
        expect(part).to_be_in_viewport(ratio=0.95)
    assert field.bounding_box()["y"] + field.bounding_box()["height"] <= error.bounding_box()["y"]


@pytest.mark.parametrize("game", ["checkers", "morris-nine", "connect4"])
def test_the_whole_board_fits_the_screen(visit, connect_four, game):
    page = visit(game=game, white=0)
    for width, height in (1366, 650), (768, 1024), (320, 568), (740, 360):
        page.set_viewport_size({"width": width, "height": height})
        assert page.locator("#board").bounding_box()["height"] <= height
        assert page.evaluate("document.documentElement.scrollWidth") <= width
