"""A finished study: its runs, and their scores, costs and differences across seeds in each form."""

import functools
import itertools
import math
import statistics
from dataclasses import replace
from pathlib import Path
from typing import Any

from snowball.contests.statistics import mean_interval, paired_interval
from snowball.errors import unknown
from snowball.evolution.recipe import merged
from snowball.evolution.studies.plan import Plan
from snowball.evolution.summary import summarise
from snowball.players.runs.display import describe_terms, settings_text
from snowball.players.runs.identity import AUTO, Identity
from snowball.players.runs.run import Run, load_run
from snowball.support import tabular

Row = dict[str, Any]
# Each cost: how many times another row's is worth a note, its name, and the budget that evens it.
_COSTS = {
    "training_games": (1.2, "games", "games= or --games"),
    "cpu_seconds": (1.5, "CPU time", "cpu_seconds= or --cpu-seconds"),
}
_DIFFERENCE = (
    "label",
    "other",
    "difference",
    "difference_low",
    "difference_high",
    "games_ratio",
    "cpu_ratio",
)
_MOST_PAIRS_SHOWN = 10


def _final(run: Run) -> Row:
    final, recipe = summarise(run), run.recipe
    yardstick = f"{final['against']} at {describe_terms(final)}"
    standard = str(recipe["game"]), yardstick
    return final | {
        "yardstick": yardstick,
        "standard": standard,
        "identity": _apart_from_choices(run),
        "chosen": run.chosen,
    }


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


def _shown(template: str, *figures: float | None) -> str:
    return "none" if None in figures else template.format(*figures)


def _columns(rows: list[Row], blank: object = math.nan) -> dict[str, list[Any]]:
    keys = rows[0] if rows else _DIFFERENCE
    return {key: [blank if row[key] is None else row[key] for row in rows] for key in keys}


