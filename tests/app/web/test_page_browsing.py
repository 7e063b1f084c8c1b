"""Looking through games."""

from snowball.checkers import Board
from tests.app.web.page import await_plies, centre, expect, moves, open_file, pieces, pieces_of, play, press

THREE = b'[Event "A"]\n1. 11-15 *\n[Event "B"]\n1. 9-13 {a note} 22-18 0-1\n[Event "C"]\n1. 10-14 *\n'
# Kings that never meet, so that the game is long, and the same every time.
DANCE = "B:WK29,K30,K31:BK2,K3,K4"


def dancer(board):
    return next(move for move in board.legal_moves if is_quiet(board.play(move)))


def is_quiet(after):
    rows = [row for name, (_, row) in after.diagram().places.items() if name in after.diagram().pieces]
    return not after.outcome and not {3, 4} & set(rows)


def test_a_file_is_opened_once_and_each_game_at_its_start(visit):
    page = visit()
    press(page, "Load")
    open_file(page, "three.pdn", THREE)
    expect(page.locator("#load-count")).to_have_text("3 games")
    page.select_option("#load-games", label="2. B · 2 moves · 0-1")
    page.click("#load-game")
    expect(page.locator("#headline")).to_have_text("The start")
    assert pieces(page) == pieces_of(Board())
    expect(page.locator("#moves .commented")).to_have_text(["9-13"])
    expect(page.locator("#result")).to_have_text("0-1")
    press(page, "Load")
    page.select_option("#load-games", "3")
    page.click("#load-game")
    expect(moves(page)).to_have_text(["10-14"])


def test_the_list_follows_the_game_and_keeps_its_clicks_while_engines_play(visit):
    page = visit(black=0, white=0, named=[dancer], fen=DANCE, pace=0.03)
    await_plies(page, 24)
    page.evaluate("document.getElementById('moves').scrollTop = 0")
    await_plies(page, moves(page).count() + 1)
    assert page.evaluate("document.getElementById('moves').scrollTop") > 0
    page.keyboard.press("Home")
    for ply, number in enumerate(["1.", "1…", "2.", "2…"]):
        moves(page).nth(ply).click(delay=50)
        expect(page.locator("#headline")).to_have_text(f"After {number} {moves(page).nth(ply).inner_text()}")
    assert page.evaluate("document.getElementById('moves').scrollTop") == 0


def test_a_paused_game_goes_on_by_one_move_or_resumes_at_its_end(visit):
    page = visit(black=0, white=0, named=[dancer], fen=DANCE, pace=0.2)
    await_plies(page, 2)
    page.keyboard.press("Shift+P")
    expect(page.locator("#headline")).to_have_text("Paused")
    plies = moves(page).count()
    press(page, "One move")
    expect(moves(page)).to_have_count(plies + 1)
    expect(page.locator("#headline")).to_have_text("Paused")
    page.keyboard.press("Home")
    press(page, "Resume")
    expect(page.locator("#headline")).to_contain_text("is thinking")


def test_capitals_work_and_the_focus_never_falls_to_the_body(visit):
    page = visit()
    play(page, "11-15", "23-19")
    page.keyboard.press("Shift+F")
    assert centre(page, 1)[1] < centre(page, 32)[1]
    page.keyboard.press("Shift+U")
    expect(moves(page)).to_have_count(1)
    for name in "first", "back", "previous", "from-here", "redo", "take-back", "pause":
        page.locator(f"#{name}").press("Enter")
        page.evaluate("fetch('/api/players').then(() => {})")
        assert page.evaluate("document.activeElement.tagName") != "BODY", name
