"""How long a run is to be: a number of generations, and what its training may cost."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from snowball.errors import SettingError
from snowball.players.runs.identity import AUTO as AUTO
from snowball.players.runs.log import Row
from snowball.support.limits import MAX_GENERATIONS
from snowball.support.settings import between


def is_auto(value: object) -> bool:
    return isinstance(value, str) and value == AUTO


def changes_to_length(generations: object, games: object, cpu_seconds: object) -> dict[str, Any]:
    given = {"generations": generations, "budget.games": games, "budget.cpu_seconds": cpu_seconds}
    return {key: value for key, value in given.items() if value is not None}


def whole_length(changes: Mapping[str, Any]) -> dict[str, Any]:
    """A length that is given on resuming replaces all of the old one, or a spent budget would overrule it."""
    return changes_to_length(MAX_GENERATIONS, 0, 0) | dict(changes) if changes else {}


def is_length(setting: str) -> bool:
    return setting.partition(".")[0] in ("generations", "budget")


def cost_of(rows: Iterable[Row]) -> dict[str, float]:
    rows = list(rows)
    return {name: sum(row.get(name) or 0 for row in rows) for name in ("games", "cpu_seconds")}


@dataclass(frozen=True)
class TrainingBudget:
    """What the training may cost in all, where 0 is no limit. Matches against the yardstick are free."""

    games: Annotated[int, between(0, 10**15)] = 0
    cpu_seconds: Annotated[float, between(0, 1e12)] = 0.0

    def is_spent(self, spent: Mapping[str, float], latest: Row) -> bool:
        """Whether one more generation, as costly as the latest, would go past it."""
        return any(
            limit and spent[name] + (latest.get(name) or 0) > limit for name, limit in vars(self).items()
        )

    @property
    def bar(self) -> tuple[str, float, str] | None:
        """What a progress bar counts: the log's column, its total and its unit."""
        if self.games:
            return "games", self.games, "games"
        return ("cpu_seconds", self.cpu_seconds, "CPU s") if self.cpu_seconds else None


@dataclass(frozen=True)
class Length:
    generations: Any  # a number, or `auto` until its run begins
    budget: TrainingBudget

    def check_not_passed(self, run: object, rows: list[Row], earlier: "Length") -> None:
        """A run that was to have the `earlier` length cannot be given one that it has passed."""
        if rows and (done := rows[-1]["generation"]) > self.generations:
            raise SettingError(
                f"{run} already has {done} generations: generations is the total, "
                f"so it cannot be {self.generations}"
            )
        for name, spent in cost_of(rows).items():
            if (limit := getattr(self.budget, name)) != getattr(earlier.budget, name) and 0 < limit < spent:
                raise SettingError(f"{run} has spent {spent:,.0f} {name}, so its budget cannot be {limit:,}")

    def __str__(self) -> str:
        generations = 0 if self.generations == MAX_GENERATIONS else self.generations
        limits = {"generations": generations, **vars(self.budget)}
        return ", ".join(f"{name}={limit}" for name, limit in limits.items() if limit)

    def ends_with(self, latest: Row, spent: Mapping[str, float]) -> bool:
        return latest["generation"] == self.generations or self.budget.is_spent(spent, latest)
