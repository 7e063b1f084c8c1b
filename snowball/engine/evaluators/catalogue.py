"""Games and evaluators by name. A name from a file is only looked up here, never imported."""

import importlib
from collections.abc import Callable

from snowball.engine.evaluators.base import Evaluator
from snowball.engine.evaluators.dense import Dense
from snowball.engine.evaluators.graph import Graph
from snowball.engine.evaluators.linear import Material, PieceSquare, Random
from snowball.engine.evaluators.nnue.network import Nnue
from snowball.engine.evaluators.ntuple.network import NTuple
from snowball.engine.game.homes import is_ours as is_ours
from snowball.engine.game.interface import Game
from snowball.errors import SettingError, unknown
from snowball.support.settings import read_table, split_kind

DEFAULT_GAME = "checkers"
OWN_CODE_HINT = " (if it is your own, import its module first; commands take --import MODULE)"
_GAME_MODULES = {"checkers": "snowball.checkers", "morris": "morris", "othello": "snowball.othello"}
_FOR_ANY_GAME: dict[str, Callable[..., Evaluator]] = {
    evaluator.kind: evaluator for evaluator in (Material, Random, PieceSquare, Dense, Nnue, Graph)
}
# These names were free in the release, so a user's function may have one. Alone, the name then means the
# user's. A function takes no options, and the built-in one is always stored with its own.
SHARED_NAMES = frozenset({Graph.kind})


def find_game(game: object) -> Game:
    if isinstance(game, Game):
        return game
    # The name `othello` was free in the release, so a user's game may have it.
    if isinstance(game, str) and game in _GAME_MODULES and not (game == "othello" and game in Game.defined):
        return importlib.import_module(_GAME_MODULES[game]).GAME
    if isinstance(game, str) and game in Game.defined:
        return Game.defined[game]
    raise SettingError(f"{unknown('game', game, {*_GAME_MODULES, *Game.defined})}{OWN_CODE_HINT}")


def built_in_games() -> list[Game]:
    return [find_game(name) for name in _GAME_MODULES]


def evaluator_kinds(game: Game) -> dict[str, Callable[..., Evaluator]]:
    return _FOR_ANY_GAME | ({NTuple.kind: NTuple} if game.patterns or game.places else {}) | game.evaluators


def make_evaluator(game: Game, description: object) -> Evaluator:
    """From a kind's name, or from a table with a `kind` and that kind's options."""
    if isinstance(description, Evaluator) and description.game is game:
        return description
    (kind, options), kinds = split_kind("evaluator", description, Dense.kind), evaluator_kinds(game)
    if not isinstance(kind, str) or kind not in kinds:
        raise SettingError(f"{unknown(f'{game.name} evaluator', kind, kinds)}{OWN_CODE_HINT}")
    if options and kind in SHARED_NAMES and hasattr(kinds[kind], "origin"):
        kinds = _FOR_ANY_GAME
    return read_table(kinds[kind], "evaluator", options, game, kind=kind)
