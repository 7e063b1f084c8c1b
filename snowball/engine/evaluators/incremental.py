"""Which inputs lie behind the sums that an evaluator keeps from one leaf to the next."""

from snowball.engine.compiled.bits import popcount
from snowball.engine.compiled.kernel import inline
from snowball.engine.compiled.memory import Record

_NEAR = 6  # inputs; more than this differ when the point of view has changed


class Accumulated(Record):
    """Leaves come from both sides' points of view, so there are two sets of sums."""

    latest: int  # the set that was last used: 0 or 1
    low: int  # its inputs
    high: int
    other_low: int
    other_high: int


@inline
def changes_since(sums: Accumulated, low: int, high: int) -> tuple[int, int]:
    """Make the nearer set the latest, and return which inputs must change in it to make it these."""
    if popcount(low ^ sums.low) + popcount(high ^ sums.high) > _NEAR:
        sums.low, sums.other_low = sums.other_low, sums.low
        sums.high, sums.other_high = sums.other_high, sums.high
        sums.latest = 1 - sums.latest
    changes = low ^ sums.low, high ^ sums.high
    sums.low, sums.high = low, high
    return changes
