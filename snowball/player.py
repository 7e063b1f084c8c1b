"""A player: an evaluator, its weights, and how deep it searches."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np

from snowball.catalogue import find_game, make_evaluator
from snowball.errors import FileError, PositionError, SettingError, brief, whole_number
from snowball.evaluator import Evaluator
from snowball.files.formats import PLAYER, PathLike
from snowball.game import Board, Game, Move
from snowball.limits import DEFAULT_DEPTH, MAX_DEPTH, MAX_SEED
from snowball.search.thinker import Thinker
from snowball.search.workspace import Squad


@dataclass(frozen=True, eq=False, repr=False)
class Player:
    """Get one from `load_player` or from a run. It never changes: `with_depth` gives another."""

    evaluator: Evaluator
    weights: np.ndarray
    depth: int = DEFAULT_DEPTH
    name: str = ""

    def __post_init__(self) -> None:
        whole_number("depth", self.depth, 1, MAX_DEPTH)
        weights = self.evaluator.checked(self.weights).copy()
        weights.flags.writeable = False
        object.__setattr__(self, "weights", weights)
        object.__setattr__(self, "name", self.name or self.evaluator.kind)

    @property
    def game(self) -> Game:
        return self.evaluator.game

    def with_depth(self, depth: int | None) -> Player:
        return self if depth is None else dataclasses.replace(self, depth=depth)

    def choose(self, board: Board, seed: int = 0) -> Move:
        """The best move. The seed decides between moves of equal value."""
        whole_number("seed", seed, 0, MAX_SEED)
        if not self._own(board).legal_moves:
            raise PositionError(f"there is no legal move in {board.fen()}")
        code = Thinker(squad_of(self)).think(board.position, seed ^ hash(board.position) & MAX_SEED).code
        return Move(board.notation(code), code)

    def evaluate(self, board: Board) -> float:
        """The evaluator's value for the side to move, with no search."""
        return Thinker(squad_of(self)).value(self._own(board).position)

    def save(self, path: PathLike) -> None:
        """Write a player file. It holds no depth."""
        PLAYER.write_arrays(path, architecture(self.evaluator), {"weights": self.weights})

    def _own(self, board: Board) -> Board:
        if not isinstance(board, self.game.board):
            raise PositionError(
                f"{self.name} plays {self.game.name}, and needs its Board, not {brief(board)}"
            )
        return board

    def __str__(self) -> str:
        return f"{self.name}:{self.depth}" if self.evaluator.searches else self.name

    def __repr__(self) -> str:
        return f"<Player {self.name}: {self.game.name}, {self.evaluator}, depth {self.depth}>"


def squad_of(player: Player) -> Squad:
    return Squad(player.evaluator, player.weights[None], player.depth)


def architecture(evaluator: Evaluator) -> dict[str, Any]:
    """What a file must say for its weights to mean something."""
    return {"game": evaluator.game.name, "evaluator": evaluator.description()}


def stored_weights(
    path: PathLike, about: dict[str, Any], arrays: dict[str, np.ndarray], dimensions: int
) -> tuple[Evaluator, np.ndarray]:
    try:
        evaluator = make_evaluator(find_game(about["game"]), about["evaluator"])
        return evaluator, evaluator.checked(arrays["weights"], dimensions)
    except KeyError as missing:
        raise FileError(f"{path} is damaged: it has no {missing}") from None
    except SettingError as error:
        raise FileError(f"{path}: {error}") from None


def read_player(path: PathLike, name: str) -> Player:
    return Player(*stored_weights(path, *PLAYER.read_arrays(path), dimensions=1), name=name)
