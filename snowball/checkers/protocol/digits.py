"""A board as the protocol's 32 digits. Its red is our Black, and its diagram is the mirror image of ours."""

import re

from snowball.checkers.board import Board
from snowball.checkers.fen import MAX_PIECES, to_position
from snowball.engine.game.interface import Move
from snowball.errors import PositionError, brief

COLOURS = ("red", "black")
# The standard square at each index.
SQUARES = tuple(4 * (index // 4) + 4 - index % 4 for index in range(32))
_DIGITS = {"b": "1", "w": "2", "B": "3", "W": "4"}


def format_board(board: Board) -> str:
    pieces = board.pieces()
    return "".join(_DIGITS[pieces[square]] if square in pieces else "0" for square in SQUARES)


def is_unfinished(text: str) -> bool:
    """Whether more writing could still make this text a board."""
    return re.fullmatch(r"\s*[0-4]{0,31}", text) is not None


def digits_in(text: str) -> str:
    digits = text.strip()
    if not re.fullmatch("[0-4]{32}", digits):
        raise PositionError(f"{brief(digits)} is not 32 digits from 0 to 4")
    return digits


def parse_start(text: str) -> Board:
    """A position with red to move."""
    digits = digits_in(text)
    red, black, kings = (
        {square for square, digit in zip(SQUARES, digits, strict=True) if digit in kinds}
        for kinds in ("13", "24", "34")
    )
    for is_wrong, reason in (
        (not red | black, "it is empty"),
        (max(len(red), len(black)) > MAX_PIECES, f"a side has more than {MAX_PIECES} pieces"),
        ("1" in digits[28:], "a red man is on its crowning row; a red king is 3"),
        ("2" in digits[:4], "a black man is on its crowning row; a black king is 4"),
    ):
        if is_wrong:
            raise PositionError(f"{digits} is not a position: {reason}")
    return Board.from_position(to_position(red, black, kings, 0), 0)


def parse_move(board: Board, text: str) -> Move:
    """The legal move that leads to the board in this text."""
    digits, legal = digits_in(text), board.legal_moves
    for move in legal:
        if format_board(board.play(move)) == digits:
            return move
    hint = ", who must jump as far as the piece can" if any("x" in str(move) for move in legal) else ""
    raise PositionError(
        f"{digits} does not follow {format_board(board)} by a legal move of {COLOURS[board.turn]}{hint}"
    )
