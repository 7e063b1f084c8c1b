"""An evolved formula as the source of an estimate, which a student can save, change and run."""

import math
import re
from collections.abc import Sequence
from typing import Any

from morris.game import GAME, geometry_of
from snowball.engine.evaluators.graph import Graph, Node, formula
from snowball.engine.game.interface import Game
from snowball.errors import SettingError
from snowball.players.player import Player
from snowball.players.specs import PlayerSpec, load_player, own_game

_MODULE = """\
import morris
from morris import measures


@morris.estimate
def evolved(position):
{readings}    return {expression}
"""
_LEAST_WIN = 10_000


def _bound(graph: Sequence[Node], evaluator: Graph) -> float:
    """No position's value is larger in size."""
    board = geometry_of(evaluator.game)
    most = max(board.size, len(board.lines))
    sizes: list[float] = [len(board.edges) if name.endswith("mobility") else most for name in evaluator.names]
    for operation, bias, links in graph:
        terms = [abs(weight) * sizes[source] for source, weight in links]
        combine: Any = {"product": math.prod, "min": max, "max": max}.get(operation, sum)
        sizes.append(1 if operation == "tanh" else combine(terms) + abs(bias))
    return sizes[-1]


def _divisor(graph: Sequence[Node], evaluator: Graph) -> int:
    """A power of two, as dividing by one is exact, and so changes no move."""
    return 2 ** math.ceil(math.log2(max(_bound(graph, evaluator) / _LEAST_WIN, 1)))


def below_a_win(player: Player) -> Player:
    """A graph on measures, scaled down if need be. Evolution is blind to scale, and the programs are not."""
    evaluator = player.evaluator
    assert isinstance(evaluator, Graph)
    *rest, (operation, bias, links) = graph = evaluator.decode(player.weights)
    divisor, count = _divisor(graph, evaluator), 1 if operation == "product" else len(links)
    scaled = [(source, weight / divisor) for source, weight in links[:count]]
    last = Node(operation, bias / divisor, [*scaled, *links[count:]])
    return Player(evaluator, evaluator.encode([*rest, last]), name=player.name)


def morris_game_of(player: object) -> Game:
    """A saved player's own board, or else the default one."""
    game = own_game(player)
    return game if game and game.original is GAME else GAME


def formula_source(player: PlayerSpec) -> str:
    """A module that defines the estimate `evolved`, from a run or player of `morris-formula`."""
    found = load_player(player, game=morris_game_of(player))
    expression = formula(found.evaluator, found.weights)
    if found.evaluator.description()["inputs"] != "measures":
        raise SettingError(f"{found.name} reads the board's inputs, and an estimate needs named measures")
    assert isinstance(found.evaluator, Graph)
    if (divisor := _divisor(found.evaluator.decode(found.weights), found.evaluator)) > 1:
        expression = f"({expression}) / {divisor}"
    used = set(re.findall(r"\w+", expression))
    readings = "".join(f"    {name} = measures.{name}(position)\n" for name in GAME.measures if name in used)
    return _MODULE.format(readings=readings, expression=expression)
