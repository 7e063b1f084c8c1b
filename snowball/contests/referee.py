"""One game at a time in Python, for when a side is an outside player."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from snowball.engine.game.interface import Board, Move
from snowball.engine.search.session import Session
from snowball.errors import Forfeit
from snowball.players.outside import OutsidePlayer
from snowball.players.player import squad_of
from snowball.players.specs import Contestant


class Refereed(NamedTuple):
    """`result` is 1, 0 or -1 for the side that had the move. `forfeit` says why the loser forfeited."""

    result: int
    codes: list[int]
    forfeit: str | None = None


def _mover(player: Contestant, seed: int) -> Callable[[Board, int], Move]:
    if isinstance(player, OutsidePlayer):
        return lambda board, ply: player.choose(board)
    session = Session(squad_of(player))

    def move(board: Board, ply: int) -> Move:
        legal = board.legal_moves
        if len(legal) == 1:
            return legal[0]
        return board.move_with_code(session.search(board.position, seed ^ ply, past=board.past).code)

    return move


def referee(players: Sequence[Contestant], start: Board, seed: int, max_plies: int) -> Refereed:
    """`players[0]` has the move."""
    outsiders = {side: player for side, player in enumerate(players) if isinstance(player, OutsidePlayer)}
    movers, board, side = [_mover(player, seed) for player in players], start, 0
    codes: list[int] = []
    try:
        for side in outsiders:
            outsiders[side].begin_game(start)
        while not board.outcome and len(codes) < max_plies:
            side = len(codes) % 2
            move = movers[side](board, len(codes))
            codes.append(move.code)
            board = board.play(move)
    except Forfeit as reason:
        return Refereed(-1 if side == 0 else 1, codes, f"{players[side]} forfeits: {reason}")
    finally:
        for player in outsiders.values():
            player.end_game(board)
    winner = board.outcome and board.outcome.winner
    return Refereed(0 if not winner else 1 if winner == start.game.sides[start.turn] else -1, codes)
