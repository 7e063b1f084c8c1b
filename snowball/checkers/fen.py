"""Positions as PDN's FEN, such as `B:W21-32:B1-12` or `W:WK3,18:B9`."""

import re

from snowball.checkers.rules import pack, square_number, unpack
from snowball.engine.game.position import Position
from snowball.errors import PositionError, brief
from snowball.support.files.text import as_typed

MAX_PIECES = 12
_MAX_LENGTH = 1_000
_COLOURS = "BW"
_NAMES = ("Black", "White")
_CROWNING_ROWS = ({29, 30, 31, 32}, {1, 2, 3, 4})
_ITEM = re.compile(r"(K?)([0-9]{1,4})(?:-K?([0-9]{1,4}))?")
_TAG = re.compile(r"\[\s*FEN\s*(.*)\]", re.DOTALL)


def to_position(black: set[int], white: set[int], kings: set[int], turn: int) -> Position:
    """From the numbers of the squares to the mover's view."""
    own, foe = (white, black) if turn else (black, white)
    bits = {square_number(square, turn): unpack(1 << square) for square in range(32)}
    return Position(*(sum(bits[number] for number in numbers) for numbers in (own, foe, kings)))


def to_squares(position: Position, turn: int) -> tuple[set[int], set[int], set[int]]:
    """The numbers of Black's squares, White's and the kings'."""
    own, foe, kings = (
        {square_number(square, turn) for square in range(32) if bits >> square & 1}
        for bits in map(pack, position)
    )
    return (foe, own, kings) if turn else (own, foe, kings)


def _bare(fen: str) -> str:
    """Without what surrounds a FEN that was pasted from a PDN tag or a page."""
    text = as_typed(fen).upper().strip()
    if tag := _TAG.fullmatch(text):
        text = tag[1]
    return text.strip(" \t\n\"'`.")


def _read_side(field: str, taken: set[int]) -> tuple[set[int], set[int]]:
    pieces, kings = set[int](), set[int]()
    for item in filter(None, (part.strip() for part in field.split(","))):
        found = _ITEM.fullmatch(re.sub(r"(?<![0-9])\s+|\s+(?![0-9])", "", item))
        if not found:
            raise ValueError(f"{brief(item, 20)} is not a square")
        first, last = sorted((int(found[2]), int(found[3] or found[2])))
        for square in range(first, last + 1):
            if not 1 <= square <= 32:
                raise ValueError(f"square {square} is not from 1 to 32")
            if square in taken or square in pieces:
                raise ValueError(f"square {square} is given twice")
            pieces.add(square)
            if found[1]:
                kings.add(square)
    return pieces, kings


def _read(fen: str, crowned_here: list[int] | None) -> tuple[Position, int]:
    if len(fen) > _MAX_LENGTH:
        raise ValueError(f"it is longer than {_MAX_LENGTH} characters")
    turn, *fields = (field.strip() for field in _bare(fen).split(":"))
    # PDN 3.0 may add the half-move clock and the move number.
    fields = [field for field in fields if not re.fullmatch(r"[HF][0-9]+", field)]
    if turn not in ("B", "W"):
        raise ValueError("it must start with the side to move, B or W, as in B:W21-32:B1-12")
    if sorted(field[:1] for field in fields) != ["B", "W"]:
        raise ValueError("it needs one list of squares after :W and one after :B")
    sides, kings = [set[int](), set[int]()], set[int]()
    for field in fields:
        side = _COLOURS.index(field[0])
        sides[side], crowned = _read_side(field[1:], sides[1 - side])
        kings |= crowned
        if len(sides[side]) > MAX_PIECES:
            raise ValueError(f"{_NAMES[side]} has more than {MAX_PIECES} pieces")
        stranded = (sides[side] - kings) & _CROWNING_ROWS[side]
        if stranded and crowned_here is not None:
            crowned_here += sorted(stranded)
            kings |= stranded
        elif stranded:
            square = max(stranded)
            raise ValueError(f"{_NAMES[side]}'s man on {square} is on its crowning row; write K{square}")
    if not any(sides):
        raise ValueError("the board is empty")
    return to_position(sides[0], sides[1], kings, _COLOURS.index(turn)), _COLOURS.index(turn)


def parse_fen(fen: str, crowned: list[int] | None = None) -> tuple[Position, int]:
    """A man on its crowning row is refused; or, given a list `crowned`, is made a king and listed there."""
    try:
        return _read(fen, crowned)
    except ValueError as error:
        raise PositionError(f"bad FEN {brief(fen)}: {error}") from None


def format_fen(position: Position, turn: int) -> str:
    black, white, kings = to_squares(position, turn)

    def listed(pieces: set[int]) -> str:
        return ",".join(f"K{number}" if number in kings else str(number) for number in sorted(pieces))

    return f"{_COLOURS[turn]}:W{listed(white)}:B{listed(black)}"
