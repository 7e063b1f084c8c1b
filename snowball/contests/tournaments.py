"""Several players, as a round robin or a gauntlet, and a run's generations against each other."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import asdict

from snowball.contests.books import BookSpec
from snowball.contests.contest import Contest, Matches
from snowball.contests.matches import check_book_plies, openings_for
from snowball.contests.standings import Standings
from snowball.engine.arena.batches import DEFAULT_MAX_PLIES
from snowball.engine.cluster.executor import Scheduler
from snowball.engine.game.interface import Game
from snowball.engine.search.budget import Budget
from snowball.engine.search.clocks import ClockSpec, TimeControl
from snowball.errors import SettingError, brief, unknown
from snowball.players.runs.run import Points, Run, chosen_generations, load_run, yardstick
from snowball.players.specs import Contestant, load_contestants
from snowball.support.files.formats import PathLike
from snowball.support.limits import DEFAULT_BOOK_PLIES, MAX_GAMES, MAX_TOURNAMENT_PLAYERS

GAMES, POINTS = 40, 9  # a crosstable's games for each pairing, and its generations


def _told_apart(players: list[Contestant]) -> list[Contestant]:
    distinct: dict[str, Contestant] = {}
    for player in players:
        renamed, numbers = player, itertools.count(2)
        while str(renamed) in distinct:
            renamed = player.with_name(f"{player.name} #{next(numbers)}")
        distinct[str(renamed)] = renamed
    return list(distinct.values())


def _anchor_index(anchor: str | None, given: list[object], players: list[Contestant]) -> int | None:
    if anchor is None:
        return None
    for names in (given, [str(player) for player in players], [player.name for player in players]):
        if names.count(anchor) > 1 and names is not given:
            raise SettingError(f"the anchor {brief(anchor)} fits several players: add its depth")
        if anchor in names:
            return names.index(anchor)
    raise unknown("anchor", anchor, map(str, players))


def tournament(
    players: Iterable[object] | Mapping[str, object],
    *,
    gauntlet: bool = False,
    anchor: str | None = None,
    depth: int | None = None,
    seconds: float | None = None,
    nodes: int | None = None,
    clock: ClockSpec | None = None,
    games: int | None = None,
    seed: int = 0,
    game: str | Game | None = None,
    book: BookSpec | None = None,
    book_plies: int = DEFAULT_BOOK_PLIES,
    opening_plies: int | None = None,
    random_moves: float = 0.0,
    max_plies: int = DEFAULT_MAX_PLIES,
    threads: int | None = None,
    scheduler: Scheduler = None,
    progress: bool = False,
) -> Standings:
    """Everyone meets everyone, or in a `gauntlet` the first meets each of the rest, for `games` games.

    Each pairing is the `match` of the same settings. A dict gives the players names of your own.
    `anchor` names the player whose Elo is 0; without one, the mean is.

    An exception that cuts the games short has the standings so far, or None, as its `partial`.
    """
    if isinstance(players, str) or not isinstance(players, Iterable):
        raise SettingError(f"players must be a list or a dict, not {brief(players)}")
    specs = list(players.values() if isinstance(players, Mapping) else players)
    if not 2 <= len(specs) <= MAX_TOURNAMENT_PLAYERS:
        raise SettingError(f"a tournament takes 2 to {MAX_TOURNAMENT_PLAYERS} players, not {len(specs)}")
    check_book_plies(book, book_plies)
    budget, control = Budget(depth, seconds, nodes), TimeControl.of(clock)
    field = load_contestants(specs, budget, game, has_clock=bool(control))
    if isinstance(players, Mapping):
        field = [player.with_name(str(name)) for name, player in zip(players, field, strict=True)]
    field = _told_apart(field)
    zero = _anchor_index(anchor, list(specs), field)
    pairings = [pair for pair in itertools.combinations(range(len(field)), 2) if 0 in pair or not gauntlet]
    openings = openings_for(field[0].game, games, seed, book, book_plies, opening_plies, random_moves)
    total = 2 * len(openings) * len(pairings)
    if total > MAX_GAMES:
        raise SettingError(f"this tournament needs {total:,} games; the limit is {MAX_GAMES:,}")

    def standings(matches: Matches) -> Standings:
        """Of those who have played, which is everyone unless the games were cut short."""
        present = sorted({player for pairing in matches for player in pairing})
        place = {player: number for number, player in enumerate(present)}
        matches = {(place[i], place[j]): result for (i, j), result in matches.items()}
        anchored = None if zero is None else place.get(zero)
        return Standings([field[player] for player in present], matches, openings, anchored, total)

    contest = Contest(field, pairings, openings, seed, max_plies, budget.seconds, control)
    return contest.play(standings, threads, scheduler, progress)


class Crosstable(Standings):
    """The standings of a run's best players. Rows and columns follow `generations`."""

    def __init__(self, standings: Standings, run: Run, generations: list[int], budget: Budget) -> None:
        vars(self).update(vars(standings))
        self.run, self.generations, self.depth, self.nodes = run, generations, budget.depth, budget.nodes

    def _footnotes(self) -> list[str]:
        found, significant, triples = self.cycles
        cycles = f"Cycles: {len(found)} in {triples} sets of three, {len(significant)} of them significant."
        return [*super()._footnotes(), cycles]


def crosstable(
    run: Run | PathLike,
    *,
    depth: int | None = None,
    games: int = GAMES,
    points: Points = POINTS,
    seed: int = 0,
    threads: int | None = None,
    scheduler: Scheduler = None,
) -> Crosstable:
    """Play `games` between each two of `points` saved generations, or of the generations that it lists.

    With no `depth`, they search as they did when the run was measured.
    """
    run = load_run(run)
    chosen = chosen_generations(run, points)
    if len(chosen) < 2:
        raise SettingError(f"a crosstable needs two generations of {run.path}, and has only {chosen[0]}")
    budget = yardstick(run)[1] if depth is None else Budget(depth)
    players = {f"generation {generation}": run.best(generation) for generation in chosen}
    standings = tournament(
        players, games=games, seed=seed, threads=threads, scheduler=scheduler, **asdict(budget)
    )
    return Crosstable(standings, run, chosen, budget)
