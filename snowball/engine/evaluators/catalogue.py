"""Games and evaluators from their descriptions, as recipes and saved files give them."""

from collections.abc import Callable, Mapping
from typing import Any

from snowball.engine.evaluators.base import Evaluator
from snowball.engine.evaluators.dense import Dense
from snowball.engine.evaluators.graph import Graph
from snowball.engine.evaluators.linear import Material, PieceSquare, Playouts, Random
from snowball.engine.evaluators.nnue import Nnue
from snowball.engine.evaluators.ntuple.network import NTuple
from snowball.engine.game import registry
from snowball.engine.game.interface import Game
from snowball.engine.game.registry import OWN_CODE_HINT as OWN_CODE_HINT
from snowball.errors import SettingError, unknown
from snowball.support.settings import read_table, split_kind

DEFAULT_GAME = "checkers"
_FOR_ANY_GAME: dict[str, Callable[..., Evaluator]] = {
    evaluator.kind: evaluator for evaluator in (Material, Random, Playouts, PieceSquare, Dense, Nnue, Graph)
}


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
    if not game.original or (game.is_built_in and game.name in registry.BUILT_IN):
        return game.name
    return {"name": game.name, "kind": game.original.name, **game.parameters}


def find_game(game: object) -> Game:
    """From a name, a file, or a table of a game's `kind` and parameters."""
    if isinstance(game, Game):
        return game
    return _variant(game) if isinstance(game, Mapping) else registry.game_named(game)


def built_in_games() -> list[Game]:
    return [registry.built_in_game(module) for module in dict.fromkeys(registry.BUILT_IN.values())]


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
    if kind and not options:  # a user's function takes none
        renamed = (name for name, make in kinds.items() if getattr(make, "formerly", "") == kind)
        kind = next(renamed, kind)
    if not isinstance(kind, str) or kind not in kinds:
        raise SettingError(f"{unknown(f'{game.name} evaluator', kind, kinds)}{OWN_CODE_HINT}")
    return read_table(kinds[kind], "evaluator", options, game, kind=kind)


def stored_evaluator(about: Mapping[str, Any]) -> Evaluator:
    """From a file's `game` and `evaluator`. A network is stored with its options, and a function has none."""
    stored = about["evaluator"]
    evaluator = make_evaluator(find_game(about["game"]), stored)
    if stored == {"kind": evaluator.kind} != evaluator.description():
        raise SettingError(
            f"its evaluator is not the built-in {evaluator.kind}, but your own: "
            f"rename that, give it formerly={evaluator.kind!r}, and import its module"
        )
    return evaluator
