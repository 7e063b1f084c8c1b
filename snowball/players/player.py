"""A player: an evaluator, its weights, and how much it searches."""

from __future__ import annotations

import contextlib
import functools
import sys
import threading
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from snowball.engine.evaluators.base import Evaluator, join_layers, split_weights
from snowball.engine.evaluators.catalogue import (
    DEFAULT_GAME,
    describe_game,
    find_game,
    make_evaluator,
    stored_evaluator,
)
from snowball.engine.evaluators.custom import users_code
from snowball.engine.game.interface import Board, Game, Move
from snowball.engine.search.budget import Budget
from snowball.engine.search.catalogue import SEARCHES, find_search
from snowball.engine.search.engine import Engine
from snowball.engine.search.settings import DEFAULTS, as_row, checked_settings
from snowball.engine.search.workspace import PlayerGroup, bad_value
from snowball.errors import FileError, PositionError, SettingError, brief, whole_number
from snowball.players.analysis import Analysis, search_board
from snowball.support.digests import code_digest
from snowball.support.files.formats import PLAYER, PathLike
from snowball.support.limits import DEFAULT_DEPTH, DEFAULT_PLAYOUTS, MAX_SEED
from snowball.support.settings import read_table
from snowball.version import __version__

# A digest is made from bytecode, so it compares only with one that the same version of Python made.
_PYTHON = sys.implementation.cache_tag