class Study:
    """Get one from `study`. `runs` maps each label to its runs, in the order of `seeds`."""

    def __init__(self, path: Path, plan: Plan) -> None:
        self.path, self.vary, self.seeds = path, plan.vary, plan.seeds
        self.runs: dict[str, list[Run]] = {
            variant.label: [load_run(variant.folder(path, seed)) for seed in plan.seeds]
            for variant in plan.variants
        }
        self._finals = {label: list(map(_final, runs)) for label, runs in self.runs.items()}
        self._results: list[Row] = []
        self._summary: list[Row] = []
        notes: list[str] = []
        for variant in plan.variants:
            finals, scores = self._finals[variant.label], self._scores(variant.label)
            low, high = mean_interval(scores) or (None, None)
            head = {"label": variant.label, **variant.settings}
            self._results += [
                head
                | {
                    key: final[key]
                    for key in ("seed", "score", "training_games", "seconds", "run", "cpu_seconds")
                }
                for final in finals
            ]
            self._summary.append(
                head
                | {"seeds": len(scores), "score": statistics.fmean(scores)}
                | {"score_low": low, "score_high": high, "score_min": min(scores), "score_max": max(scores)}
                | {key: _mean(finals, key) for key in ("seconds", *_COSTS)}
            )
            notes += [f"{variant.label}: {caveat}" for caveat in finals[0]["caveats"]]
            if stopped := sum("stopped" in final for final in finals):
                notes.append(f"{variant.label}: a callback stopped {stopped} of its {len(finals)} runs.")
            if any(a["identity"].difference(b["identity"], "") for a, b in itertools.combinations(finals, 2)):
                notes.append(f"{variant.label}: its seeds met different players, or ran different code.")
            if low is None and len(scores) > 1:
                notes.append(f"{variant.label}: every seed scored the same, which gives no interval.")
        if len(plan.seeds) == 1:
            notes.append("one seed gives no interval: a difference may be that seed's luck.")
        firsts = [finals[0] for finals in self._finals.values()]
        if len({first["standard"] for first in firsts}) > 1:
            notes.append("the rows are measured in different ways, so their scores do not compare.")
        yardsticks = dict.fromkeys(first["yardstick"] for first in firsts)
        self._against, self.notes = (
            " or ".join(yardsticks),
            notes + _cost_notes(self._summary) + _choice_notes(self._finals),
        )

    def _scores(self, label: str) -> list[float]:
        return [final["score"] for final in self._finals[label]]

    @functools.cached_property
    def _differences(self) -> list[Row]:
        """From the best row down, for the rows that are measured alike."""
        rows = []
        for a, b in itertools.combinations(sorted(self._summary, key=lambda row: -row["score"]), 2):
            labels = a["label"], b["label"]
            if len({self._finals[label][0]["standard"] for label in labels}) == 1:
                interval = paired_interval(*map(self._scores, labels)) or (None, None)
                cells = *labels, a["score"] - b["score"], *interval, *(_ratio(a, b, cost) for cost in _COSTS)
                rows.append(dict(zip(_DIFFERENCE, cells, strict=True)))
        return rows

    @property
    def summary(self) -> dict[str, list[Any]]:
        """Columns with a row for each label, as `pandas.DataFrame` takes them. NaN is for no figure."""
        return _columns(self._summary)

    @property
    def results(self) -> dict[str, list[Any]]:
        """Columns with a row for each run."""
        return _columns(self._results)

    @property
    def differences(self) -> dict[str, list[Any]]:
        """Columns with a row for each pair: `label`'s lead over `other`, with its 95% paired t interval."""
        return _columns(self._differences)

    def _tables(self) -> dict[str, list[Row]]:
        return {"summary": self._summary, "results": self._results, "differences": self._differences}

    def to_dict(self) -> dict[str, Any]:
        head = {"study": str(self.path), "against": self._against, "seeds": self.seeds}
        return head | self._tables() | {"notes": self.notes}

    def to_csv(self, table: str = "summary") -> str:
        """The `summary`, the `results` or the `differences`."""
        if table not in (tables := self._tables()):
            raise unknown("table", table, tables)
        return tabular.as_csv(_columns(tables[table], blank=None))

    def _score_table(self) -> tuple[str, list[list[str]], list[str]]:
        seeds = f"{len(self.seeds)} seed{'s' * (len(self.seeds) > 1)}"
        rows = [["", "mean", "95% interval", "lowest", "highest", "games", "CPU s"]]
        for row in self._summary:
            mean, *ends = (f"{row[key]:.1%}" for key in ("score", "score_min", "score_max"))
            interval = _shown("{:.1%} to {:.1%}", row["score_low"], row["score_high"])
            costs = f"{row['training_games']:,.0f}", _shown("{:,.1f}", row["cpu_seconds"])
            rows.append([row["label"], mean, interval, *ends, *costs])
        title = f"Final score against {self._against}, and a run's cost in training, across {seeds}"
        return title, rows, self.notes

    def _difference_table(self) -> tuple[str, list[list[str]], list[str]]:
        pairs, notes = self._differences, []
        if len(pairs) > 1 and len(self.seeds) > 1:
            notes.append(
                f"no interval is widened for there being {len(pairs):,} pairs: 1 in 20 misses by chance."
            )
        if len(pairs) > _MOST_PAIRS_SHOWN:
            pairs = [pair for pair in pairs if pair["label"] == pairs[0]["label"]]
            notes.append("these are the best row's pairs; differences.csv has them all.")
        rows = [["", "lead", "95% interval", "games", "CPU"]]
        for pair in pairs:
            interval = _shown("{:+.1%} to {:+.1%}", pair["difference_low"], pair["difference_high"])
            ratios = (_shown("{:.1f}x", pair[key]) for key in ("games_ratio", "cpu_ratio"))
            rows.append(
                [f"{pair['label']} over {pair['other']}", f"{pair['difference']:+.1%}", interval, *ratios]
            )
        return "Differences in score, paired by seed, and ratios of cost", rows, notes

    def _shown_tables(self) -> list[tuple[str, list[list[str]], list[str]]]:
        tables = [self._score_table(), *([self._difference_table()] if self._differences else [])]
        return [(title, rows, [f"Note: {note}" for note in notes]) for title, rows, notes in tables]

    def __repr__(self) -> str:
        parts = ([title, tabular.as_text(rows), *notes] for title, rows, notes in self._shown_tables())
        return "\n\n".join(map("\n".join, parts))

    def _repr_html_(self) -> str:
        return "".join(tabular.as_html(*table) for table in self._shown_tables())
