"""`shadowstate.txt`: the ways in which each piece could go, if its side were to move."""

from snowball.checkers.board import Board
from snowball.checkers.fen import to_position, to_squares
from snowball.checkers.protocol.digits import SQUARES, format_board
from snowball.checkers.rules import row_and_column, visited_squares

# By the way in our diagram, whose left is the protocol's right.
_WAYS = {("up", "right"): "0", ("up", "left"): "1", ("down", "right"): "2", ("down", "left"): "3"}


def shadow_state(board: Board) -> str:
    ways: dict[int, set[str]] = {square: set() for square in SQUARES}
    squares = to_squares(board.position, board.turn)
    for turn in (0, 1):
        for move in Board.from_position(to_position(*squares, turn), turn).legal_moves:
            origin, landing = visited_squares(move.code, turn)[:2]
            (row, column), (next_row, next_column) = row_and_column(origin - 1), row_and_column(landing - 1)
            ways[origin].add(
                _WAYS["down" if next_row > row else "up", "left" if next_column < column else "right"]
            )
    return "".join(
        f"{piece} {''.join(sorted(ways[square])) or -1}\n"
        for piece, square in zip(format_board(board), SQUARES, strict=True)
    )
