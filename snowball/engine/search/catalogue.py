"""The searches by name, and which of them a player gets."""

from snowball.engine.evaluators.base import Evaluator
from snowball.engine.search.budget import Budget
from snowball.engine.search.exact import EXACT_SEARCH
from snowball.engine.search.greedy import GREEDY_SEARCH
from snowball.engine.search.mcts import MONTE_CARLO_SEARCH
from snowball.engine.search.nodes import Search
from snowball.engine.search.selective.root import SELECTIVE_SEARCH
from snowball.errors import SettingError, unknown
from snowball.support.limits import MAX_PLAYOUTS

SEARCHES = {
    search.name: search for search in (GREEDY_SEARCH, EXACT_SEARCH, SELECTIVE_SEARCH, MONTE_CARLO_SEARCH)
}


def find_search(name: str | None, evaluator: Evaluator, budget: Budget) -> Search:
    """With no name, the first that takes the budget; but the greedy one only in a game that asks for it."""
    if name is not None and name not in list(SEARCHES):
        raise unknown("search algorithm", name, SEARCHES)
    if evaluator.plays_out:
        if not MONTE_CARLO_SEARCH.takes(budget):
            raise SettingError(
                f"{evaluator} takes 1 to {MAX_PLAYOUTS:,} playouts, as in mcts:1000n, not {budget}"
            )
        return MONTE_CARLO_SEARCH
    if not evaluator.searches:
        return EXACT_SEARCH  # to the evaluator's own depth, whatever the budget
    if name is None:
        usual = (
            search for search in SEARCHES.values() if search is not GREEDY_SEARCH or evaluator.game.greedy
        )
        return next(search for search in usual if search.takes(budget))
    if not SEARCHES[name].takes(budget):
        raise SettingError(f"the {name} search cannot keep to a limit of {budget}")
    return SEARCHES[name]
