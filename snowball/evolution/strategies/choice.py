"""From a recipe's `strategy`, which may be a name, a table, a toolbox or a user's own, to the strategy."""

import difflib
from collections.abc import Mapping
from typing import Any

from deap.base import Toolbox

from snowball.errors import SettingError, brief, unknown
from snowball.evolution.own_code import OwnCode
from snowball.evolution.strategies.base import Strategy
from snowball.evolution.strategies.cma import Cma
from snowball.evolution.strategies.gp import Gp
from snowball.evolution.strategies.lifetime import Lifetime
from snowball.evolution.strategies.mirrored import Mirrored, Snes, Whitened
from snowball.evolution.strategies.neat import Neat
from snowball.evolution.strategies.own import OwnStrategy
from snowball.evolution.strategies.toolboxes import OPERATORS, Deap, Genetic, SelfAdaptive, ToolboxStrategy
from snowball.support.settings import read_kind

STRATEGIES: dict[str, type[Strategy]] = {
    each.kind: each
    for each in (SelfAdaptive, Mirrored, Snes, Cma, Genetic, Lifetime, Deap, Neat, Gp, Whitened)
}
# Any other name in a toolbox is refused if it is near one of these, and its operator was not registered.
_SPELLINGS = {name: name for name in OPERATORS} | {"mutation": "mutate", "crossover": "mate", "cx": "mate"}
_DEAPS_OTHER_NAMES = {"clone", "map", "migrate"}


def toolbox(kind: str, **settings: Any) -> Toolbox:
    """The DEAP toolbox of `genetic` or `self-adaptive`. Register another `select`, `mate` or `mutate` on it,
    and give it to a recipe as its strategy."""
    kinds = {each.kind: each for each in (Genetic, SelfAdaptive)}
    if kind not in kinds:
        raise unknown("toolbox", kind, kinds)
    strategy: ToolboxStrategy = read_kind(kinds, "strategy", {"kind": kind, **settings}, kind)
    made = strategy.make_toolbox()
    made.built_in = {"kind": kind, **settings}, {name: getattr(made, name) for name in OPERATORS}
    return made


def _toolbox_table(code: OwnCode) -> dict[str, Any]:
    """Of a built-in toolbox, only the operators that were registered again are the user's."""
    plain: tuple[dict[str, Any], dict[str, Any]] = {"kind": Deap.kind}, {}
    table, usual = getattr(code.thing, "built_in", plain)
    registered = vars(code.thing)
    is_users = {name: name in registered and registered[name] is not usual.get(name) for name in OPERATORS}
    for name in registered.keys() - OPERATORS.keys() - _DEAPS_OTHER_NAMES:
        alike = [spelling for spelling in _SPELLINGS if spelling[0] == name[0].lower()]
        for near in difflib.get_close_matches(name.lower(), alike, n=1, cutoff=0.65):
            if not is_users[_SPELLINGS[near]]:
                raise SettingError(f"a toolbox's {name} is never called: register it as {_SPELLINGS[near]}")
    return table | {name: code.operator(name) if is_users[name] else None for name in OPERATORS}


def strategy_table(given: object) -> Any:
    """As a table whose `kind`, if it has one, is a built-in name or `OwnCode`."""
    table = dict(given) if isinstance(given, Mapping) else {"kind": given}
    kind = table.get("kind", "")
    if isinstance(kind, str) and ":" not in kind:
        return table
    if kind is None or isinstance(kind, int | float | list):
        raise SettingError(f"strategy must be a name or a table, not {brief(kind)}")
    code = OwnCode.of("strategy", kind)
    if isinstance(code.thing, Toolbox):
        return _toolbox_table(code) | {key: value for key, value in table.items() if key != "kind"}
    return table | {"kind": code}


def read_strategy(table: Mapping[str, Any]) -> Strategy:
    if isinstance(kind := table.get("kind"), OwnCode):
        return OwnStrategy(kind, {key: value for key, value in table.items() if key != "kind"})
    return read_kind(STRATEGIES, "strategy", table, Mirrored.kind)
