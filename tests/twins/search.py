"""Minimax with no pruning and no tables, and a whole game, over any game's `Board`."""

from collections import Counter
from collections.abc import Callable

from snowball.engine.game.interface import Board, Move
from snowball.engine.game.position import DRAWN, FORCING, Position, is_won, margin_in, successors

WIN = 1e15  # less one for each ply until the win
MARGIN = 1000  # more for each point that it is won by

Leaf = Callable[[Position], float]


def minimax(board: Board, depth: int, leaf: Leaf, ply: int = 0) -> float:
    """The value for the side to move. Forced captures are searched out; the draw rules do not apply."""
    status, children = successors(board.game.name, board.game.generate, board.game.status, board.position)
    if status == DRAWN:
        return 0.0
    if not children:
        return (1 if is_won(status) else -1) * (WIN + MARGIN * margin_in(status) - ply)
    if depth <= 0 and status != FORCING:
        return leaf(board.position)
    return max(move_values(board, depth, leaf, ply).values())


def move_values(board: Board, depth: int, leaf: Leaf, ply: int = 0) -> dict[Move, float]:
    if board.game.greedy and (depth, ply) == (1, 0):
        return {move: -leaf(board.play(move).position) for move in board.legal_moves}
    return {move: -minimax(board.play(move), depth - 1, leaf, ply + 1) for move in board.legal_moves}


def best_moves(board: Board, depth: int, leaf: Leaf) -> tuple[float, set[Move]]:
    """The board's value, and every move that reaches it."""
    values = move_values(board, depth, leaf)
    best = max(values.values())
    return best, {move for move, value in values.items() if value == best}


def play_game(board: Board, choose: Callable[[Board, int], Move], max_plies: int) -> tuple[int, int, str]:
    """Play `choose(board, ply)` to the end. Return the first mover's result, the plies, and the reason."""
    seen, quiet, ply = Counter([board]), 0, 0
    while True:
        status, children = successors(board.game.name, board.game.generate, board.game.status, board.position)
        if status == DRAWN:
            return 0, ply, "drawn"
        if not children:
            return (1 if is_won(status) else -1) * (-1) ** ply, ply, "win"
        if seen[board] == 3:
            return 0, ply, "repetition"
        if quiet == board.game.quiet_limit:
            return 0, ply, "quiet limit"
        if ply == max_plies:
            return 0, ply, "ply cap"
        board = board.play(choose(board, ply))
        seen[board] += 1
        quiet = quiet + 1 if board.past else 0
        ply += 1
