"""A whole game of each kind, by mouse, by touch and by keyboard."""

import re
from collections import deque

import pytest

import morris
from snowball.app.web.server import listen, serving
from snowball.contests.books import read_games
from snowball.engine.evaluators.catalogue import find_game
from tests.app.web.firefox_touch import touched_page
from tests.app.web.page import (
    ARROWS,
    await_parts,
    await_plies,
    centre_of,
    click,
    drag,
    expect,
    marked,
    moves,
    pieces,
    pieces_of,
    place,
    press,
    record,
    says,
    tap,
)
from tests.browsers import CHROMIUM_ONLY, PHONE

# Each Morris game places, removes, slides and hops; Othello's has a pass; checkers' has double jumps.
GAMES = {
    "checkers": "10-15 24-19 15x24 28x19 11-16 32-28 9-13 23-18 16x23x32 31-27 32x23x14 22-17 13x22x31 30-26 "
    "31x22 25x18x9 5x14 21-17 14x21 29-25 21x30 28-24 7-11 24-19 3-7 19-15 11x18",
    "othello": "d3 c3 b3 d2 d1 b2 f5 f6 e6 e3 f3 b4 a3 f2 f7 c1 b1 g3 h3 d6 e1 g5 d7 c7 h5 f4 b8 pass a5",
    "connect4": "d b e b c a f",
    "morris-nine": "b4 a4 b2 f2 b6xf2 d1 f6 f2 d6xa4 c3 d5 d7 e5 f4 c5xd1 d1 a4 a7 c5-c4xc3 d1-d2 c4-c5xf4 "
    "d7-g7 c5-c4xf2 a7-f2 c4-c5xg7",
    "morris": "a6 a0 g6 g0 d6xg0 c2 d4 d5 e4 f1 c4xd5 g3 b5xf1 b1 d5xg3 f1 e4-f5xf1 b1-g3 f5-e4xg3",
    "morris-21": "b5 a0 d5 c4 f5xc4 c4 b1 g6 b3xg6 a6 c3 e4 a3xa6 e3 f3 g0 "
    "b1-f1xa0 e4-d4 f1-b1xg0 e3-g6 b1-f1xg6",
    "morris-21-diagonals": "d5 a0 f5 c3 b5xc3 g0 d4 a3 d6xg0 b1 g6 e2 a6xe2 e4 c4xe4 f1 "
    "f5-e4xf1 b1-e2 d5-f5xa0",
    "morris-23": "d4 c3 d5 e4 d6xc3 f3 g6 f1 a6xe4 b3 b5 c2 c4xf1 b1 e4xc2 a0 f5xa0 f1 a6-a3 b1-c2 b5-a6xf1 "
    "b3-d1 d5-b5xd1",
}
KINDS, OTHER_BOARDS = list(GAMES)[:4], list(GAMES)[4:]
pytestmark = pytest.mark.usefixtures("connect_four")


def places_of(notation):
    """In Connect Four, any place of a column will do."""
    return [f"{notation}6"] if len(notation) == 1 else re.split("[-x]", notation)


def by_mouse(page, notation):
    """A piece that moves is dragged, and the rest is clicked."""
    places = places_of(notation)
    if "-" in notation:
        drag(page, *places[:2])
    click(page, *places[2 * ("-" in notation) :])


def by_touch(page, notation):
    tap(page, *places_of(notation))


class Keyboard:
    """Finds its way by the arrows, having first seen where each leads."""

    def __init__(self, page):
        self.leads = page.evaluate(
            """keys => Object.fromEntries([...document.querySelectorAll("#board .place")].map(place => [
                place.dataset.place,
                keys.map(key => {
                    place.focus();
                    place.dispatchEvent(new KeyboardEvent("keydown", {key}));
                    return document.activeElement.dataset.place;
                }),
            ]))""",
            list(ARROWS),
        )

    def ways_from(self, start):
        ways, queue = {start: []}, deque([start])
        while queue:
            here = queue.popleft()
            for key, there in zip(ARROWS, self.leads[here], strict=True):
                if there not in ways:
                    ways[there] = [*ways[here], key]
                    queue.append(there)
        assert ways.keys() == self.leads.keys()
        return ways

    def __call__(self, page, notation):
        for name in places_of(notation):
            while not (here := page.evaluate("document.activeElement.dataset.place")):
                page.keyboard.press("Tab")
            for key in [*self.ways_from(here)[name], "Enter"]:
                page.keyboard.press(key)


def press_pass(page, means):
    if means == "keyboard":
        page.get_by_role("button", name="Pass", exact=True).press("Enter")
    else:
        (page.touchscreen.tap if means == "touch" else page.mouse.click)(*centre_of(page, "#choices button"))


