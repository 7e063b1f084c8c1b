"""Which of several groups of runs did best: against their yardstick, and head to head.

A seed is the unit of every test, as the luck of training far outweighs that of a match.
"""

import functools
import itertools
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from snowball.contests.statistics import holm, mean_interval, p_value, paired_differences
from snowball.contests.yardstick import Remeasuring
from snowball.errors import SnowballError
from snowball.players.runs.run import Run

Row = dict[str, Any]
# A title, the heading and the rows, and notes.
Table = tuple[str, list[list[str]], list[str]]
_LEVEL = 0.05
# With more pairs than this, only the best row's are shown, and meet.
_MOST_PAIRS = 10


def shown(template: str, *figures: float | None) -> str:
    return "none" if None in figures else template.format(*figures)


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _with_holm(rows: list[Row]) -> list[Row]:
    return [row | {"p_holm": p} for row, p in zip(rows, holm([row["p"] for row in rows]), strict=True)]


def _p_cell(row: Row) -> str:
    return "<0.001" if row["p_holm"] is not None and row["p_holm"] < 0.001 else shown("{:.3f}", row["p_holm"])


@dataclass
class Comparison:
    """`matches` keeps the score and interval of each match head to head, so that it is played only once."""

    runs: Mapping[str, Sequence[Run]]
    measuring: Remeasuring = field(default_factory=Remeasuring)
    matches: dict[str, list[float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.scores = {label: list(map(self.measuring.score, runs)) for label, runs in self.runs.items()}
        self.means = {label: statistics.fmean(scores) for label, scores in self.scores.items()}
        self.standards = {label: self.measuring.standard(runs[0]) for label, runs in self.runs.items()}
        self.against = " or ".join(dict.fromkeys(text for _, text in self.standards.values()))
        self._ranking = sorted(self.runs, key=lambda label: -self.means[label])
        pairs = itertools.combinations(self._ranking, 2)
        self._pairs = [(a, b) for a, b in pairs if self.standards[a] == self.standards[b]]
        is_few = len(self._pairs) <= _MOST_PAIRS
        self._main_pairs = [pair for pair in self._pairs if is_few or pair[0] == self._pairs[0][0]]
        self._trouble: list[str] = []

    def _places(self, a: str, b: str) -> list[tuple[int, int]]:
        """Runs with one seed make a pair. The rest are independent, so any order pairs them fairly."""
        seeds = [[run.recipe["seed"] for run in self.runs[label]] for label in (a, b)]
        shared = set(seeds[0]) & set(seeds[1])
        orders = (sorted((seed not in shared, seed, at) for at, seed in enumerate(each)) for each in seeds)
        return [(ours[-1], theirs[-1]) for ours, theirs in zip(*orders, strict=False)]

    @functools.cached_property
    def differences(self) -> list[Row]:
        """From the best row down, for the rows that are measured alike."""
        rows = []
        for a, b in self._pairs:
            paired = [(self.scores[a][i], self.scores[b][j]) for i, j in self._places(a, b)]
            leads = paired_differences(*zip(*paired, strict=True))
            low, high = mean_interval(leads, least=-1) or (None, None)
            interval = {"difference_low": low, "difference_high": high, "p": p_value(leads)}
            rows.append({"label": a, "other": b, "difference": statistics.fmean(leads), **interval})
        return _with_holm(rows)

    def _match(self, a: str, b: str, place: int, other: int, seeds: int) -> list[float]:
        ours, theirs = self.runs[a][place], self.runs[b][other]
        games = self.measuring.games_of_a_meeting(ours, seeds)
        key = repr((a, b, place, ours.generations, theirs.generations, games))
        if key not in self.matches:
            self.matches[key] = list(self.measuring.meet(ours, theirs, games, seed=place)[:3])
        return self.matches[key]

    @functools.cached_property
    def head_to_head(self) -> list[Row]:
        """Each run's last player meets that of the other row's run with its seed."""
        rows = []
        for a, b in self._main_pairs:
            seeds = len(places := self._places(a, b))
            try:
                matches = [self._match(a, b, *pair, seeds) for pair in places]
            except SnowballError as error:
                self._trouble.append(f"Note: {a} has not met {b}: {error}")
                continue
            scores = [score for score, _, _ in matches]
            # One seed has only its match's interval, which compares two players and not two recipes.
            low, high = matches[0][1:] if seeds == 1 else mean_interval(scores) or (None, None)
            figures = {"score": statistics.fmean(scores), "score_low": low, "score_high": high}
            leads = paired_differences(scores, [0.5] * seeds)
            rows.append({"label": a, "other": b, **figures, "p": p_value(leads)})
        return _with_holm(rows)

    @property
    def verdict(self) -> str:
        best = self._ranking[0]
        interval = mean_interval(self.scores[best])
        score = f"{self.means[best]:.1%}" + (" ({:.1%} to {:.1%})".format(*interval) if interval else "")
        if len(set(self.standards.values())) > 1:
            return "The rows are measured in different ways, so none can be called the best."
        if len(self.runs) == 1:
            return f"{best} scores {score} against {self.against}."
        sentences = [f"{best} scores highest against {self.against}, with {score}."]
        leads = [row for row in self.differences if row["label"] == best]
        meetings = [row for row in self.head_to_head if row["label"] == best]
        if any(row["p"] is None for row in leads):
            sentences.append("One seed cannot show that a recipe is better.")
            sides = [
                (row["other"], (row["score_low"] or 0) > 0.5, (row["score_high"] or 1) < 0.5)
                for row in meetings
            ]
            return " ".join(sentences + _outcomes("Head to head, its player", sides))
        sides = [(row["other"], row["p_holm"] < _LEVEL, False) for row in leads]
        sentences += _outcomes("By that score, it", sides)
        found = [(row["other"], row["p_holm"] < _LEVEL, row["score"] > 0.5) for row in meetings]
        sides = [(other, is_sure and won, is_sure and not won) for other, is_sure, won in found]
        return " ".join(sentences + _outcomes("Head to head, it", sides))

    def tables(self) -> list[Table]:
        """The rows' scores, their differences, and their meetings."""
        means = [["", "mean", "95% interval", "lowest", "highest"]]
        for label, scores in self.scores.items():
            interval = shown("{:.1%} to {:.1%}", *(mean_interval(scores) or (None, None)))
            lowest, highest = f"{min(scores):.1%}", f"{max(scores):.1%}"
            means.append([label, f"{self.means[label]:.1%}", interval, lowest, highest])
        tables: list[Table] = [(f"Final score against {self.against}", means, [])]
        if not self._pairs:
            return tables

        leads = [["", "lead", "95% interval", "Holm's p"]]
        for row in self.differences[: len(self._main_pairs)]:
            interval = shown("{:+.1%} to {:+.1%}", row["difference_low"], row["difference_high"])
            pair = f"{row['label']} over {row['other']}"
            leads.append([pair, f"{row['difference']:+.1%}", interval, _p_cell(row)])
        notes = []
        if len(self._pairs) > 1:
            notes.append(f"Note: Holm's p allows for all {len(self._pairs):,} pairs. The intervals do not.")
        if len(set(map(len, self.runs.values()))) > 1:
            notes.append(
                "Note: the rows differ in their number of runs, and those with no partner are left out."
            )
        if self._main_pairs != self._pairs:
            notes.append("Note: these are the best row's pairs.")
        tables.append(("Differences in score, paired by seed", leads, notes))

        meetings = [["", "score", "95% interval", "Holm's p"]]
        for row in self.head_to_head:
            interval = shown("{:.1%} to {:.1%}", row["score_low"], row["score_high"])
            pair = f"{row['label']} against {row['other']}"
            meetings.append([pair, f"{row['score']:.1%}", interval, _p_cell(row)])
        return [*tables, ("The last players head to head, seed by seed", meetings, self._trouble)]


def _outcomes(subject: str, sides: Sequence[tuple[str, bool, bool]]) -> list[str]:
    """From each other row, with whether the subject surely beats it and whether it surely loses."""
    groups = {
        "beats": [other for other, wins, _ in sides if wins],
        "loses to": [other for other, _, loses in sides if loses],
        "cannot be told from": [other for other, wins, loses in sides if not (wins or loses)],
    }
    clauses = [f"{verb} {_listed(others)}" for verb, others in groups.items() if others]
    return [f"{subject} {', and '.join(clauses)}."] if clauses else []
