from xml.etree import ElementTree

import pytest

import morris
from snowball import checkers
from snowball.errors import SettingError
from snowball.kit import Diagram


def drawn(svg):
    """Each piece's title, and where its centre is."""
    groups = ElementTree.fromstring(svg).iterfind("{*}g")
    return {group[0].text: (float(group[1].get("cx")), float(group[1].get("cy"))) for group in groups}


def test_checkers_is_drawn_as_in_books_whoever_moves():
    black, white = (checkers.Board(f"{turn}:WK4,29:B1") for turn in "BW")
    pieces = drawn(black._repr_svg_())
    assert pieces == drawn(white._repr_svg_())
    assert pieces.keys() == {"dark piece on 1", "light king on 4", "light piece on 29"}
    (x1, y1), (x4, y4), (x29, y29) = pieces.values()
    assert x29 < x1 < x4 and y1 == y4 < y29
    assert (white.diagram().caption, white.diagram().size) == ("White to move", (8, 8))
    assert checkers.Board("B:W5:B").diagram().caption == "White wins"


def test_morris_shows_its_points_lines_and_hands():
    board = morris.GAME.board().play("a0").play("g6").play("d5")
    diagram = board.diagram()
    assert drawn(board._repr_svg_()).keys() == {"light piece on a0", "dark piece on g6", "light piece on d5"}
    assert (diagram.places["a0"], diagram.places["g6"], len(diagram.lines)) == ((0, 6), (6, 0), 30)
    assert diagram.caption == "Black to move; in hand: White 6, Black 7"


@pytest.mark.parametrize("turn", "BW")
def test_a_checkers_addition_is_one_more_piece_on_the_named_square(turn):
    board = checkers.Board(f"{turn}:W18:BK9")
    additions = board.additions()
    assert len(additions) == 30 + 26
    for (kind, square), position in additions.items():
        letter = turn if kind == "king" else turn.lower()
        fen = board.from_position(position, board.turn).fen()
        assert checkers.Board(fen).pieces() == board.pieces() | {int(square): letter}


def test_a_morris_addition_is_one_more_piece_on_the_named_point():
    board = morris.GAME.board("WWWBBBxxxxxxxxxxxx B 0 0")
    additions = board.additions()
    assert len(additions) == 12
    for (_, point), position in additions.items():
        assert board.from_position(position, 1).diagram().pieces == board.diagram().pieces | {point: "dark"}


def test_a_full_side_gets_no_more_pieces():
    assert checkers.Board().additions() == morris.GAME.board().additions() == {}


@pytest.mark.parametrize(
    ("dark", "winning"),
    [("00 10 20 30", "00 10 20 30"), ("00 01 02 30", "00 01 02"), ("02 11 20", "02 11 20"), ("00 11", "")],
)
def test_a_winning_line_is_of_one_shade_and_is_ringed(dark, winning):
    places = {f"{column}{row}": (column, row) for column in range(4) for row in range(3)}
    diagram = Diagram(places, dict.fromkeys(dark.split(), "dark") | {"22": "light"}).with_winning_lines(3)
    assert diagram.winning == winning.split()
    assert diagram.svg().count('r="18"') == len(diagram.winning)


def test_text_is_escaped():
    svg = Diagram({"<a>": (0, 0)}, {"<a>": "dark"}, caption="R&D </svg>").svg()
    texts = [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]
    assert texts == ["<a>", "R&D </svg>"]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"places": {}}, "needs places"),
        ({"pieces": {"b": "dark"}}, "no place called 'b'"),
        ({"lines": [("a", "c")]}, "no place called 'c'"),
        ({"pieces": {"a": "red"}}, "not 'red'"),
    ],
)
def test_a_bad_description_is_refused(parts, message):
    with pytest.raises(SettingError, match=message):
        Diagram(**{"places": {"a": (0, 0)}} | parts)
