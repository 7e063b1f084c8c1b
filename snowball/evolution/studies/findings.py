"""A finished study: its runs, and their scores, costs and differences across seeds in each form."""

import itertools
import math
import statistics
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any

from snowball.contests.comparison import Comparison, Row, Table, shown
from snowball.contests.statistics import mean_interval
from snowball.contests.yardstick import Remeasuring
from snowball.engine.cluster.executor import Executor
from snowball.engine.compiled.threads import thread_count
from snowball.errors import FileError, SettingError, unknown
from snowball.evolution.recipe import merged
from snowball.evolution.studies.plan import Plan
from snowball.evolution.summary import caveats, summarise
from snowball.players.runs.display import settings_text
from snowball.players.runs.identity import AUTO, Identity
from snowball.players.runs.run import Run, load_run
from snowball.players.specs import PlayerSpec
from snowball.support import tabular
from snowball.support.files.formats import HEAD_TO_HEAD
from snowball.support.settings import checked

MATCHES_FILE = "head-to-head.json"
# Each cost: how many times another row's is worth a note, its name, and the budget that evens it.
_COSTS = {
    "training_games": (1.2, "games", "games= or --games"),
    "cpu_seconds": (1.5, "CPU time", "cpu_seconds= or --cpu-seconds"),
}
# The columns of the tables that may have no rows.
_DIFFERENCE = ("label", "other", "difference", "difference_low", "difference_high")
_PAIR_COLUMNS = {
    "differences": (*_DIFFERENCE, "p", "p_holm", "games_ratio", "cpu_ratio"),
    "head_to_head": ("label", "other", "score", "score_low", "score_high", "p", "p_holm"),
}


def _stored_matches(study: Path) -> dict[str, list[float]]:
    """They can be played again, so a file that is lost or damaged costs only time."""
    try:
        matches = HEAD_TO_HEAD.read_json(study / MATCHES_FILE).get("matches")
        return checked("matches", matches, dict[str, tuple[float, float, float]])
    except (FileError, SettingError):
        return {}


def _apart_from_choices(run: Run) -> Identity:
    """Each seed chooses for itself."""
    recipe = merged(run.identity.recipe, dict.fromkeys(run.chosen.keys() - {"generations"}, AUTO))
    return replace(run.identity, seed=None, recipe=recipe)


def _choice_notes(finals: dict[str, list[Row]]) -> list[str]:
    """One for each setting of the training that was not chosen alike in every run."""
    notes = []
    chosen = {label: [final["chosen"] for final in each] for label, each in finals.items()}
    for key in sorted({key for runs in chosen.values() for run in runs for key in run}):
        values = {
            label: dict.fromkeys(settings_text(run[key]) for run in runs if key in run)
            for label, runs in chosen.items()
        }
        if len(set().union(*values.values())) > 1 and not key.startswith("measure."):
            rows = "; ".join(f"{' or '.join(each)} for {label}" for label, each in values.items() if each)
            notes.append(f"{key} was chosen as {rows}.")
    return notes


def _mean(finals: list[Row], key: str) -> float | None:
    values = [final[key] for final in finals]
    return None if None in values else round(statistics.fmean(values), 3)


def _ratio(a: Row, b: Row, cost: str) -> float | None:
    return a[cost] / b[cost] if a[cost] and b[cost] else None


def _cost_notes(summary: list[Row]) -> list[str]:
    notes = []
    for cost, (much, name, budget) in _COSTS.items():
        rows = sorted((row for row in summary if row[cost]), key=lambda row: row[cost])
        if rows and (ratio := rows[-1][cost] / rows[0][cost]) > much:
            notes.append(
                f"{rows[-1]['label']} had {ratio:.1f} times the {name} of {rows[0]['label']}: "
                f"to compare at equal {name}, give {budget}."
            )
    return notes


