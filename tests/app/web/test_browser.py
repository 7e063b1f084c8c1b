import re
import shutil

import pytest

from snowball.checkers import Board, parse_pdn, read_pdn

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect

FORK = "B:W6,14,15,K30:B1,K4"


def square(page, number):
    return page.locator(f"#board [data-square='{number}']")


def centre(page, number):
    box = square(page, number).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def click(page, *squares):
    for number in squares:
        page.mouse.click(*centre(page, number))


def drag(page, start, end):
    page.mouse.move(*centre(page, start))
    page.mouse.down()
    page.mouse.move(*centre(page, end), steps=2)
    page.mouse.up()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def moves(page):
    return page.locator("#moves button > span")


def marked(page, name):
    return page.locator(f"#board .square.{name}")


def pieces(page):
    drawn = page.locator("#board [data-on]").evaluate_all("all => all.map(p => ({...p.dataset}))")
    return {int(piece["on"]): piece["kind"] for piece in drawn}


def saved(page):
    return next(parse_pdn(page.request.get(f"{page.url}api/pdn").text()))


def test_a_whole_game_against_the_engine(visit):
    page, board, plies = visit(white=0, named=["material:6"]), Board(), 0
    while not board.outcome:
        move = board.legal_moves[0]
        click(page, *re.split("[-x]", str(move)))
        board, plies = board.play(move), plies + 1
        if not board.outcome:
            board, plies = board.play(moves(page).nth(plies).text_content()), plies + 1
    expect(page.locator("#headline")).to_have_text(str(board.outcome) if board.outcome.winner else "Draw")
    assert pieces(page) == board.pieces()
    assert (saved(page).end, saved(page).result) == (
        board,
        {"Black": "1-0", "White": "0-1"}.get(board.outcome.winner, "1/2-1/2"),
    )
    taken = 12 - sum(kind in "bB" for kind in board.pieces().values())
    expect(page.locator("[data-side=White]")).to_contain_text(f"{taken} captured")
    expect(page.locator("#line span").first).to_have_text(str(saved(page).moves[1::2][-1]))
    press(page, "Play again")
    expect(moves(page)).to_have_count(0)


@pytest.mark.parametrize("end", [17, 19])
def test_a_branching_jump_goes_hop_by_hop(visit, end):
    page = visit(fen=FORK)
    expect(page.locator("#detail")).to_have_text("A capture is forced.")
    expect(marked(page, "forced")).to_have_text(["1"])
    click(page, 1, 10)
    expect(marked(page, "target")).to_have_text(["17", "19"])
    expect(page.locator("#detail")).to_have_text("Choose which way to jump next.")
    page.keyboard.press("Escape")
    assert pieces(page) == Board(FORK).pieces()
    click(page, 1, 10, end)
    expect(moves(page)).to_have_text([f"1x10x{end}"])
    expect(marked(page, "last")).to_have_text(["1", "10", str(end)])
    assert pieces(page) == Board(FORK).play(f"1x10x{end}").pieces()


def test_a_king_drags_round_a_circle_and_a_bad_drop_goes_back(visit):
    page = visit(fen="B:W6,7,14,15,32:BK2")
    drag(page, 2, 20)
    assert pieces(page)[2] == "B"
    for hop in (2, 9), (9, 18), (18, 11), (11, 2):
        drag(page, *hop)
    expect(moves(page)).to_have_text(["2x9x18x11x2"])
    assert pieces(page) == {2: "B", 32: "w"}


def test_keys_move_a_piece_and_squares_are_labelled(visit):
    page = visit()
    square(page, 1).focus()
    for key in "ArrowUp", "ArrowUp", "ArrowLeft", "Enter", "ArrowUp":
        page.keyboard.press(key)
    expect(square(page, 10)).to_have_accessible_name("10, black man, can move, selected")
    expect(page.locator(":focus")).to_have_accessible_name("14, empty, legal landing")
    page.keyboard.press("Space")
    expect(moves(page)).to_have_text(["10-14"])
    expect(page.get_by_role("status")).to_contain_text("Black moved 10 to 14.")


