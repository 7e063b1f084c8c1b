"""Games and evaluators by name. A name from a file is only looked up here, never imported."""

import importlib
import os
import re
from collections.abc import Callable, Mapping
from typing import Any

from snowball.engine.evaluators.base import Evaluator
from snowball.engine.evaluators.dense import Dense
from snowball.engine.evaluators.graph import Graph
from snowball.engine.evaluators.linear import Material, PieceSquare, Random
from snowball.engine.evaluators.nnue import Nnue
from snowball.engine.evaluators.ntuple.network import NTuple
from snowball.engine.game.homes import is_ours as is_ours
from snowball.engine.game.interface import Game
from snowball.errors import SettingError, unknown
from snowball.support.settings import read_table, split_kind

DEFAULT_GAME = "checkers"
OWN_CODE_HINT = " (if it is your own, import its module first; commands take --import MODULE)"
_GAME_MODULES = {"checkers": "snowball.checkers", "morris": "morris", "othello": "snowball.othello"}
# These names were free in the release too. Each is made only when it is asked for.
_MORRIS_BOARDS = ("morris-21", "morris-21-diagonals", "morris-23", "morris-nine")
_FOR_ANY_GAME: dict[str, Callable[..., Evaluator]] = {
    evaluator.kind: evaluator for evaluator in (Material, Random, PieceSquare, Dense, Nnue, Graph)
}
# These names were free in the release, so a user's function may have one. Alone, the name then means the
# user's. A function takes no options, and the built-in one is always stored with its own.
SHARED_NAMES = frozenset({Graph.kind})


def _variant(table: Mapping[str, Any]) -> Game:
    """A stored table also has the `name`, which is for people."""
    parameters = {key: value for key, value in table.items() if key not in ("kind", "name")}
    if not isinstance(table.get("kind"), str) or not parameters:
        raise SettingError("a game's table has a kind, such as morris, and that kind's parameters")
    if not (original := find_game(table["kind"])).vary:
        raise SettingError(f"{original.name} takes no parameters")
    return read_table(original.vary, "game", parameters, kind=original.name)


def describe_game(game: Game) -> str | dict[str, Any]:
    """What a file stores for `find_game`: the name, and a variant's parameters unless it is built in."""
    if not game.original or game.name in _MORRIS_BOARDS:
        return game.name
    return {"name": game.name, "kind": game.original.name, **game.parameters}


def find_game(game: object) -> Game:
    """From a name, a Morris board's TOML file, or a table of a game's `kind` and parameters."""
    if isinstance(game, Game):
        return game
    # The name `othello` was free in the release, so a user's game may have it.
    if isinstance(game, str) and game in _GAME_MODULES and not (game == "othello" and game in Game.defined):
        return importlib.import_module(_GAME_MODULES[game]).GAME
    if isinstance(game, str) and game in Game.defined:
        return Game.defined[game]
    if isinstance(game, Mapping):
        return _variant(game)
    is_file = isinstance(game, os.PathLike) or (isinstance(game, str) and game.lower().endswith(".toml"))
    if is_file or (isinstance(game, str) and re.match(r"morris-([0-9]|nine)", game)):
        return _variant({"kind": "morris", "board": game})
    if f"morris-{game}" in _MORRIS_BOARDS:
        raise SettingError(f"unknown game {game!r}: did you mean 'morris-{game}'?")
    raise SettingError(
        f"{unknown('game', game, {*_GAME_MODULES, *_MORRIS_BOARDS, *Game.defined})}{OWN_CODE_HINT}"
    )


def built_in_games() -> list[Game]:
    return [find_game(name) for name in _GAME_MODULES]


def own_kinds(game: Game) -> dict[str, Callable[..., Evaluator]]:
    """The evaluators that were written for the game, or for its original."""
    return game.original.evaluators | game.evaluators if game.original else game.evaluators


def evaluator_kinds(game: Game) -> dict[str, Callable[..., Evaluator]]:
    return _FOR_ANY_GAME | ({NTuple.kind: NTuple} if game.patterns or game.places else {}) | own_kinds(game)


def make_evaluator(game: Game, description: object) -> Evaluator:
    """From a kind's name, or from a table with a `kind` and that kind's options."""
    if isinstance(description, Evaluator) and (fitted := description.for_game(game)).game is game:
        return fitted
    (kind, options), kinds = split_kind("evaluator", description, Dense.kind), evaluator_kinds(game)
    if not isinstance(kind, str) or kind not in kinds:
        raise SettingError(f"{unknown(f'{game.name} evaluator', kind, kinds)}{OWN_CODE_HINT}")
    if options and kind in SHARED_NAMES and hasattr(kinds[kind], "origin"):
        kinds = _FOR_ANY_GAME
    return read_table(kinds[kind], "evaluator", options, game, kind=kind)
