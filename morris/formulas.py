"""An evolved formula as the source of an estimate, which a student can save, change and run."""

import re

from morris.game import GAME
from snowball.engine.evaluators.formula import formula
from snowball.errors import SettingError
from snowball.players.specs import PlayerSpec, load_player

_MODULE = """\
import morris
from morris import measures


@morris.estimate
def evolved(position):
{readings}    return {expression}
"""


def formula_source(player: PlayerSpec) -> str:
    """A module that defines the estimate `evolved`, from a run or player of `morris-formula`."""
    found = load_player(player, game=GAME)
    expression = formula(found.evaluator, found.weights)
    if found.evaluator.description()["inputs"] != "measures":
        raise SettingError(f"{found.name} reads the board's inputs, and an estimate needs named measures")
    used = set(re.findall(r"\w+", expression))
    readings = "".join(f"    {name} = measures.{name}(position)\n" for name in GAME.measures if name in used)
    return _MODULE.format(readings=readings, expression=expression)