def play_through(page, name, means, folder):
    board = find_game(name).board()
    make = Keyboard(page) if means == "keyboard" else {"mouse": by_mouse, "touch": by_touch}[means]
    for plies, notation in enumerate(GAMES[name].split(), 1):
        if notation == "pass":
            press_pass(page, means)
        else:
            make(page, notation)
        await_plies(page, plies)
        board = board.play(notation)
    assert page.evaluate("() => document.getElementById('headline').textContent") == str(board.outcome)
    assert pieces(page) == pieces_of(board)
    (folder / "game.pdn").write_text(record(page), encoding="utf-8")
    (game,) = read_games(board.game, folder / "game.pdn")
    assert (game.moves, game.result) == (GAMES[name].split(), "1-0")


@pytest.mark.parametrize("means", ["mouse", "keyboard"])
@pytest.mark.parametrize("name", KINDS)
def test_two_people_play_a_whole_game(visit, tmp_path, name, means):
    play_through(visit(game=name), name, means, tmp_path)


@CHROMIUM_ONLY
@pytest.mark.parametrize("name", KINDS)
def test_so_they_do_by_touch(visit, tmp_path, name):
    play_through(visit(PHONE, game=name), name, "touch", tmp_path)


@pytest.mark.release
def test_so_they_do_by_touch_in_firefox(lay_table, tmp_path):
    with touched_page(tmp_path) as page:
        for name in KINDS:
            with serving(*lay_table(game=name), listen(0)) as address:
                page.goto(address)
                await_parts(page, "#board .place")
                play_through(page, name, "touch", tmp_path)


@CHROMIUM_ONLY
@pytest.mark.parametrize("name", OTHER_BOARDS)
def test_so_they_do_on_each_morris_board(visit, tmp_path, name):
    play_through(visit(game=name), name, "mouse", tmp_path)


def test_a_whole_game_against_an_engine(visit):
    page, board = visit(white=0, named=["material:6"]), find_game("checkers").board()
    plies = 0
    while not board.outcome:
        click(page, *places_of(str(board.legal_moves[0])))
        board, plies = board.play(board.legal_moves[0]), plies + 2
        if not board.outcome:
            await_plies(page, plies)
            board = board.play(reply := moves(page).last.text_content())
    expect(page.locator("#headline")).to_have_text(str(board.outcome) if board.outcome.winner else "Draw")
    assert pieces(page) == pieces_of(board)
    taken = 12 - list(board.diagram().pieces.values()).count("dark")
    expect(page.locator("[data-side=White]")).to_contain_text(f"{taken} captured")
    expect(page.locator("#line span").first).to_have_text(reply)
    press(page, "Play again")
    press(page, "Discard it")
    expect(moves(page)).to_have_count(0)


def test_pieces_in_hand_and_a_mill_that_is_put_back(visit):
    page = visit(game="morris-nine", fen="WWxxxxxxxxxxxxxxxxBxxBBB W 5 5")
    expect(page.locator("[data-side=White] .hand .piece")).to_have_count(5)
    click(page, "g7")
    says(page, "A mill!")
    assert marked(page, "removable") == ["b2"]
    page.keyboard.press("Escape")
    assert "g7" not in pieces(page)
    click(page, "g7", "b2")
    expect(moves(page)).to_have_text(["g7xb2"])
    expect(page.locator("[data-side=White] .hand .piece")).to_have_count(4)


def test_perfect_play_and_each_moves_true_value(visit, tmp_path, monkeypatch):
    monkeypatch.setenv("MORRIS_TABLES", str(tmp_path))
    fen = "WxWxxxxxxWBBxxBxxx W 0 0"
    unsolved = visit(game="morris", fen=fen)
    unsolved.get_by_text("True value of each move").click()
    expect(unsolved.locator("#values-note")).to_contain_text("run `morris solve`")

    morris.solve(3)
    page, truth = visit(game="morris", fen=fen, white=0, named=["perfect"]), morris.probe(fen).moves
    page.get_by_text("True value of each move").click()
    chips = [f"{each['move']}{each['value']} {each['distance'] or ''}".strip() for each in truth]
    expect(page.locator("#value-list button")).to_have_text(chips)
    expect(place(page, "c4")).to_have_attribute("data-value", "win")
    page.locator("#value-list button").last.click()
    assert (truth[-1]["value"], truth[-1]["distance"]) == ("loss", 2)
    expect(page.locator("#headline")).to_have_text("Black wins")
    press(page, "Where was it lost?")
    says(page, "White lost the game here. By the true values, its outlook fell from a win to a loss.")
    says(page, f"{truth[0]['move']} was better.")
