"""Nothing of the user's is lost unasked."""

import re

import pytest

from snowball.checkers import Board, read_pdn
from tests.app.web.page import (
    centre,
    click,
    expect,
    load,
    moves,
    open_editor,
    open_file,
    pieces,
    pieces_of,
    place,
    play,
    press,
    retype,
    saved,
    says,
)
from tests.browsers import CHROMIUM_ONLY

OPENING = ("11-15", "23-19", "8-11", "22-17")


def test_a_take_back_is_one_step_and_can_be_redone(visit):
    page = visit()
    play(page, *OPENING)
    press(page, "Take back")
    expect(moves(page)).to_have_count(3)
    page.keyboard.press("Space")
    page.keyboard.down("u")
    expect(moves(page)).to_have_count(2)
    for _ in range(3):
        page.evaluate("document.dispatchEvent(new KeyboardEvent('keydown', {key: 'u', repeat: true}))")
    page.keyboard.up("u")
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("u")
    says(page, "Later moves are out of view.")
    assert len(saved(page).moves) == 2
    for plies in 3, 4:
        press(page, "Redo")
        expect(moves(page)).to_have_text(OPENING[:plies])


def test_looking_back_offers_the_way_back_first_and_counts_what_would_go(visit):
    page = visit()
    play(page, *OPENING)
    moves(page).first.click()
    assert pieces(page) == pieces_of(Board().play("11-15"))
    offers = page.locator(".offers button:visible")
    expect(offers).to_have_text(["Back to the game", "Play from here"])
    says(page, "drops 3 moves")
    offers.last.click()
    expect(moves(page)).to_have_count(1)
    page.keyboard.press("r")
    expect(moves(page)).to_have_text(OPENING)


def test_an_engine_waits_while_dropped_moves_can_be_redone(visit):
    page = visit(white=0)
    click(page, 11, 15)
    expect(moves(page)).to_have_count(2)
    played = moves(page).all_text_contents()
    page.keyboard.press("ArrowLeft")
    page.click("#from-here")
    says(page, "White moves when you resume.")
    page.keyboard.press("r")
    expect(page.locator("#headline")).to_have_text("Your move")
    expect(moves(page)).to_have_text(played)


def test_a_save_that_is_refused_keeps_the_game_and_the_edits(visit):
    page = visit()
    play(page, "11-15")
    press(page, "New game")
    press(page, "Start")
    press(page, "Save it first")
    page.fill("#save-text", "1. 9-13 *")
    press(page, "Save as a file")
    expect(page.locator("#save .error")).to_contain_text("other moves")
    for dialog in "#save", "#setup":
        page.click(f"{dialog} [data-close]")
    press(page, "Save")
    expect(page.locator("#save[open] #save-text")).to_have_value("1. 9-13 *")
    assert saved(page).moves == ["11-15"]


def test_a_reload_keeps_the_game_and_its_side(visit):
    page = visit(white=0)
    click(page, 11, 15)
    expect(moves(page)).to_have_count(2)
    reached = pieces(page)
    assert centre(page, 1)[1] > centre(page, 32)[1]
    press(page, "Flip")
    page.reload()
    expect(moves(page)).to_have_count(2)
    assert pieces(page) == reached and centre(page, 1)[1] < centre(page, 32)[1]


def test_what_is_typed_in_the_box_is_saved(visit):
    page = visit()
    play(page, "11-15")
    press(page, "Save")
    box = page.locator("#save-text")
    expect(box).to_be_visible()
    text = box.input_value().replace("Person", "Ada", 1).replace("11-15", "11-15 ; mine\n% own\n")
    box.fill(text)
    page.keyboard.press("Escape")
    press(page, "Save")
    expect(box).to_have_value(text)
    # Playwright does not hear of Firefox's downloads, so look at what the page hands to the browser.
    page.evaluate("make = URL.createObjectURL; URL.createObjectURL = blob => make(window.file = blob); 0")
    press(page, "Save as a file")
    expect(box).to_be_hidden()
    assert page.evaluate("() => file.text()") == text
    expect(page.locator("[data-side=Black] strong")).to_have_text("Ada")
    assert saved(page).comments == {1: "mine own"}

    press(page, "Save")
    expect(box).to_be_visible()
    box.fill(text.replace("Ada", "Abandoned"))
    page.keyboard.press("Escape")
    load(page, "9-13")
    press(page, "Save")
    expect(box).to_have_value(re.compile(r"^(?!.*Abandoned).*1\. 9-13", re.DOTALL))


@CHROMIUM_ONLY
def test_a_game_is_saved_before_the_next_begins(visit):
    page = visit()
    play(page, "11-15")
    press(page, "New game")
    press(page, "Start")
    press(page, "Save it first")
    with page.expect_download() as download:
        press(page, "Save as a file")
    assert [game.moves for game in read_pdn(download.value.path())] == [["11-15"]]
    expect(moves(page)).to_have_count(0)


@pytest.mark.parametrize("way", ["New game", "Load"])
def test_a_game_that_is_not_saved_goes_only_if_the_user_says(visit, way):
    page = visit()
    play(page, "11-15")
    press(page, way)
    if way == "Load":
        page.fill("#load-text", "9-13 22-18")
        expect(page.locator("dialog[open] option")).to_have_count(1)  # the list moves the button as it comes
    for answer, count in ("Keep it", 1), ("Discard it", 2 * (way == "Load")):
        page.locator("dialog[open] button.primary").click()
        expect(page.locator("#unsaved")).to_contain_text("Its 1 move would be lost.")
        press(page, answer)
        expect(moves(page)).to_have_count(count)


def test_the_editor_keeps_its_text_its_position_and_the_limit(visit):
    page, typo = visit(white=0), "W:W29,25,21,18,1S:B13,8,6,5,4"
    open_editor(page)
    page.fill("#fen", typo)
    expect(page.locator("#setup .error")).to_contain_text("1S")
    page.select_option("#editor-turn", "1")
    expect(page.locator("#setup .error")).to_contain_text("Mend it")
    expect(page.locator("#fen")).to_have_value(typo)

    page.fill("#fen", "B:W29:B4")
    expect(page.locator("#editor-board [data-on]")).to_have_count(2)
    place(page, 3, "editor-board").click()
    expect(page.locator("#fen")).to_have_value("B:W29:B3,4")
    page.keyboard.press("Escape")
    press(page, "New game")
    expect(page.locator("#editor-board [data-on]:visible")).to_have_count(3)

    white = page.locator(".seat").last
    retype(white.locator("[name=amount]"), "5")
    white.locator("[name=player]").select_option(label="champion")
    page.keyboard.press("Escape")
    press(page, "New game")
    expect(white.locator("[name=amount]:visible")).to_have_value("5")
    press(page, "Start")
    expect(page.locator("[data-side=White]")).to_contain_text("championdepth 5")
    assert pieces(page) == pieces_of(Board("B:W29:B3,4"))


def test_load_after_a_refused_file_leaves_the_game_alone(visit):
    page = visit(white=0)
    press(page, "Load")
    page.fill("#load-text", "9-13")
    open_file(page, "large.pdn", b" " * 2_000_000)
    page.click("#load-game")
    expect(page.locator("#load .error")).to_contain_text("large.pdn was not opened. It is over 1 MB.")
    expect(page.locator("[data-side=White] strong")).to_have_text("material")
    assert saved(page).moves == []
    page.keyboard.press("Escape")
    load(page, "11-15")
    expect(moves(page)).to_have_text(["11-15"])
