"""A player at one game, move after move."""

import functools
import threading

from snowball.engine.game.interface import Board
from snowball.engine.search.session import Session
from snowball.players.analysis import Analysis, search_board
from snowball.players.player import Player, squad_of


class Sitting:
    """Unlike `Player.analyse`, it keeps what its searches learn. It takes one search at a time."""

    def __init__(self, player: Player) -> None:
        self.player = player

    @functools.cached_property
    def _session(self) -> Session:
        """Made by the first search, on its thread, as it may have to compile."""
        return Session(squad_of(self.player))

    def analyse(self, board: Board, seed: int = 0, stop: threading.Event | None = None) -> Analysis:
        return search_board(self._session, board, seed, None, stop)
