"""What a match found, how sure that is, and how its games ended."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from snowball.contests import statistics
from snowball.contests.books import Openings
from snowball.engine.arena.arrays import Recording, move_arrays
from snowball.engine.game.interface import Board
from snowball.engine.game.transcript import Transcript
from snowball.engine.search.clocks import TimeControl
from snowball.engine.search.records import ENDINGS
from snowball.players.outside import OutsidePlayer
from snowball.players.player import Player
from snowball.players.specs import Contestant
from snowball.support import tabular

_MANY_CAPPED = 0.2  # of the games
_OVERRUN = 1.25  # times the limit, which leaves room for the cost of asking
_RESULTS = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1"}
_FEW_DISTINCT = 0.8  # of the games


class GameRecord(NamedTuple):
    """One finished game. The side that had the move in its opening comes first."""

    result: int  # 1, 0 or -1 for that side
    codes: np.ndarray  # of the moves
    values: np.ndarray  # that the searches gave them
    ending: int  # an index of ENDINGS
    seconds: Sequence[float]  # that each side thought
    turns: int  # the moves, and one more if the loser forfeited while it had the move
    forfeit: str | None = None  # why it did


def thinking(games: Sequence[GameRecord]) -> tuple[np.ndarray, np.ndarray]:
    """The seconds thought and the moves made in whole pairs, by game and then by player."""
    seconds = np.array([game.seconds for game in games])
    moves = (np.array([game.turns for game in games])[:, None] + [1, 0]) // 2
    for table in (seconds, moves):
        table[1::2] = table[1::2, ::-1]
    return seconds, moves


def duration(seconds: float) -> str:
    """To three figures, in the largest unit that it fills."""
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= 0.9995 * size:
            return f"{float(f'{seconds / size:.3g}'):g} {unit}"
    return f"{seconds * 1e6:.3g} us"


def describe_clock(clock: str | None) -> str:
    """The end of a result's title."""
    return f", on a clock of {clock} s" if clock else ""


def partial_note(games: int, planned: int) -> str:
    return f"this result is partial: it was cut short after {games:,} of {planned:,} games"


def describe_endings(endings: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in endings.items() if count)


def cap_decided_many(endings: Mapping[str, int]) -> bool:
    return endings["ply cap"] >= _MANY_CAPPED * sum(endings.values())


def differ_only_in_idle_settings(a: Contestant, b: Contestant) -> bool:
    """Whether two are one player at one fixed depth, but for search settings that only deepening reads."""
    if not (isinstance(a, Player) and isinstance(b, Player)) or a.search == b.search:
        return False
    is_one_depth = a.budget == b.budget and not (a.deepens or b.deepens)
    is_one_evaluator = a.evaluator.description() == b.evaluator.description()
    return is_one_depth and is_one_evaluator and np.array_equal(a.weights, b.weights)


def overrun_notes(players: Sequence[Contestant], seconds: Sequence[float], limit: float | None) -> list[str]:
    """Nothing can stop an outside player's thinking, so the limit binds only its opponents."""
    limits = (player.budget.seconds if player.budget else limit for player in players)
    return [
        f"{player} overran the time limit: it took {duration(mean)} a move, "
        f"{mean / allowed:.1f} times the {duration(allowed)} allowed"
        for player, mean, allowed in zip(players, seconds, limits, strict=True)
        if allowed and isinstance(player, OutsidePlayer) and mean > _OVERRUN * allowed
    ]


