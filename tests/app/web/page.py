"""What a person does on the board's page, and what they see there."""

import re

import pytest

from snowball.checkers import parse_pdn

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect

ARROWS = ("ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown")
_CENTRE = """selector => {
    const node = document.querySelector(selector);
    node.scrollIntoView({block: "nearest"});
    const {x, y, width, height} = node.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
}"""
_AWAIT = """([selector, count]) => new Promise((done, fail) => {
    setTimeout(() => fail(new Error(document.getElementById("status").innerText)), 100000);
    const look = () => (document.querySelectorAll(selector).length >= count ? done() : setTimeout(look, 2));
    look();
})"""


def place(page, name, board="board"):
    return page.locator(f"#{board} [data-place='{name}']")


def centre_of(page, selector):
    return page.evaluate(_CENTRE, selector)


def centre(page, name):
    return centre_of(page, f"#board [data-place='{name}']")


def click(page, *places):
    for name in places:
        page.mouse.click(*centre(page, name))


def tap(page, *places):
    for name in places:
        page.touchscreen.tap(*centre(page, name))


def drag(page, start, end):
    page.mouse.move(*centre(page, start))
    page.mouse.down()
    page.mouse.move(*centre(page, end), steps=2)
    page.mouse.up()


def swipe(page, start, end):
    """With one finger, which only Chromium can be given."""
    session = page.context.new_cdp_session(page)
    for step in range(6):
        x, y = (a + (b - a) * step / 5 for a, b in zip(start, end, strict=True))
        kind = "touchMove" if step else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def retype(field, text):
    """Firefox's `fill` adds to a number."""
    field.press("ControlOrMeta+a")
    field.press_sequentially(text)


def moves(page):
    return page.locator("#moves button > span")


def await_parts(page, selector, count=1):
    """Quicker than `expect`, which waits longer between its tries."""
    page.evaluate(_AWAIT, [selector, count])


def await_plies(page, plies):
    await_parts(page, "#moves button", plies)


def play(page, *notations):
    """Moves of checkers, by two people."""
    for plies, notation in enumerate(notations, moves(page).count() + 1):
        click(page, *re.split("[-x]", notation))
        await_plies(page, plies)


def marked(page, name):
    return page.locator(f"#board .place.{name}").evaluate_all("all => all.map(each => each.dataset.place)")


def pieces(page):
    drawn = page.evaluate(
        "() => [...document.querySelectorAll('#board [data-on]')].map(p => ({...p.dataset}))"
    )
    return {piece["on"]: piece["kind"] for piece in drawn}


def pieces_of(board):
    diagram = board.diagram()
    return {name: shade + " king" * (name in diagram.crowned) for name, shade in diagram.pieces.items()}


def says(page, text):
    expect(page.locator("#detail")).to_contain_text(text)


def record(page):
    return page.evaluate("() => fetch('/api/pdn').then(answer => answer.text())")


def saved(page):
    return next(parse_pdn(record(page)))


def load(page, text):
    press(page, "Load")
    page.fill("#load-text", text)
    page.click("#load-game")
    expect(page.locator("#load")).to_be_hidden()


def open_file(page, name, data):
    page.set_input_files("#load-file", {"name": name, "mimeType": "text/plain", "buffer": data})


def open_editor(page):
    press(page, "New game")
    page.get_by_label("A position", exact=True).check()
