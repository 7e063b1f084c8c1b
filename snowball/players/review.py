"""An annotated game, and its mistakes summed up for each side."""

import html
import statistics
from dataclasses import dataclass, field
from typing import Any

from snowball.engine.game.transcript import Transcript
from snowball.players.mistakes import GRADES, Choice
from snowball.support import tabular

_WORST = 3  # moves for each side
_LINE_PLIES = 6


def _summed(choices: list[Choice]) -> dict[str, Any]:
    marked = [choice for choice in choices if choice["mark"]]
    return {
        "choices": len(choices),
        **{grade.plural: sum(each["mark"] == mark for each in marked) for mark, grade in GRADES.items()},
        "mean_loss": statistics.fmean(choice["loss"] for choice in choices) if choices else 0.0,
        "worst": sorted(marked, key=lambda choice: -choice["loss"])[:_WORST],
    }


def _described(choice: Choice) -> list[str]:
    """The move is numbered as it is in the record."""
    number = f"{(choice['ply'] + 1) // 2}{'.' if choice['ply'] % 2 else '...'}"
    fall = f"{choice['expected'] + choice['loss']:.0%} to {choice['expected']:.0%}"
    move = f"{number} {choice['move']}{choice['mark']}"
    return [choice["side"], move, fall, " ".join(choice["best_line"][:_LINE_PLIES])]


@dataclass(eq=False, repr=False)
class Review(Transcript):
    """A game as `analyse` returns it. `choices` has a dict for each move that was not forced."""

    choices: list[Choice] = field(default_factory=list)

    @property
    def summary(self) -> dict[str, dict[str, Any]]:
        """For each side: its `choices`, `inaccuracies`, `mistakes`, `blunders`, `mean_loss` and `worst`."""
        return {
            side: _summed([choice for choice in self.choices if choice["side"] == side])
            for side in self.start.game.sides
        }

    def report(self) -> str:
        """The summary, as text."""
        counted = ["choices", *(grade.plural for grade in GRADES.values())]
        rows = [["", *counted, "mean loss"]]
        worst: list[list[str]] = []
        for side, sums in self.summary.items():
            name = f"{side} ({self.tags[side]!s:.30})" if self.tags.get(side, "?") not in ("", "?") else side
            shown = "".join(filter(str.isprintable, name))
            rows.append([shown, *(str(sums[key]) for key in counted), f"{sums['mean_loss']:.1%}"])
            worst += map(_described, sums["worst"])
        tables = [tabular.as_text(rows)]
        if worst:
            tables.append(tabular.as_text([["worst", "move", "expected result", "better"], *worst], names=4))
        return "\n\n".join(tables)

    def _repr_html_(self) -> str:
        return super()._repr_html_() + (f"<pre>{html.escape(self.report())}</pre>" if self.choices else "")
