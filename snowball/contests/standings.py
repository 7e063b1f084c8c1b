"""What a tournament found: the crosstable, Elo with intervals, and Nash averages."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from snowball.contests import statistics
from snowball.contests.books import Openings
from snowball.contests.nash import nash_mixture
from snowball.contests.results import (
    MatchResult,
    cap_decided_many,
    describe_clock,
    describe_endings,
    duration,
    overrun_notes,
    partial_note,
    thinking,
)
from snowball.contests.statistics import Cycles, find_cycles
from snowball.engine.game.transcript import Transcript
from snowball.engine.search.records import ENDINGS
from snowball.errors import SettingError, brief
from snowball.players.specs import Contestant
from snowball.support import tabular

_WIDEST_CROSSTABLE = 16
_ONE_SIDED = 0.95


class _NotPlayed(SettingError, KeyError):
    __str__ = Exception.__str__  # a KeyError's puts the message in quotes


class _Matches(dict[tuple[int, int], MatchResult]):
    """Holds each pairing once, and gives it from either side."""

    def __missing__(self, pairing: tuple[int, int]) -> MatchResult:
        if isinstance(pairing, tuple) and pairing[::-1] in self:
            return self[pairing[::-1]]._mirrored()
        raise _NotPlayed(f"the pairing {brief(pairing)} was not played: give two players' numbers, from 0")


class Standings:
    """Arrays follow the order in which the players were given. `matches[i, j]` is a pairing as i saw it.

    It is `partial` if fewer games than the `planned` number were finished.
    """

    def __init__(
        self,
        players: Sequence[Contestant],
        matches: Mapping[tuple[int, int], MatchResult],
        openings: Openings,
        anchor: int | None,
        planned: int = 0,
    ) -> None:
        self.players, self.matches = list(players), _Matches(matches)
        self._openings, self._anchor = openings, anchor
        self.clock = next(iter(matches.values())).clock
        results, pairings = list(matches.values()), np.array(list(matches))
        # There may be 20,000 pairings, so all their games are summed at once.
        row = np.repeat(np.arange(len(results)), [len(result.pairs) for result in results])
        points = np.concatenate([result.pairs for result in results])
        self._games, self._planned, self.partial = points.size, planned, points.size < planned
        pair_scores = np.full((len(results), len(openings)), np.nan)
        pair_scores[row, [number for result in results for number in result._numbers]] = points.mean(axis=1)
        self.scores = np.full((len(players), len(players)), np.nan)
        (first, second), scores = pairings.T, np.nanmean(pair_scores, axis=1)
        self.scores[first, second], self.scores[second, first] = scores, 1 - scores
        self._add_up(np.repeat(pairings[row], 2, axis=0), points.ravel())
        self._zero = self._well_placed() if anchor is None else [anchor]
        self.elo, *ends = statistics.fit_ratings(pairings, pair_scores, self._zero)
        self.elo_intervals = np.column_stack(ends)
        self._ranking = np.argsort(-self.elo.round(6), kind="stable").tolist()

    def _add_up(self, sides: np.ndarray, points: np.ndarray) -> None:
        """Each player's totals, from each game's two players and the first one's points."""
        games, players = [game for each in self.matches.values() for game in each._records], len(self.players)
        self._counts = np.zeros((players, 3), np.int64)
        np.add.at(self._counts, (sides, np.column_stack([2 - 2 * points, 2 * points]).astype(int)), 1)
        self._endings = np.zeros((players, len(ENDINGS)), np.int64)
        np.add.at(self._endings, (sides, np.array([game.ending for game in games])[:, None]), 1)
        seconds, moves = (np.bincount(sides.ravel(), table.ravel(), players) for table in thinking(games))
        self.seconds_per_move = seconds / moves.clip(1)

    def _well_placed(self) -> list[int]:
        """A player with one-sided results has so vague an Elo that it would blur a mean that included it."""
        contested = np.flatnonzero((np.abs(self.scores - 0.5) < _ONE_SIDED - 0.5).any(axis=1)).tolist()
        return contested or list(range(len(self.players)))

    @functools.cached_property
    def nash_weights(self) -> np.ndarray:
        """Each one's share of the mixture that no player beats. All NaN unless everyone has met everyone."""
        is_complete = np.isnan(self.scores).sum() == len(self.players)
        return nash_mixture(self.scores) if is_complete else np.full(len(self.players), np.nan)

    @property
    def nash(self) -> np.ndarray:
        """Each one's score against that mixture, which is at most a half."""
        return (np.nan_to_num(self.scores, nan=0.5) @ self.nash_weights).round(5)

    @property
    def _nash_columns(self) -> dict[str, np.ndarray]:
        columns = {"nash": self.nash, "nash_weight": self.nash_weights}
        return {} if np.isnan(self.nash_weights).any() else columns

    @property
    def endings(self) -> dict[str, int]:
        """How many games ended by the rules, repetition, lack of progress, the ply cap and forfeit."""
        return dict(zip(ENDINGS, (self._endings.sum(axis=0) // 2).tolist(), strict=True))

    @property
    def cycles(self) -> Cycles:
        """The sets of three players who beat each other in a ring, by their numbers."""
        lows = np.full_like(self.scores, np.nan)
        for (i, j), result in self.matches.items():
            low, high = result.interval
            lows[i, j], lows[j, i] = low, 1 - high
        return find_cycles(self.scores, lows)

    def _sweeps(self) -> Iterator[str]:
        """Where one side took every point, the games set no bound on the gap: only the prior does."""
        swept = np.array([not draws and not (wins and losses) for wins, draws, losses in self._counts])
        for index in np.flatnonzero(swept):
            verb = "won" if self._counts[index, 0] else "lost"
            yield f"{self.players[index]} {verb} every game, so its Elo may lie any distance further out"
        # Whom each player took a point from, directly or through others.
        reaches = (self.scores > 0) | np.eye(len(self.players), dtype=bool)
        for _ in range(len(self.players).bit_length()):
            reaches = reaches @ reaches
        for below in np.unique(reaches, axis=0):
            if not swept[below].all() and not swept[~below].all():
                names = ", ".join(str(self.players[index]) for index in self._ranking if not below[index])
                if np.isnan(self.scores[below][:, ~below]).all():
                    yield f"{names} never met the rest, so that Elo gap means nothing"
                else:
                    yield f"{names} won every game against the rest, so that Elo gap may be any amount wider"

    @property
    def notes(self) -> list[str]:
        """What a reader should know before trusting the figures."""
        results = list(self.matches.values())
        notes = [partial_note(self._games, self._planned)] if self.partial else []
        notes += [*dict.fromkeys(note for result in results for note in result._own_notes()), *self._sweeps()]
        if capped := sum(cap_decided_many(result.endings) for result in results):
            share = f"{capped} of {len(results)}"
            notes.append(
                f"the ply cap drew many games in {share} pairings, which pulls Elo together: raise the cap"
            )
        return notes + overrun_notes(self.players, self.seconds_per_move.tolist(), results[0]._time_limit)

    @property
    def table(self) -> dict[str, list[Any]]:
        """A row for each player, the strongest first, as columns. The last are its scores against each."""
        games = self._counts.sum(axis=1)
        columns = {
            "player": np.array([str(player) for player in self.players], object),
            "elo": self.elo,
            **dict(zip(("elo_low", "elo_high"), self.elo_intervals.T, strict=True)),
            "score": self._counts @ [1, 0.5, 0] / games,
            "games": games,
            **dict(zip(("wins", "draws", "losses"), self._counts.T, strict=True)),
            **{f"by_{name.replace(' ', '_')}": self._endings[:, index] for index, name in enumerate(ENDINGS)},
            "seconds_per_move": self.seconds_per_move,
            **self._nash_columns,
            **({"partial": np.full(len(games), True)} if self.partial else {}),
        }
        scores = np.where(np.isnan(self.scores), np.array(None), self.scores)
        columns |= {f"against {self.players[index]}": scores[:, index] for index in self._ranking}
        return {name: column[self._ranking].tolist() for name, column in columns.items()}

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return tabular.records(self.table)

    def transcripts(self) -> Iterator[Transcript]:
        for result in self.matches.values():
            for game in result.transcripts():
                if self.partial:
                    game.tags["Partial"] = "yes"
                yield game

    def arrays(self) -> dict[str, np.ndarray]:
        """As a match's, with games numbered in the order of `transcripts()`."""
        parts, earlier = [], 0
        for pairing, result in self.matches.items():
            part = result.arrays()
            parts.append(part | {"player": np.array(pairing)[part["player"]], "game": earlier + part["game"]})
            earlier += result.games
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def to_dict(self) -> dict[str, Any]:
        table = {name: column for name, column in self.table.items() if not name.startswith("against ")}
        return {
            "game": self._openings.game.name,
            **({"random_moves": self._openings.random_moves} if self._openings.random_moves else {}),
            **({"clock": self.clock} if self.clock else {}),
            **({"partial": True} if self.partial else {}),
            "zero": [str(self.players[index]) for index in self._zero],
            "players": list(tabular.records(table)),
            "matches": [result.to_dict() for result in self.matches.values()],
            "endings": self.endings,
            "notes": self.notes,
        }

    def _title(self) -> str:
        games = f"{2 * len(self._openings)} games a pairing from {self._openings}"
        title = f"{len(self.players)} players, {games}{describe_clock(self.clock)}"
        return f"Partial: {title}" if self.partial else title

    def _rows(self) -> list[list[str]]:
        table = self.table
        opponents = self._ranking if len(self.players) <= _WIDEST_CROSSTABLE else []
        nash = ["Nash"] if "nash" in table else []
        heading = ["", "player", "Elo", "95% interval", *nash, "score", "W-D-L", "time a move"]
        rows = [[*heading, *map(str, range(1, len(opponents) + 1))]]
        for rank, index in enumerate(self._ranking):
            elo, (low, high), score = self.elo[index], self.elo_intervals[index], table["score"][rank]
            span = "" if index == self._anchor else statistics.span(low, high, score, centre=elo)
            row = [str(rank + 1), table["player"][rank], f"{elo:+z.0f}", span]
            if nash:
                row.append(f"{table['nash'][rank]:.1%}")
            row += [f"{score:.1%}", "-".join(map(str, self._counts[index]))]
            row.append(duration(self.seconds_per_move[index]))
            row += ["." if np.isnan(each) else f"{each:.1%}" for each in self.scores[index, opponents]]
            rows.append(row)
        return rows

    def _footnotes(self) -> list[str]:
        zero = "the players' mean" if self._anchor is None else str(self.players[self._anchor])
        others = [str(player) for index, player in enumerate(self.players) if index not in self._zero]
        if others and self._anchor is None:
            zero += f", leaving out the one-sided results of {', '.join(others)}"
        lines, weights = [f"Elo is relative to {zero}."], self.nash_weights
        if shares := [f"{weights[at]:.0%} {self.players[at]}" for at in self._ranking if weights[at] > 0]:
            lines.append(f"Nash is the score against the mixture that nobody beats: {', '.join(shares)}.")
        lines.append(f"Games ended by {describe_endings(self.endings)}.")
        return lines + [f"Note: {note}" for note in self.notes]

    def __repr__(self) -> str:
        return "\n".join([self._title(), tabular.as_text(self._rows(), names=2), *self._footnotes()])

    def _repr_html_(self) -> str:
        return tabular.as_html(self._title(), self._rows(), self._footnotes(), names=2)