class Study:
    """Get one from `study`. `runs` maps each label to its runs, in the order of `seeds`."""

    def __init__(self, path: Path, plan: Plan, measuring: Remeasuring | None = None) -> None:
        self.path, self._plan, self.vary, self.seeds = path, plan, plan.vary, plan.seeds
        self.runs: dict[str, list[Run]] = {
            variant.label: [load_run(variant.folder(path, seed)) for seed in plan.seeds]
            for variant in plan.variants
        }
        finals = {
            label: [summarise(run) | {"chosen": run.chosen} for run in runs]
            for label, runs in self.runs.items()
        }
        measuring = measuring or Remeasuring()
        is_rescored = bool(measuring.changes or measuring.against)
        self.comparison = Comparison(self.runs, measuring, {} if is_rescored else _stored_matches(path))
        self._results: list[Row] = []
        self._summary: list[Row] = []
        notes: list[str] = []
        for variant in plan.variants:
            label, head = variant.label, {"label": variant.label, **variant.settings}
            own, scores = finals[label], self.comparison.scores[label]
            low, high = mean_interval(scores) or (None, None)
            costs = "training_games", "seconds", "run", "cpu_seconds"
            self._results += [
                head | {"seed": final["seed"], "score": score} | {key: final[key] for key in costs}
                for final, score in zip(own, scores, strict=True)
            ]
            self._summary.append(
                head
                | {"seeds": len(scores), "score": statistics.fmean(scores)}
                | {"score_low": low, "score_high": high, "score_min": min(scores), "score_max": max(scores)}
                | {key: _mean(own, key) for key in ("seconds", *_COSTS)}
            )
            first = self.runs[label][0]
            notes += [f"{label}: {caveat}" for caveat in caveats(first, measuring.terms(first))]
            if stopped := sum("stopped" in final for final in own):
                notes.append(f"{label}: a callback stopped {stopped} of its {len(own)} runs.")
            identities = map(_apart_from_choices, self.runs[label])
            if any(a.difference(b, "") for a, b in itertools.combinations(identities, 2)):
                notes.append(f"{label}: its seeds met different players, or ran different code.")
            if low is None and len(scores) > 1:
                notes.append(f"{label}: every seed scored the same, which gives no interval.")
        if len(plan.seeds) == 1:
            notes.append("one seed gives no interval: a difference may be that seed's luck.")
        if len(set(self.comparison.standards.values())) > 1:
            notes.append("the rows are measured in different ways, so their scores do not compare.")
        self.notes = notes + _cost_notes(self._summary) + _choice_notes(finals)

    def rescored(
        self,
        /,
        against: PlayerSpec | Sequence[PlayerSpec] = (),
        *,
        threads: int | None = None,
        **measure: Any,
    ) -> "Study":
        """The same runs by another yardstick, with no training. It takes the keys of `[measure]`, where
        `games` is the size of each match. The folder stays as it is."""
        field: Any = against if isinstance(against, list | tuple) else [against]
        if "games" in measure:
            measure["final_games"] = measure.pop("games")
        return Study(self.path, self._plan, Remeasuring(measure, field, Executor(thread_count(threads))))

    def save_matches(self) -> None:
        """Play the rows' last players head to head, and keep the results."""
        if self.comparison.head_to_head:
            HEAD_TO_HEAD.write_json(self.path / MATCHES_FILE, {"matches": self.comparison.matches})

    @property
    def verdict(self) -> str:
        """Who won, in words."""
        return self.comparison.verdict

    def _differences(self) -> list[Row]:
        rows, summary = [], {row["label"]: row for row in self._summary}
        for row in self.comparison.differences:
            ratios = (_ratio(summary[row["label"]], summary[row["other"]], cost) for cost in _COSTS)
            rows.append(row | dict(zip(("games_ratio", "cpu_ratio"), ratios, strict=True)))
        return rows

    def _rows(self, table: str) -> list[Row]:
        makers = {
            "summary": lambda: self._summary,
            "results": lambda: self._results,
            "differences": self._differences,
            "head_to_head": lambda: self.comparison.head_to_head,
        }
        if table not in makers:
            raise unknown("table", table, makers)
        return makers[table]()

    def _columns(self, table: str, blank: object = math.nan) -> dict[str, list[Any]]:
        rows = self._rows(table)
        keys = _PAIR_COLUMNS.get(table) or rows[0]
        return {key: [blank if row[key] is None else row[key] for row in rows] for key in keys}

    @property
    def summary(self) -> dict[str, list[Any]]:
        """Columns with a row for each label, as `pandas.DataFrame` takes them. NaN is for no figure."""
        return self._columns("summary")

    @property
    def results(self) -> dict[str, list[Any]]:
        """Columns with a row for each run."""
        return self._columns("results")

    @property
    def differences(self) -> dict[str, list[Any]]:
        """Columns with a row for each pair: `label`'s lead over `other`, with its 95% paired t interval."""
        return self._columns("differences")

    @property
    def head_to_head(self) -> dict[str, list[Any]]:
        """Columns with a row for each pair that met: how `label`'s last players did against `other`'s."""
        return self._columns("head_to_head")

    def to_dict(self) -> dict[str, Any]:
        head = {"study": str(self.path), "against": self.comparison.against, "seeds": self.seeds}
        tables = {table: self._rows(table) for table in ("summary", "results", *_PAIR_COLUMNS)}
        return head | {"verdict": self.verdict} | tables | {"notes": self.notes}

    def to_csv(self, table: str = "summary") -> str:
        """The `summary`, the `results`, the `differences` or the `head_to_head`."""
        return tabular.as_csv(self._columns(table, blank=None))

    def tables(self) -> list[Table]:
        """The comparison's, with each row's cost and the study's notes."""
        (title, means, _), *others = self.comparison.tables()
        costs = [
            [f"{row['training_games']:,.0f}", shown("{:,.1f}", row["cpu_seconds"])] for row in self._summary
        ]
        rows = [row + cost for row, cost in zip(means, [["games", "CPU s"], *costs], strict=True)]
        title += f", and a run's cost in training, across {len(self.seeds)} seed{'s' * (len(self.seeds) > 1)}"
        return [(title, rows, [f"Note: {note}" for note in self.notes]), *others]

    def __repr__(self) -> str:
        parts = ("\n".join([title, tabular.as_text(rows), *notes]) for title, rows, notes in self.tables())
        return "\n\n".join([textwrap.fill(self.verdict, 100, break_on_hyphens=False), *parts])

    def _repr_html_(self) -> str:
        verdict = f'<p class="tex2jax_ignore mathjax_ignore"><b>{escape(self.verdict)}</b></p>'
        return verdict + "".join(tabular.as_html(*table) for table in self.tables())
