"""How long a study's run is to be, and whether it has got there. Neither needs the user's code."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from snowball.errors import SettingError, whole_number
from snowball.evolution.merging import merged
from snowball.evolution.sections import TrainingBudget
from snowball.players.runs.folder import Folder
from snowball.players.runs.run import load_run, stored_rows
from snowball.support.limits import MAX_GENERATIONS
from snowball.support.settings import read_table


def is_length(key: str) -> bool:
    return key.partition(".")[0] in ("generations", "budget")


@dataclass(frozen=True)
class Length:
    generations: int
    budget: TrainingBudget

    @classmethod
    def of(cls, recipe: Mapping[str, Any], changes: Mapping[str, Any] | None = None) -> Self:
        old, new = ({k: v for k, v in each.items() if is_length(k)} for each in (recipe, changes or {}))
        table = merged(old, new)
        generations = whole_number("generations", table.get("generations"), 1, MAX_GENERATIONS)
        return cls(generations, read_table(TrainingBudget, "budget", table.get("budget", {})))

    def table(self) -> dict[str, Any]:
        return asdict(self)

    def is_reached(self, folder: Folder) -> bool:
        """A run that a callback stopped is finished too, until it is given another length."""
        if not folder.about.exists():
            return False
        earlier = Length.of(load_run(folder.path).recipe)
        rows = [row for generation, row in stored_rows(folder).items() if generation]
        if not rows:
            return False
        last, limits = rows[-1], asdict(self.budget)
        if (done := last["generation"]) > self.generations:
            raise SettingError(
                f"{folder.path} already has {done} generations, so the total cannot be {self.generations}"
            )
        spent = {name: sum(row.get(name) or 0 for row in rows) for name in limits}
        for name, limit in limits.items():
            if limit != getattr(earlier.budget, name) and 0 < limit < spent[name]:
                raise SettingError(
                    f"{folder.path} has spent {spent[name]:,.0f} {name}, so its budget cannot be {limit:,}"
                )
        has_ended = done == self.generations or self.budget.is_spent(spent, last) or "stopped" in last
        # The curve is the last thing that a run writes. A run kept only for its results has no checkpoint.
        return earlier == self and has_ended and (folder.curve.exists() or not folder.checkpoint.exists())