@dataclass(frozen=True, eq=False, repr=False)
class MatchResult:
    """Every figure is for `a`. `pairs` has a row for each opening: its points when it had the move there,
    and when `b` had."""

    a: Contestant
    b: Contestant
    pairs: np.ndarray
    seed: int
    kernel_seconds: float
    _openings: Openings
    _numbers: Sequence[int]  # of the opening of each row of `pairs`
    _records: list[GameRecord]  # `a` has the move in the even ones
    sprt: dict[str, Any] | None
    _time_limit: float | None
    _control: TimeControl | None

    @property
    def partial(self) -> bool:
        """Whether it was cut short. It then holds the openings that were finished with both colours."""
        is_settled = self.sprt and self.sprt["verdict"] != "undecided"
        return len(self.pairs) < len(self._openings) and not is_settled

    @property
    def games(self) -> int:
        return self.pairs.size

    @property
    def wins(self) -> int:
        return int(np.sum(self.pairs == 1))

    @property
    def draws(self) -> int:
        return int(np.sum(self.pairs == 0.5))

    @property
    def losses(self) -> int:
        return int(np.sum(self.pairs == 0))

    @property
    def score(self) -> float:
        """From 0 to 1; a draw is a half."""
        return float(self.pairs.mean())

    @property
    def interval(self) -> tuple[float, float]:
        """The score's 95% interval."""
        return statistics.score_interval(self.pairs.mean(axis=1))

    @property
    def elo(self) -> float:
        return statistics.elo(self.score, self.games)

    @property
    def elo_interval(self) -> tuple[float, float]:
        low, high = self.interval
        return statistics.elo(low, self.games), statistics.elo(high, self.games)

    @property
    def opening_plies(self) -> int:
        return self._openings.plies

    @property
    def random_moves(self) -> float:
        """The chance that any one move was made at random."""
        return self._openings.random_moves

    @property
    def clock(self) -> str | None:
        """Each side's seconds and increment, such as `10+0.1`, if there was a clock."""
        return str(self._control) if self._control else None

    @property
    def endings(self) -> dict[str, int]:
        """How many games ended by the rules, repetition, lack of progress, the ply cap and forfeit."""
        endings = [game.ending for game in self._records]
        return {name: endings.count(number) for number, name in enumerate(ENDINGS)}

    @property
    def forfeits(self) -> dict[int, str]:
        """The reason for each game, counted from 0, that was forfeited."""
        return {number: game.forfeit for number, game in enumerate(self._records) if game.forfeit}

    @functools.cached_property
    def _thinking(self) -> tuple[np.ndarray, np.ndarray]:
        return thinking(self._records)

    @property
    def seconds_per_move(self) -> tuple[float, float]:
        """The mean time that `a` and `b` thought, forced moves included."""
        seconds, moves = self._thinking
        a, b = (seconds.sum(axis=0) / moves.sum(axis=0).clip(1)).tolist()
        return a, b

    @property
    def notes(self) -> list[str]:
        """What a reader should know before trusting the figures."""
        notes = [partial_note(self.games, 2 * len(self._openings))] if self.partial else []
        notes += self._own_notes()
        if cap_decided_many(self.endings):
            share = f"{self.endings['ply cap']} of {self.games}"
            notes.append(f"the ply cap drew {share} games, which pulls the score towards 50%: raise the cap")
        return notes + overrun_notes([self.a, self.b], self.seconds_per_move, self._time_limit)

    def _distinct_games(self) -> int:
        positions, games = self._openings.positions[self._numbers], enumerate(self._records)
        return len({(positions[n // 2].tobytes(), n % 2, game.codes.tobytes()) for n, game in games})

    def _own_notes(self) -> list[str]:
        """Those that a tournament repeats. It sums up the rest over all its pairings."""
        notes = list(self._openings.notes)
        if self.random_moves and (distinct := self._distinct_games()) < _FEW_DISTINCT * self.games:
            share = f"{distinct} of {self.games}"
            notes.append(f"only {share} games between {self.a} and {self.b} differ, as few moves were random")
        if differ_only_in_idle_settings(self.a, self.b):
            notes.append(
                f"{self.a} and {self.b} differ only in search settings, which do nothing at a fixed depth: "
                "give --nodes or --time"
            )
        if self.forfeits:
            share, first = f"{len(self.forfeits)} of {self.games}", next(iter(self.forfeits.values()))
            notes.append(f"{share} games between {self.a} and {self.b} were forfeited; in the first, {first}")
        if self.sprt and self.sprt["verdict"] != "undecided":
            notes.append("a match that stops on its verdict overstates the score in that direction")
        return notes

    @property
    def table(self) -> dict[str, list[Any]]:
        """A row for each game, as columns. `points` are `a`'s."""
        sides, numbers = self._openings.game.sides, range(self.games)
        seconds = self._thinking[0] / self._thinking[1].clip(1)
        return {
            "a": [str(self.a)] * self.games,
            "b": [str(self.b)] * self.games,
            "opening": [self._start(number).fen() for number in numbers],
            "side": [sides[self._side_of_a(number)] for number in numbers],
            "points": self.pairs.ravel().tolist(),
            "plies": [len(game.codes) for game in self._records],
            "ending": [ENDINGS[game.ending] for game in self._records],
            "a_seconds_per_move": seconds[:, 0].tolist(),
            "b_seconds_per_move": seconds[:, 1].tolist(),
            **({"partial": [True] * self.games} if self.partial else {}),
        }

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return tabular.records(self.table)

    def _mirrored(self) -> "MatchResult":
        """The same games as `b` saw them, for a match with no SPRT. Each pair's games change places."""
        records = [self._records[number ^ 1] for number in range(self.games)]
        return replace(self, a=self.b, b=self.a, pairs=1 - self.pairs[:, ::-1], _records=records)

    def _start(self, number: int) -> Board:
        return self._openings.board(self._numbers[number // 2])

    def _side_of_a(self, number: int) -> int:
        return (int(self._openings.turns[self._numbers[number // 2]]) + number) % 2

    def transcripts(self) -> Iterator[Transcript]:
        """Each game, move by move."""
        for number, game in enumerate(self._records):
            start = board = self._start(number)
            moves = []
            for code in game.codes.tolist():
                moves.append(board.move_with_code(code))
                board = board.play(moves[-1])
            side, points = self._side_of_a(number), float(self.pairs.flat[number])
            names, first_sides_points = [str(self.a), str(self.b)], points
            if side == 1:
                names, first_sides_points = [str(self.b), str(self.a)], 1 - points
            tags = {"Event": f"{self.a} against {self.b}", "Round": str(number + 1)}
            tags |= dict(zip(start.game.sides, names, strict=True))
            if self.clock:
                tags["TimeControl"] = self.clock
            if self.random_moves:
                tags["RandomMoves"] = f"{self.random_moves:g}"
            if self.partial:
                tags["Partial"] = "yes"
            ending = str(game.forfeit or board.outcome or "Drawn at the ply cap")
            yield Transcript(start, moves, tags, _RESULTS[first_sides_points], {len(moves): ending})

    def arrays(self) -> dict[str, np.ndarray]:
        """A row for each move, seen by its maker: `inputs`, `value`, `result`, `player`, `game` and `ply`."""
        openings = np.repeat(self._openings.positions[self._numbers], 2, axis=0)
        players = np.tile([[0, 1], [1, 0]], (len(self.pairs), 1))
        results = ((2 * self.pairs - 1) * [1, -1]).ravel()
        codes, values = [game.codes for game in self._records], [game.values for game in self._records]
        return move_arrays(self.a.game, Recording(openings, players, results, codes, values))

    def to_dict(self) -> dict[str, Any]:
        figures = ("games", "wins", "draws", "losses", "score", "interval", "elo", "elo_interval")
        table = {"a": str(self.a), "b": str(self.b), "game": self.a.game.name, "book": self._openings.book}
        rest = ("endings", "seconds_per_move", "opening_plies", "seed", "sprt", "notes")
        terms = [name for name in ("random_moves", "clock", "partial") if getattr(self, name)]
        return table | {name: getattr(self, name) for name in (*figures, *terms, *rest)}

    def _title(self) -> str:
        games = f"{self.games} games from {self._openings}{describe_clock(self.clock)}"
        return f"{'Partial: ' if self.partial else ''}{self.a} against {self.b}, {games}"

    def _footnotes(self) -> list[str]:
        a, b = map(duration, self.seconds_per_move)
        return [
            f"ended by {describe_endings(self.endings)}",
            f"time a move {a} for {self.a}, {b} for {self.b}",
            *([statistics.describe(self.sprt)] if self.sprt else []),
            *(f"Note: {note}" for note in self.notes),
        ]

    def _figures(self) -> tuple[str, str]:
        (low, high), (elo_low, elo_high) = self.interval, self.elo_interval
        return (
            f"{self.score:.1%} (95% interval {low:.1%} to {high:.1%})",
            f"{self.elo:+z.0f} ({statistics.span(elo_low, elo_high, self.score)})",
        )

    def __repr__(self) -> str:
        counts, (score, elo) = f"wins {self.wins}, draws {self.draws}, losses {self.losses}", self._figures()
        return "\n  ".join([self._title(), counts, f"score {score}", f"Elo {elo}", *self._footnotes()])

    def _repr_html_(self) -> str:
        row = [str(self.wins), str(self.draws), str(self.losses), *self._figures()]
        heading = ["wins", "draws", "losses", "score", "Elo"]
        return tabular.as_html(self._title(), [heading, row], self._footnotes(), names=0)
