"""Making a move on the page. Each one that is refused gets its reason."""

import pytest

from snowball.checkers import Board
from tests.app.web.page import (
    centre,
    click,
    drag,
    expect,
    marked,
    moves,
    pieces,
    pieces_of,
    place,
    play,
    press,
    says,
    swipe,
)
from tests.browsers import CHROMIUM_ONLY, PHONE

FORK = "B:W6,14,15,K30:B1,K4"


def test_a_branching_jump_goes_hop_by_hop(visit):
    page = visit(fen=FORK)
    says(page, "A capture is forced, by a piece with an amber ring.")
    assert marked(page, "forced") == ["1"]
    click(page, 1, 10)
    says(page, "Choose which way to jump next.")
    assert marked(page, "target") == ["17", "19"]
    page.keyboard.press("Escape")
    assert pieces(page) == pieces_of(Board(FORK))
    play(page, "1x10x19")
    assert marked(page, "last") == ["1", "10", "19"]
    assert pieces(page) == pieces_of(Board(FORK).play("1x10x19"))


def test_a_drag_to_a_later_landing_plays_the_one_way_there(visit):
    page = visit(fen="B:W6,14,32:B2,4")
    drag(page, 2, 18)
    expect(moves(page)).to_have_text(["2x9x18"])


def test_with_two_ways_the_page_says_where_to_land_first(visit):
    page = visit(fen="B:W6,7,14,15,32:BK2")
    drag(page, 2, 18)
    says(page, "More than one way leads to 18. Land first on 9 or 11.")
    assert pieces(page)["2"] == "dark king"
    for hop in (2, 9), (9, 18), (18, 11), (11, 2):
        drag(page, *hop)
    expect(moves(page)).to_have_text(["2x9x18x11x2"])
    assert pieces(page) == {"2": "dark king", "32": "light"}


def test_each_refusal_is_shown(visit):
    page = visit(fen="B:W30,32:B1,5,6,18")
    says(page, "Click or drag a piece with a ring.")
    for act, reason in [
        (lambda: click(page, 1), "The piece on 1 is blocked."),
        (lambda: click(page, 30), "That piece is White's, and Black is to move."),
        (lambda: place(page, 1).press("Enter"), "The piece on 1 is blocked."),
        (lambda: drag(page, 32, 27), "That piece is White's"),
        (lambda: drag(page, 18, 14), "A man cannot go backwards."),
        (lambda: drag(page, 5, 1), "1 is taken."),
        (lambda: click(page, 1), "The piece on 1 is blocked."),
        (lambda: page.mouse.click(centre(page, 14)[0], centre(page, 18)[1]), "No piece can stand there."),
        (lambda: page.keyboard.press("u"), "There is no move to take back."),
        (lambda: (press(page, "Pause"), says(page, "resume"), click(page, 18)), "The game is paused."),
    ]:
        act()
        says(page, reason)
    expect(moves(page)).to_have_count(0)


@CHROMIUM_ONLY  # Firefox's driver sends two single clicks
def test_a_double_click_picks_and_a_new_game_ends_a_jump_and_its_refusal(visit):
    page = visit(fen=FORK)
    page.mouse.dblclick(*centre(page, 1))
    assert marked(page, "selected") == ["1"]
    click(page, 10, 4)
    says(page, "The jump must go on")
    page.request.post(f"{page.url}api/new", data={"first": {}, "second": {}, "fen": FORK})
    says(page, "A capture is forced")
    assert pieces(page) == pieces_of(Board(FORK))


def test_keys_move_a_piece_and_places_are_labelled(visit):
    page = visit()
    place(page, 10).press("Enter")
    expect(place(page, 10)).to_have_accessible_name("10, Black piece, can move, selected")
    expect(place(page, 14)).to_have_accessible_name("14, empty, legal landing")
    place(page, 14).press("Space")
    expect(page.get_by_role("status")).to_contain_text("Black moved 10 to 14.")


@CHROMIUM_ONLY
@pytest.mark.parametrize(("game", "picked", "landing"), [("checkers", [11], 15), ("othello", [], "d3")])
def test_a_scroll_that_starts_on_a_landing_plays_no_move(visit, game, picked, landing):
    page = visit(PHONE | {"viewport": {"width": 390, "height": 600}}, game=game)
    click(page, *picked)
    x, y = centre(page, landing)
    swipe(page, (x, y), (x, y - 100))
    page.wait_for_function("() => scrollY > 0")
    assert str(landing) in marked(page, "target") and str(landing) not in pieces(page)


@CHROMIUM_ONLY
def test_a_finger_drags_a_piece_or_hears_why_not(visit):
    page = visit(PHONE)
    swipe(page, centre(page, 2), centre(page, 15))
    says(page, "The piece on 2 is blocked.")
    assert page.evaluate("scrollY") == 0
    swipe(page, centre(page, 11), centre(page, 15))
    expect(moves(page)).to_have_text(["11-15"])
