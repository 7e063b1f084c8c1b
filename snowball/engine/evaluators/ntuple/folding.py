"""Placements over the same places, as one lookup in the sum of their tables.

A run in the middle of a row is its own mirror image, and so is read twice. Adding its two readings up before
a game spares a lookup at every leaf.
"""

import math
from typing import NamedTuple

import numpy as np

from snowball.engine.evaluators.ntuple.patterns import Place, Placement
from snowball.support.limits import MAX_WEIGHTS

# One large table that is read in thousands of orders would otherwise fill the memory.
_MOST_ADDITIONS = 2 * MAX_WEIGHTS


class Lookup(NamedTuple):
    start: int  # of its table
    placement: Placement


class Folded(NamedTuple):
    """The entry at each of `targets` gains the one at `sources`. The new tables stop at `end`."""

    lookups: list[Lookup]
    targets: np.ndarray
    sources: np.ndarray
    end: int


def radices(placement: Placement) -> list[int]:
    """The bases of an index's digits, the least first: a place is empty, or has one of its inputs on."""
    return [len(place) + 1 for place in placement]


def _indices_within(bases: tuple[int, ...], order: tuple[int, ...]) -> np.ndarray:
    """For each index with these bases, the index that its digits make when taken in this order."""
    digits = np.unravel_index(np.arange(math.prod(bases)), bases, order="F")
    return np.ravel_multi_index([digits[at] for at in order], [bases[at] for at in order], order="F")


def fold(lookups: list[Lookup], end: int) -> Folded:
    """The tables stop at `end`, and any new ones follow them."""
    groups: dict[frozenset[Place], list[Lookup]] = {}
    for lookup in lookups:
        groups.setdefault(frozenset(lookup.placement), []).append(lookup)
    folded, targets, sources = [], [np.zeros(0, int)], [np.zeros(0, int)]
    made: dict[object, int] = {}
    additions = 0
    for first, *others in groups.values():
        host = first.placement
        if not others:
            folded.append(first)
            continue
        bases = tuple(radices(host))
        parts = tuple(sorted((start, tuple(map(host.index, each))) for start, each in (first, *others)))
        # Mirror images have the same parts, and so share their sum too.
        if (bases, parts) not in made:
            if additions + len(parts) * math.prod(bases) > _MOST_ADDITIONS:
                folded += [first, *others]
                continue
            made[bases, parts] = end
            additions += len(parts) * math.prod(bases)
            for start, order in parts:
                sources.append(start + _indices_within(bases, order))
                targets.append(end + np.arange(math.prod(bases)))
            end += math.prod(bases)
        folded.append(Lookup(made[bases, parts], host))
    return Folded(
        folded, np.concatenate(targets).astype(np.int32), np.concatenate(sources).astype(np.int32), end
    )
