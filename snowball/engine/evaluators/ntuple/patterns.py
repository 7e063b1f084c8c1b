"""From a text such as `4 + 2x2` to the tables of a network, and the placements that read each.

Terms are joined by `+`. A term is one of the game's named sets; `N` or `run N`, every straight run of N
places; `WxH`, every such rectangle; or the names of one pattern's places. `a1 b1 = h8 g8` makes two
placements of one table. After a `*`, each placement shares its table with all its shifts. A term that ends in
`by lead` has entries for when the mover is level in material, ahead and behind. A table that an earlier term
gave is left out.

`read_patterns` makes the tables. For play, `fold` then adds up those that are read over the same places.
A run in the middle of a row is its own mirror image, and so is read twice: folding spares one lookup.
"""

import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from snowball.engine.compiled.memory import Int32, Record
from snowball.engine.game.geometry import Grid, declared_swap, grid_of
from snowball.engine.game.interface import Game
from snowball.engine.game.position import MAX_INPUTS
from snowball.errors import SettingError, brief, unknown
from snowball.support.limits import MAX_PLACEMENTS, MAX_WEIGHTS

Place = tuple[int, ...]  # inputs, of which at most one is on
Placement = tuple[Place, ...]
Table = list[Placement]
# The lead is read as one more place, whose two inputs come after the game's.
LEAD = AHEAD, BEHIND = MAX_INPUTS, MAX_INPUTS + 1
_SIZE = r"(?:run\s+)?([0-9]{1,4})|([0-9]{1,4})x([0-9]{1,4})"


def _runs(grid: Grid, length: int) -> Iterator[Placement]:
    # Along a row, a column and each diagonal, one sum of the coordinates stays the same.
    for a, b in ((0, 1), (1, 0), (1, -1), (1, 1)):
        lines: dict[int, list[Place]] = {}
        for column, row in sorted(grid):
            lines.setdefault(a * column + b * row, []).append(grid[column, row])
        for line in lines.values():
            yield from (tuple(line[at : at + length]) for at in range(len(line) - length + 1))


def _rectangles(grid: Grid, sides: Sequence[int]) -> Iterator[Placement]:
    columns, rows = (max(each) + 1 for each in zip(*grid, strict=True))
    for width, height in (sides, sides[::-1]):
        for top, left in itertools.product(range(rows - height + 1), range(columns - width + 1)):
            window = itertools.product(range(top, top + height), range(left, left + width))
            yield tuple(grid[column, row] for row, column in window if (column, row) in grid)


def _distinct(placements: Iterable[Placement]) -> list[Table]:
    return [[each] for each in {frozenset(each): each for each in placements if each}.values()]


def _own_table(game: Game, term: str) -> Table:
    names = [placement.split() for placement in term.split("=")]
    for name in itertools.chain(*names):
        if name not in game.places and term == name:
            known = [*game.patterns, *["4", "2x2"] * bool(game.places)]
            raise unknown(f"set of {game.name} patterns", term, known)
        if name not in game.places:
            raise SettingError(
                f"the pattern {brief(term)} names {brief(name)}, and {game.name} has no such place"
            )
    if any(len(set(placement)) < len(placement) for placement in names):
        raise SettingError(f"the pattern {brief(term)} names a place twice")
    table = [tuple(game.places[name] for name in placement) for placement in names]
    if len({tuple(map(len, placement)) for placement in table}) > 1:
        raise SettingError(f"the placements of {brief(term)} share a table, so they need as many places each")
    return table


def _shifts(grid: Grid, placement: Placement) -> Iterator[Placement]:
    where = {place: at for at, place in grid.items()}
    cells = np.array([where[place] for place in placement])
    for at in grid:
        shifted = [grid.get(tuple(cell), ()) for cell in (cells - cells[0] + at).tolist()]
        if all(shifted) and list(map(len, shifted)) == list(map(len, placement)):
            yield tuple(shifted)