class Player:
    """Get one from `load_player` or from a run, or give your own weights to an evaluator.

    `evaluator` is a kind's name or a recipe's `[evaluator]` table; `game` is then checkers unless given.
    `search` has any settings of the selective search that are not to be the defaults.
    `algorithm` names its search: "exact", "selective", "greedy" or "mcts". Without one, its limits decide.

    `own_budget` is empty until it is given limits. It then searches 4 plies, unless it meets a player that
    has a `stored_budget`, which is the one in that player's file or run.
    """

    def __init__(
        self,
        evaluator: Evaluator | str | Mapping[str, Any],
        weights: ArrayLike = (),
        depth: int | Budget | None = None,
        name: str = "",
        *,
        game: str | Game = DEFAULT_GAME,
        search: Mapping[str, float] | None = None,
        algorithm: str | None = None,
    ) -> None:
        if not isinstance(evaluator, Evaluator):
            evaluator = make_evaluator(find_game(game), evaluator)
        self.evaluator = evaluator
        self.weights = evaluator.checked(weights).copy()
        self.weights.flags.writeable = False
        given = depth if isinstance(depth, Budget) else Budget(depth)
        if evaluator.plays_out:  # a depth or a time is meant for its opponent
            given = Budget(nodes=given.nodes or DEFAULT_PLAYOUTS)
        self.budget = given or Budget(DEFAULT_DEPTH)
        # A named search may not be able to keep to another player's limits.
        self.own_budget = self.budget if algorithm else given
        self.stored_budget = Budget()
        self.name = name or evaluator.kind
        self._search = checked_settings({} if search is None else search)
        self._named_algorithm = algorithm
        self.algorithm = find_search(algorithm, evaluator, self.budget).name

    @property
    def game(self) -> Game:
        return self.evaluator.game

    @property
    def depth(self) -> int | None:
        """None for a player that only time or nodes limit."""
        return self.budget.depth

    @property
    def deepens(self) -> bool:
        """Whether its search can stop at any time, and so takes a clock and reads the search settings."""
        return SEARCHES[self.algorithm].deepens

    @property
    def search(self) -> dict[str, float]:
        """A copy of the settings that it has for the selective search."""
        return dict(self._search)

    def _with(self, **changes: Any) -> Player:
        own = {"weights": self.weights, "depth": self.own_budget, "name": self.name, "search": self._search}
        arguments: dict[str, Any] = own | changes
        changed = Player(self.evaluator, algorithm=self._named_algorithm, **arguments)
        changed.stored_budget = self.stored_budget
        return changed

    def with_search(self, settings: Mapping[str, float] | None) -> Player:
        """The same player with these search settings in place of its own. None gives it the defaults."""
        if isinstance(settings, Mapping):
            settings = {**self._search, **settings}
        return self._with(search=settings)

    @property
    def layers(self) -> dict[str, np.ndarray]:
        """A copy of the weights, as named arrays."""
        return split_weights(self.evaluator.shapes, self.weights)

    def with_layers(self, layers: Mapping[str, ArrayLike]) -> Player:
        """The same player with these layers in place of its own. The rest stay."""
        if not isinstance(layers, Mapping):
            raise SettingError(f"layers must be a dict of names and arrays, not {brief(layers)}")
        return self._with(weights=join_layers(self.evaluator.shapes, {**self.layers, **layers}))

    def with_budget(
        self, depth: int | None = None, seconds: float | None = None, nodes: int | None = None
    ) -> Player:
        """The same player with only these limits for each move, or with its own if none is given."""
        budget = Budget(nodes=nodes) if self.evaluator.plays_out else Budget(depth, seconds, nodes)
        return self._with(depth=budget) if budget else self

    def measured_at(self, budget: Budget) -> Player:
        """The same player, as if it had been stored with this budget."""
        player = self._with(depth=budget)
        player.stored_budget = budget
        return player

    def with_depth(self, depth: int | None) -> Player:
        return self.with_budget(depth)

    def with_name(self, name: str) -> Player:
        return self._with(name=name)

    def choose(self, board: Board, seed: int = 0) -> Move:
        """The best move. The seed decides between moves of equal value."""
        return self.analyse(board, seed).move

    def analyse(
        self,
        board: Board,
        seed: int = 0,
        only: Move | str | Sequence[Move | str] | None = None,
        stop: threading.Event | None = None,
    ) -> Analysis:
        """The best move with its score and line, or the best of `only` one move or a list of them.

        Setting `stop`, from another thread, ends the search with `Stopped`.
        """
        seed = whole_number("seed", seed, 0, MAX_SEED)
        if not (legal := self._own(board).legal_moves):
            raise PositionError(f"there is no legal move in {board.fen()}")
        moves: Any = only if isinstance(only, list | tuple) and not isinstance(only, Move) else [only]
        if not moves:
            raise SettingError("only must name a move")
        index = None if only is None else [legal.index(board.parse_move(move)) for move in moves]
        return search_board(Engine(group_of(self)), board, seed, index, stop)

    @overload
    def evaluate(self, board: Board) -> float: ...
    @overload
    def evaluate(self, board: Iterable[Board]) -> np.ndarray: ...
    def evaluate(self, board: Board | Iterable[Board]) -> float | np.ndarray:
        """The evaluator's value for the side to move, with no search; for many boards, an array of them."""
        if isinstance(board, Board | str) or not isinstance(board, Iterable):
            return float(self.evaluate([self._own(board)])[0])
        boards = [self._own(each) for each in board]
        values = Engine(group_of(self)).values([each.position for each in boards])
        if not (finite := np.isfinite(values)).all():
            raise bad_value(self.evaluator, self.weights, boards[finite.argmin()])
        return values

    def save(self, path: PathLike, origin: Mapping[str, Any] | None = None) -> None:
        """Write a player file, with its origin and whatever limits, search and settings it was given."""
        about = architecture(self.evaluator) | {"origin": {"snowball": __version__, **(origin or {})}}
        if self.own_budget:
            about["budget"] = asdict(self.own_budget)
        if self._named_algorithm:
            about["algorithm"] = self._named_algorithm
        if digests := _code_digests(self.evaluator):
            about["code"] = {_PYTHON: digests}
        if self._search != DEFAULTS:
            about["search"] = self._search
        PLAYER.write_arrays(path, about, {"weights": self.weights})

    def _own(self, board: object) -> Board:
        if not isinstance(board, self.game.board):
            raise PositionError(
                f"{self.name} plays {self.game.name}, and needs its Board, not {brief(board)}"
            )
        return board

    def __setstate__(self, state: dict[str, Any]) -> None:
        """NumPy makes a copied array writeable again."""
        vars(self).update(state)
        self.weights.flags.writeable = False

    def __str__(self) -> str:
        has_limit = self.evaluator.searches or self.evaluator.plays_out
        return f"{self.name}:{self.budget}" if has_limit else self.name

    def __repr__(self) -> str:
        return f"<Player {self.name}: {self.game.name}, {self.evaluator}, budget {self.budget}>"


