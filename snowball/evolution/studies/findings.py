"""A finished study: its runs, and their summary across seeds in each form."""

import math
import statistics
from pathlib import Path
from typing import Any

from snowball.contests.statistics.student_t import mean_interval
from snowball.evolution.studies.plan import Plan
from snowball.evolution.summary import summarise
from snowball.players.runs.reader import Run, load_run
from snowball.support import tabular


def _columns(rows: list[dict[str, Any]]) -> dict[str, list[Any]]:
    return {key: [math.nan if row[key] is None else row[key] for row in rows] for key in rows[0]}


class Study:
    """Get one from `study`. `runs` maps each label to its runs, in the order of `seeds`."""

    def __init__(self, path: Path, plan: Plan) -> None:
        self.path, self.vary, self.seeds = path, plan.vary, plan.seeds
        self.runs: dict[str, list[Run]] = {
            variant.label: [load_run(variant.folder(path, seed)) for seed in plan.seeds]
            for variant in plan.variants
        }
        self._results: list[dict[str, Any]] = []
        self._summary: list[dict[str, Any]] = []
        yardsticks: dict[str, None] = {}
        notes: list[str] = []
        for variant in plan.variants:
            finals = [summarise(run) for run in self.runs[variant.label]]
            scores = [final["score"] for final in finals]
            low, high = mean_interval(scores) or (None, None)
            head = {"label": variant.label, **variant.settings}
            self._results += [
                head | {key: final[key] for key in ("seed", "score", "training_games", "seconds", "run")}
                for final in finals
            ]
            self._summary.append(
                head
                | {"seeds": len(scores), "score": statistics.fmean(scores)}
                | {"score_low": low, "score_high": high, "score_min": min(scores), "score_max": max(scores)}
                | {"seconds": round(statistics.fmean(final["seconds"] for final in finals), 3)}
            )
            yardsticks["{against} at depth {depth}".format(**finals[0])] = None
            notes += [f"{variant.label}: {caveat}" for caveat in finals[0]["caveats"]]
            if low is None and len(scores) > 1:
                notes.append(f"{variant.label}: every seed scored the same, which gives no interval.")
        if len(plan.seeds) == 1:
            notes.append("one seed gives no interval: a difference may be that seed's luck.")
        if len(yardsticks) > 1 or "game" in plan.vary:
            notes.append("the rows are measured in different ways, so their scores do not compare.")
        self._against, self.notes = " or ".join(yardsticks), notes

    @property
    def summary(self) -> dict[str, list[Any]]:
        """Columns with a row for each label, as `pandas.DataFrame` takes them. NaN is for no interval."""
        return _columns(self._summary)

    @property
    def results(self) -> dict[str, list[Any]]:
        """Columns with a row for each run."""
        return _columns(self._results)

    def to_dict(self) -> dict[str, Any]:
        return {
            "study": str(self.path),
            "against": self._against,
            "seeds": self.seeds,
            "summary": self._summary,
            "results": self._results,
            "notes": self.notes,
        }

    def to_csv(self) -> str:
        """The summary, as the folder's `summary.csv` has it."""
        return tabular.as_csv({key: [row[key] for row in self._summary] for key in self._summary[0]})

    def _table(self) -> tuple[str, list[list[str]]]:
        seeds = f"{len(self.seeds)} seed{'s' * (len(self.seeds) > 1)}"
        rows = [["", "mean", "95% interval", "lowest", "highest"]]
        for row in self._summary:
            low, high = row["score_low"], row["score_high"]
            mean, *ends = (f"{row[key]:.1%}" for key in ("score", "score_min", "score_max"))
            rows.append([row["label"], mean, "none" if low is None else f"{low:.1%} to {high:.1%}", *ends])
        return f"Final score against {self._against}, across {seeds}", rows

    def __repr__(self) -> str:
        title, rows = self._table()
        return "\n".join([title, tabular.as_text(rows), *(f"Note: {note}" for note in self.notes)])

    def _repr_html_(self) -> str:
        return tabular.as_html(*self._table(), [f"Note: {note}" for note in self.notes])