def _tables_of(game: Game, term: str) -> list[Table]:
    shape = term.removeprefix("*").strip()
    if term in game.patterns:
        return [[tuple(map(tuple, pattern))] for pattern in game.patterns[term]]
    if (size := re.fullmatch(_SIZE, shape)) and (shape == term or shape not in game.places):
        grid, (length, *sides) = grid_of(game), (int(each or 0) for each in size.groups())
        tables = _distinct(_runs(grid, length) if size[1] else _rectangles(grid, sides))
    else:
        tables = [_own_table(game, shape)]
    if not (tables and tables[0][0]):
        raise SettingError(f"the term {brief(term)} of these patterns covers no place of {game.name}")
    if shape == term:
        return tables
    _check_count(tables)
    grid, shared = grid_of(game), dict[Placement, Table]()
    for table in tables:
        shifts = list(dict.fromkeys(shift for each in table for shift in _shifts(grid, each)))
        shared.setdefault(min(shifts), shifts)
    return list(shared.values())


def image(placement: Placement, images: Sequence[int]) -> Placement:
    return tuple(tuple(images[each] for each in place) for place in placement)


def swapped_inputs(game: Game) -> tuple[int, ...]:
    return (*declared_swap(game), BEHIND, AHEAD)


def covering(placement: Placement) -> frozenset[frozenset[int]]:
    """The places, whatever their order and that of their inputs."""
    return frozenset(map(frozenset, placement))


def _shared(
    tables: list[Table], symmetries: Sequence[Sequence[int]], swapped: Sequence[int]
) -> Iterator[Table]:
    """Each table with all its mirror images, unless an earlier table covers its places for either side."""
    covered: set[object] = set()
    for table in tables:
        if covering(table[0]) not in covered:
            images = list(dict.fromkeys(image(each, symmetry) for symmetry in symmetries for each in table))
            covered.update(map(covering, images), (covering(image(each, swapped)) for each in images))
            yield images


def _check_count(tables: list[Table], earlier: int = 0) -> int:
    if (placements := earlier + sum(map(len, tables))) > MAX_PLACEMENTS:
        raise SettingError(f"these patterns have more than the limit of {MAX_PLACEMENTS:,} placements")
    return placements


def _reads(table: Table) -> frozenset[Placement]:
    """The same for two tables that differ only in the order of their placements, or of their digits."""
    placements = [[tuple(sorted(place)) for place in placement] for placement in table]
    first = min(placements, key=sorted)
    order = sorted(range(len(first)), key=first.__getitem__)
    return frozenset(tuple(placement[at] for at in order) for placement in placements)


def without_repeats(game: Game, terms: list[list[Table]], antisymmetric: bool) -> list[Table]:
    """In an antisymmetric network, a table also repeats one that the foe sees in its places."""
    kept: list[Table] = []
    seen: set[object] = set()
    for tables in terms:
        kept += [table for table in tables if _reads(table) not in seen]
        seen.update(map(_reads, tables))
        if antisymmetric:
            seen.update(_reads([image(each, swapped_inputs(game)) for each in table]) for table in tables)
    return kept


def read_patterns(game: Game, text: str, symmetric: bool, antisymmetric: bool) -> list[list[Table]]:
    """The tables of each term."""
    symmetries = [(*each, *LEAD) for each in (game.symmetries if symmetric else game.symmetries[:1])]
    swapped = swapped_inputs(game) if antisymmetric else symmetries[0]
    terms: list[list[Table]] = []
    placements = 0
    for term in [text] if text in game.patterns else map(str.strip, text.split("+")):
        shape = term if term in game.patterns else re.sub(r"(?<=\s)by\s+lead$", "", term).strip()
        found = _tables_of(game, shape)
        if shape != term:
            found = [[(*each, LEAD) for each in table] for table in found]
        _check_count(found)  # before the symmetries multiply them
        terms.append(list(_shared(found, symmetries, swapped)) if symmetric or antisymmetric else found)
        placements = _check_count(terms[-1], placements)
    return terms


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
    """Make one lookup of all those over the same places. The tables stop at `end`, and their sums follow."""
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