class PacedPlayer(Player):
    """A player that has a clock and no other limit. It shares out its own time, so its name shows none.

    A result keeps it, and away from the clock it plays as `unpaced` does.
    """

    def __init__(self, unpaced: Player) -> None:
        vars(self).update(vars(unpaced))
        self.unpaced = unpaced

    @property
    def deepens(self) -> bool:
        return True

    def with_name(self, name: str) -> PacedPlayer:
        return PacedPlayer(self.unpaced.with_name(name))

    def __str__(self) -> str:
        return self.name


class EnginePlayer:
    """A player for one game, which keeps its tables between moves. It takes one search at a time."""

    def __init__(self, player: Player) -> None:
        self.player = player

    @functools.cached_property
    def _engine(self) -> Engine:
        """Made by the first search, on its thread, as it may have to compile."""
        return Engine(group_of(self.player))

    def analyse(self, board: Board, seed: int = 0, stop: threading.Event | None = None) -> Analysis:
        return search_board(self._engine, board, seed, None, stop)


def group_of(player: Player) -> PlayerGroup:
    """The player alone, as the engine takes it."""
    settings = as_row(player.search)[None]
    return PlayerGroup(player.evaluator, player.weights[None], player.budget, settings, player.algorithm)


def compile_search(player: Player, board: Board) -> None:
    """Make the smallest search of the kind that will be used, so that no move waits for the compiler."""
    algorithm = "selective" if player.deepens else player.algorithm
    Player(player.evaluator, player.weights, 1, algorithm=algorithm).analyse(board)


def architecture(evaluator: Evaluator) -> dict[str, Any]:
    """What a file must say for its weights to mean something."""
    return {"game": describe_game(evaluator.game), "evaluator": evaluator.description()}


@contextlib.contextmanager
def reading(path: PathLike) -> Iterator[None]:
    """Whatever is missing or wrong is the file's fault."""
    try:
        yield
    except KeyError as missing:
        raise FileError(f"{path} is damaged: it has no {missing}") from None
    except SettingError as error:
        raise FileError(f"{path}: {error}") from None


@functools.lru_cache(maxsize=16)
def _code_digests(evaluator: Evaluator) -> dict[str, str]:
    """Cached, as a run saves a player in every generation."""
    return {part: code_digest(code) for part, code in users_code(evaluator).items()}


def _warn_of_changed_code(name: str, evaluator: Evaluator, stored: object) -> None:
    digests = stored.get(_PYTHON) if isinstance(stored, dict) else None
    if not isinstance(digests, dict):
        return
    for part, digest in _code_digests(evaluator).items():
        if digests.get(part, digest) != digest:
            called = evaluator.game.name if part == "game" else evaluator.kind
            warnings.warn(
                f"your code for the {part} {called}, or a helper or value that it uses, has changed since "
                f"{name} was saved, so it may not play as it did",
                stacklevel=1,
            )


def read_player(path: PathLike, name: str, check_code: bool = False) -> Player:
    """A run that reads its own files needs no `check_code`, as its identity holds the same digests."""
    about, arrays = PLAYER.read_arrays(path)
    with reading(path):
        evaluator, budget = stored_evaluator(about), read_table(Budget, "budget", about.get("budget", {}))
        search, algorithm = about.get("search"), about.get("algorithm")
        player = Player(evaluator, arrays["weights"], budget, name, search=search, algorithm=algorithm)
    if check_code:
        _warn_of_changed_code(name, evaluator, about.get("code"))
    player.stored_budget = budget
    return player
