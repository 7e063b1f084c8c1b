"""Placements over the same places, as one lookup in the sum of their tables.

A run in the middle of a row is its own mirror image, and so is read twice. Adding its two readings up before
a game spares a lookup at every leaf.
"""

import math
from typing import NamedTuple

import numpy as np

from snowball.engine.compiled.memory import Int32, Record
from snowball.engine.evaluators.ntuple.patterns import Placement, covering
from snowball.support.limits import MAX_WEIGHTS

# One large table that is read in thousands of orders would otherwise fill the memory.
_MOST_ADDITIONS = 2 * MAX_WEIGHTS


class Lookup(NamedTuple):
    start: int  # of its table
    placement: Placement
    sign: int = 1


class Addition(Record):
    """The entry at `target` gains `sign` times the one at `source`."""

    target: Int32
    source: Int32
    sign: np.float32


ADDITION, addition_at = Addition.dtype(), Addition.view()


class Folded(NamedTuple):
    lookups: list[Lookup]
    additions: np.ndarray  # that make the new tables
    end: int  # of those


def radices(placement: Placement) -> list[int]:
    """The bases of an index's digits, the least first: a place is empty, or has one of its inputs on."""
    return [len(place) + 1 for place in placement]


# For each place of a placement: which of another's places it is, and its digit for each of that one's.
_Reading = tuple[tuple[int, tuple[int, ...]], ...]


def _reading(placement: Placement, host: Placement) -> _Reading:
    numbers = [list(map(set, host)).index(set(place)) for place in placement]
    return tuple(
        (at, (0, *(1 + place.index(each) for each in host[at])))
        for at, place in zip(numbers, placement, strict=True)
    )


def _indices(reading: _Reading, bases: tuple[int, ...]) -> np.ndarray:
    """For each index of the host, the placement's index for the same pieces."""
    digits = np.unravel_index(np.arange(math.prod(bases)), bases, order="F")
    own = [np.array(digit_for)[digits[at]] for at, digit_for in reading]
    return np.ravel_multi_index(own, [bases[at] for at, _ in reading], order="F")


def fold(lookups: list[Lookup], end: int) -> Folded:
    """The tables stop at `end`, and any new ones follow them."""
    groups: dict[object, list[Lookup]] = {}
    for lookup in lookups:
        groups.setdefault(covering(lookup.placement), []).append(lookup)
    folded: list[Lookup] = []
    additions = [np.zeros(0, ADDITION)]
    made: dict[object, int] = {}
    for group in groups.values():
        host = group[0].placement
        size = math.prod(bases := tuple(radices(host)))
        parts = tuple(sorted((start, _reading(each, host), sign) for start, each, sign in group))
        # Mirror images have the same parts, and so share their sum too.
        if parts not in made:
            if len(parts) == 1 or sum(map(len, additions)) + len(parts) * size > _MOST_ADDITIONS:
                folded += group
                continue
            made[parts] = end
            for start, reading, sign in parts:
                columns = end + np.arange(size), start + _indices(reading, bases), np.full(size, sign)
                additions.append(np.rec.fromarrays(columns, ADDITION))
            end += size
        folded.append(Lookup(made[parts], host))
    return Folded(folded, np.concatenate(additions), end)
