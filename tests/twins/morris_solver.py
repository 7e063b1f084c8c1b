"""Morris solved the plain way: no symmetries and no moves taken back, only minimax repeated until nothing
changes.

A table is a matrix, with a row for each set of the mover's points and a column for each set of the foe's.
An entry is 0 for a draw, or ±(100 − plies to the next capture or the end).
"""

import functools
import itertools

import numpy as np

from tests.twins.morris import MILLS, NEIGHBOURS


@functools.cache
def sets(size):
    return {frozenset(points): row for row, points in enumerate(itertools.combinations(range(18), size))}


@functools.cache
def holds(size, point):
    return np.array([point in each for each in sets(size)])


def in_mill(points, point):
    return any(point in mill and points.issuperset(mill) for mill in MILLS)


@functools.cache
def removals(size, point):
    """The sets from which this point can be captured, and what is then left."""
    rows = [
        (row, sets(size - 1)[s - {point}])
        for s, row in sets(size).items()
        if point in s and not in_mill(s, point)
    ]
    return np.array(rows, int).reshape(-1, 2).T


@functools.cache
def moves(size, places, target):
    """Each way to arrive at the target: the row before, the row after, and whether it closes a mill."""
    origins = [None] if places else range(18) if size == 3 else NEIGHBOURS[target]
    by_origin = [
        [
            (row, sets(size + places)[after], in_mill(after, target))
            for before, row in sets(size).items()
            if target not in before and (places or origin in before)
            for after in [before - {origin} | {target}]
        ]
        for origin in origins
    ]
    return [np.array(found).T for found in by_origin if found]


def improved(own, foe, places, quiet, after_capture):
    """One ply of minimax, given the foe's tables after a move that captures nothing, and after one that
    does."""
    best = np.full((len(sets(own)), len(sets(foe))), -100, np.int8)
    by_quiet_move = np.ascontiguousarray((np.sign(quiet) - quiet).T)
    by_mill = np.full_like(by_quiet_move, -127)
    for point in range(18 if foe else 0):
        columns, left = removals(foe, point)
        by_mill[:, columns] = np.maximum(by_mill[:, columns], -99 * np.sign(after_capture[left].T))
    by_mill = np.where(by_mill == -127, by_quiet_move, by_mill)
    for target in range(18):
        for before, after, closes in moves(own, places, target):
            worth = by_quiet_move[after]
            worth[closes == 1] = by_mill[after[closes == 1]]
            best[before] = np.maximum(best[before], np.where(holds(foe, target), np.int8(-100), worth))
    return best


@functools.cache
def sliding(a, b):
    """The tables of a against b and of b against a, which need each other."""
    pair = {(own, foe): np.zeros((len(sets(own)), len(sets(foe))), np.int8) for own, foe in ((a, b), (b, a))}
    overlap = {
        (own, foe): sum(np.outer(holds(own, p), holds(foe, p)) for p in range(18)) > 0 for own, foe in pair
    }
    while True:
        new = {
            (own, foe): improved(own, foe, False, pair[foe, own], table(foe - 1, own, 0)) for own, foe in pair
        }
        new = {key: np.where(overlap[key], np.int8(0), matrix) for key, matrix in new.items()}
        if all(np.array_equal(new[key], pair[key]) for key in pair):
            return pair
        pair = new


@functools.cache
def table(own, foe, to_place):
    if to_place:
        after_capture = table(foe - 1, own + 1, to_place - 1) if foe else None
        return improved(own, foe, True, table(foe, own + 1, to_place - 1), after_capture)
    if min(own, foe) <= 2:
        return np.full((len(sets(own)), len(sets(foe))), -100 if own <= 2 else 100, np.int8)
    return sliding(min(own, foe), max(own, foe))[own, foe]
