"""Morris as a Snowball game."""

import itertools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from morris import heuristics, measures, rules
from morris.board import Board
from morris.geometry import EDGES, LINES, POINTS, SYMMETRIES
from morris.tablebase.perfect import Perfect
from snowball.kit import Game, evaluator

_CROSSINGS = [sorted({*a, *b}) for a, b in itertools.combinations(LINES, 2) if {*a} & {*b}]
_STARS = [sorted({end for edge in EDGES if point in edge for end in edge}) for point in range(len(POINTS))]
_PATTERNS: dict[str, Sequence[Sequence[int]]] = {"crossings": _CROSSINGS + _STARS, "lines": LINES}

GAME = Game(
    "morris",
    board=Board,
    generate=rules.generate,
    status=rules.status,
    inputs=rules.inputs,
    material=rules.INPUT_VALUES,
    sides=("White", "Black"),
    quiet_limit=100,
    opening_plies=3,
    evaluators={"perfect": Perfect},
    players={"champion": Path(__file__).with_name("champion.npz")},
    canonical=rules.canonical,
    phase=rules.phase,
    phases=4,
    patterns={name: [[(p, p + 18) for p in points] for points in each] for name, each in _PATTERNS.items()},
    places={name: (point, point + 18) for point, name in enumerate(POINTS)},
    symmetries=SYMMETRIES,
    swapped=[*range(18, 36), *range(18), *range(44, 52), *range(36, 44)],
    measures=measures.FOR_FORMULAS,
    cache=True,
)

evaluator(heuristics.basic, game=GAME, cache=True)
evaluator(heuristics.improved, game=GAME, cache=True)
evaluator(heuristics.features, game=GAME, weights=heuristics.FEATURE_WEIGHTS, cache=True)
_BUILT_IN = frozenset(GAME.evaluators)


def estimate(
    function: Callable[..., Any] | None = None, /, *, weights: int | ArrayLike = 0, name: str | None = None
) -> Any:
    """Make `f(position)` or `f(position, weights)` a Morris player, and an estimate for the eight programs.

    A built-in name keeps its meaning, so an estimate called `improved` is known as `my-improved`.
    """

    def decorate(function: Callable[..., Any]) -> Any:
        wanted = getattr(function, "__name__", None) if name is None else name
        is_taken = isinstance(wanted, str) and wanted in _BUILT_IN
        return evaluator(function, game=GAME, weights=weights, name=f"my-{wanted}" if is_taken else name)

    return decorate if function is None else decorate(function)
