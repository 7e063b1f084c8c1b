"""Nothing that the page shows is untrue. `test_records.py` has the same for what it saves."""

from snowball.app.web.server import listen, serving
from tests.app.web.page import click, expect, load, moves, open_file, play, press, saved, says
from tests.browsers import PATIENCE_MS


def test_what_a_load_read_as_comments_is_listed(visit):
    page = visit()
    load(page, "1. 11-15 (9-13) 23-19 2. 8 11 22 17 *")
    expect(moves(page)).to_have_count(2)
    expect(page.locator("#problem-list")).to_contain_text("a variation")
    expect(page.locator("#problem-list")).to_contain_text("'8 11 22 17' is no move")


def test_load_stays_put_as_the_games_are_listed(visit):
    page = visit()
    press(page, "Load")
    before = page.locator("#load-game").bounding_box()
    page.fill("#load-text", "1. 11-15 23-19 *")
    expect(page.locator("#load-games option")).to_have_count(1)
    assert page.locator("#load-game").bounding_box() == before


def test_a_loaded_game_that_is_played_on_loses_its_names(visit):
    page = visit()
    load(page, '[Event "1863"]\n[Black "Wyllie"]\n1. 11-15 22-18 0-1')
    expect(page.locator("[data-side=Black] strong")).to_have_text("Wyllie")
    page.keyboard.press("End")
    says(page, "The record ends here, with the result 0-1.")
    page.keyboard.press("ArrowLeft")
    page.click("#from-here")
    expect(moves(page)).to_have_count(1)
    play(page, "23-19")
    expect(page.locator("[data-side=Black] strong")).to_have_text("Person")
    assert (saved(page).tags["Event"], saved(page).result) == ("Snowball game", "*")


def test_a_forced_win_is_counted_from_the_board_in_view(visit):
    page = visit(black=0, named=["material:6"], fen="B:W29:BK18")
    expect(moves(page)).to_have_text(["18-22"])
    expect(page.locator("#score")).to_have_text("Black to win")
    expect(page.locator("#searcher")).to_contain_text("in 2 plies")
    click(page, 29, 25)
    expect(page.locator("#headline")).to_have_text("Black wins")
    expect(page.locator("#searcher")).to_have_text("The game is over")
    expect(page.locator("#result")).to_have_text("1-0")
    press(page, "Where was it lost?")
    says(page, "no single move decided the game")
    assert saved(page).tags["Annotator"].startswith("Snowball, material")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#searcher")).to_contain_text("in 1 ply")


def test_after_a_restart_an_open_dialog_starts_the_player_that_it_names(browser, lay_table):
    listener, page = listen(0), browser.new_page()
    port = listener.getsockname()[1]
    page.set_default_timeout(PATIENCE_MS)
    with serving(*lay_table(named=["material", "random"]), listener) as address:
        page.goto(address)
        expect(page.locator("#headline")).to_have_text("Black to move")
        press(page, "New game")
        page.locator("[name=player]").last.select_option(label="random")
    expect(page.locator("#headline")).to_have_text("No connection")
    with serving(*lay_table(named=["random", "material"]), listen(port)):
        press(page, "Start")
        expect(page.locator("[data-side=White] strong")).to_have_text("random")
    page.close()


def test_markup_in_a_loaded_game_stays_text(visit):
    page, markup = visit(), "<img src=x onerror=alert(1)><b>é</b>"
    text = f'[Event "{markup}"]\n[Black "{markup}"]\n1. 11-15 22-18 {{{markup}}} *'
    press(page, "Load")
    open_file(page, "old.pdn", text.encode("cp1252"))
    expect(page.locator("#load-text")).to_have_value(text)
    page.click("#load-game")
    moves(page).last.click()
    expect(page.locator("#tags dd")).to_have_text([markup, markup])
    expect(page.locator("[data-side=Black] strong")).to_have_text(markup)
    expect(page.locator("#comment")).to_have_text(markup)
    expect(page.locator("main img, main b, dialog img, dialog b")).to_have_count(0)
    assert saved(page).tags["Event"] == markup
