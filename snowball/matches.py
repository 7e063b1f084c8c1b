"""Two players, the same openings with both colours, and how sure the result is."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from snowball import arena, rating
from snowball.errors import SettingError, whole_number
from snowball.game import Game
from snowball.limits import DEFAULT_GAMES, MAX_GAMES, MAX_SEED
from snowball.loading import PlayerSpec, load_players
from snowball.openings import match_openings
from snowball.player import Player, squad_of
from snowball.progress import Progress
from snowball.streams import stream


@dataclass(frozen=True, eq=False, repr=False)
class MatchResult:
    """Every figure is for `a`. `pairs` has a row for each opening: its points in the two games."""

    a: Player
    b: Player
    pairs: np.ndarray
    opening_plies: int
    seed: int
    kernel_seconds: float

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
        return rating.score_interval(self.pairs.mean(axis=1))

    @property
    def elo(self) -> float:
        return rating.elo(self.score, self.games)

    @property
    def elo_interval(self) -> tuple[float, float]:
        low, high = self.interval
        return rating.elo(low, self.games), rating.elo(high, self.games)

    def to_dict(self) -> dict[str, Any]:
        figures = ("games", "wins", "draws", "losses", "score", "interval", "elo", "elo_interval")
        table = {"a": str(self.a), "b": str(self.b), "game": self.a.game.name}
        return table | {name: getattr(self, name) for name in (*figures, "opening_plies", "seed")}

    def __repr__(self) -> str:
        (low, high), (elo_low, elo_high) = self.interval, self.elo_interval
        return (
            f"{self.a} against {self.b}, {self.games} games from openings {self.opening_plies} plies in\n"
            f"  wins {self.wins}, draws {self.draws}, losses {self.losses}\n"
            f"  score {self.score:.1%} (95% interval {low:.1%} to {high:.1%})\n"
            f"  Elo {self.elo:+.0f} ({elo_low:+.0f} to {elo_high:+.0f})"
        )


def pair_count(name: str, games: int) -> int:
    if whole_number(name, games, 2, MAX_GAMES) % 2:
        raise SettingError(f"{name} must be even, as each opening is played with both colours, not {games}")
    return games // 2


def match(
    a: PlayerSpec,
    b: PlayerSpec,
    *,
    depth: int | None = None,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    game: str | Game | None = None,
    max_plies: int = arena.DEFAULT_MAX_PLIES,
    threads: int | None = None,
    progress: bool = False,
) -> MatchResult:
    """Play `a` against `b`; each is a `Player`, a run, or anything that `load_player` takes."""
    count = pair_count("games", games)
    whole_number("seed", seed, 0, MAX_SEED)
    first, second = load_players([a, b], depth, game)
    openings, plies = match_openings(first.game, count, seed)
    fixtures = arena.schedule(0, 1, openings, stream(seed, "ties").integers(2**63, size=count))
    with Progress(games, "games", shown=progress) as bar:
        played = arena.play(
            [squad_of(first), squad_of(second)],
            arena.with_both_colours(fixtures),
            max_plies=max_plies,
            threads=threads,
            progress=bar.show,
        )
    points = 0.5 + played.games["result"].reshape(count, 2) * [0.5, -0.5]
    return MatchResult(first, second, points, plies, seed, played.kernel_seconds)