def test_stepping_taking_back_and_reloading(visit):
    page = visit(white=0)
    click(page, 11, 15)
    expect(moves(page)).to_have_count(2)
    reached = pieces(page)
    assert centre(page, 1)[1] > centre(page, 32)[1]
    press(page, "Flip")
    page.reload()
    expect(moves(page)).to_have_count(2)
    assert pieces(page) == reached
    assert centre(page, 1)[1] < centre(page, 32)[1]
    page.keyboard.press("ArrowLeft")
    assert pieces(page) == Board().play("11-15").pieces()
    expect(marked(page, "movable")).to_have_count(0)
    press(page, "Take back")
    expect(moves(page)).to_have_count(0)
    assert pieces(page) == Board().pieces()
    click(page, 9, 13)
    expect(moves(page).first).to_have_text("9-13")


def test_html_in_a_loaded_game_stays_text(visit):
    page, markup = visit(), "<img src=x onerror=alert(1)><b>é</b>"
    text = f'[Event "{markup}"]\n[Black "{markup}"]\n1. 11-15 22-18 {{{markup}}} *'
    press(page, "PDN")
    page.wait_for_selector("#pdn[open]")
    file = {"name": "old.pdn", "mimeType": "text/plain", "buffer": text.encode("cp1252")}
    page.set_input_files("#pdn-file", file)
    expect(page.locator("#pdn-text")).to_have_value(text)
    press(page, "Load")
    expect(page.locator("#tags dd")).to_have_text([markup, markup])
    expect(page.locator("[data-side=Black] strong")).to_have_text(markup)
    expect(page.locator("#comment")).to_have_text(markup)
    expect(page.locator("main img, main b")).to_have_count(0)
    press(page, "PDN")
    with page.expect_download() as download:
        page.get_by_role("link", name="Save this game").click()
    (game,) = read_pdn(download.value.path())
    assert (game.tags["Event"], game.moves) == (markup, ["11-15", "22-18"])


def test_a_phone_sets_up_a_position_against_a_generation(visit, small_run, tmp_path):
    shutil.copytree(small_run.path, tmp_path / "generations/small")
    page = visit({"viewport": {"width": 360, "height": 740}, "has_touch": True})
    press(page, "New game")
    black = page.locator(".seat").first
    black.locator("[name=player]").select_option(label=str(tmp_path / "generations/small"))
    black.locator("[name=generation]").select_option("2")
    black.locator("[name=amount]").fill("3")
    page.get_by_label("A position").check()
    press(page, "Clear the board")
    press(page, "Start")
    expect(page.locator("#setup .error")).to_contain_text("the board is empty")
    page.locator("#editor-board [data-square='4']").tap()
    page.get_by_role("radio", name="White king").check()
    page.locator("#editor-board [data-square='29']").tap()
    press(page, "Start")
    expect(moves(page)).to_have_text(["4-8"])
    expect(page.locator("[data-side=Black]")).to_contain_text("small@2depth 3")
    square(page, 29).tap()
    square(page, 25).tap()
    expect(moves(page).nth(1)).to_have_text("29-25")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("size", [(1366, 650), (375, 667)], ids=["laptop", "phone"])
def test_the_editor_and_its_errors_come_into_view(visit, size):
    page = visit({"viewport": {"width": size[0], "height": size[1]}})
    press(page, "New game")
    page.locator("[name=player]").last.select_option(label="material")
    page.get_by_label("A position").check()
    expect(page.locator("#editor-board")).to_be_in_viewport(ratio=0.99)
    page.fill("#fen", "nonsense")
    page.locator("#setup-title").scroll_into_view_if_needed()
    press(page, "Start")
    expect(page.locator("#setup .error")).to_contain_text("Bad FEN")
    expect(page.locator("#setup .error")).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize("size", [(1366, 650), (768, 1024), (320, 568), (740, 360)], ids=str)
def test_the_whole_board_fits_the_screen(visit, size):
    page = visit({"viewport": {"width": size[0], "height": size[1]}}, white=0)
    assert page.locator("#board").bounding_box()["height"] <= size[1]
    assert page.evaluate("document.documentElement.scrollWidth") == size[0]
