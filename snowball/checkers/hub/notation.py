"""Positions and moves as Hub writes them for English draughts.

In Hub, White moves first, from the high squares. So the colours are swapped and the squares run from 32
down to 1, though moves keep their English numbers.
"""

import re
from collections.abc import Iterable

from snowball.checkers.board import Board
from snowball.engine.game.interface import Move
from snowball.errors import PositionError, brief

NO_MOVE = "0-0"
_SQUARES = range(32, 0, -1)
_SWAP = str.maketrans("wbWB", "bwBW")


def format_position(board: Board) -> str:
    pieces = board.pieces()
    return ("BW"[board.turn] + "".join(pieces.get(square, "e") for square in _SQUARES)).translate(_SWAP)


def parse_position(text: str) -> Board:
    if not re.fullmatch("[WB][wbWBe]{32}", text):
        raise PositionError(f"a position is W or B, then 32 squares of w, b, W, B or e, not {brief(text)}")
    turn, pieces = text[0].translate(_SWAP), text[1:].translate(_SWAP)

    def squares(colour: str) -> str:
        own = (pair for pair in zip(_SQUARES, pieces, strict=True) if pair[1].upper() == colour)
        return ",".join(f"K{square}" if piece.isupper() else str(square) for square, piece in own)

    return Board(f"{turn}:W{squares('W')}:B{squares('B')}")


def _squares(board: Board, move: Move) -> list[int]:
    """The origin, the end, and then the captured squares in rising order."""
    origin, *_, end = map(int, re.split("[-x]", move.notation))
    if "x" not in move.notation:
        return [origin, end]
    return [origin, end, *sorted(board.pieces().keys() - board.play(move).pieces().keys() - {origin})]


def format_move(board: Board, move: Move) -> str:
    squares = _squares(board, move)
    return ("x" if squares[2:] else "-").join(map(str, squares))


def format_moves(board: Board, codes: Iterable[int]) -> list[str]:
    """A line of play from this board."""
    texts = []
    for code in codes:
        move = board.move_with_code(code)
        texts.append(format_move(board, move))
        board = board.play(move)
    return texts


def parse_move(board: Board, text: str) -> Move:
    """A king's two ways round a circle are one move in Hub, and lead to one position."""
    if re.fullmatch("[0-9]{1,2}([-x][0-9]{1,2})+", text):
        origin, end, *captured = map(int, re.split("[-x]", text))
        for move in board.legal_moves:
            if _squares(board, move) == [origin, end, *sorted(captured)]:
                return move
    choices = ", ".join(format_move(board, move) for move in board.legal_moves) or "none"
    raise PositionError(f"{brief(text)} is not legal in {board.fen()}; legal moves: {choices}")


def format_pos(board: Board) -> dict[str, object]:
    """The arguments of `pos`: the moves since the last that made progress, so that repetitions show."""
    positions, codes = [*board.past, board.position], []
    first = reached = Board.from_position(positions[0], (board.turn + len(board.past)) % 2)
    for position in positions[1:]:
        move = next(move for move in reached.legal_moves if reached.play(move).position == position)
        codes.append(move.code)
        reached = reached.play(move)
    return {"pos": format_position(first), "moves": " ".join(format_moves(first, codes)) or None}


def parse_pos(arguments: dict[str, str]) -> Board:
    board = parse_position(arguments.get("pos", ""))
    for text in arguments.get("moves", "").split():
        board = board.play(parse_move(board, text))
    return board
