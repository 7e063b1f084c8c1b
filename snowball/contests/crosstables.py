"""A run's generations against each other."""

from snowball.contests.standings import Standings
from snowball.contests.tournaments import tournament
from snowball.engine.cluster.venue import Scheduler
from snowball.engine.search.budget import Budget
from snowball.errors import SettingError
from snowball.players.runs.choosing import Points, chosen_generations, yardstick
from snowball.players.runs.reader import Run, load_run
from snowball.support.files.formats import PathLike

GAMES, POINTS = 40, 9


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
        players,
        games=games,
        depth=budget.depth,
        nodes=budget.nodes,
        seed=seed,
        threads=threads,
        scheduler=scheduler,
    )
    return Crosstable(standings, run, chosen, budget)
