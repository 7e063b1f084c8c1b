"""The n-tuple evaluator: its settings, its weights, and where they lie in memory."""

import functools
import math
import textwrap
from typing import Any

import numpy as np

from snowball.engine.compiled.kernel import Kernel
from snowball.engine.compiled.memory import CACHE_LINE, FLOAT_BYTES, address_of, aligned_zeros
from snowball.engine.evaluators.base import Evaluator, Gradient, Layout, MaterialTerm, padded, weight_count
from snowball.engine.evaluators.ntuple.kernels import (
    HEADER,
    LIMITS_ROW,
    READER,
    Plan,
    backward_kernel,
    fold_tables,
    value_kernel,
)
from snowball.engine.evaluators.ntuple.patterns import (
    LEAD,
    Folded,
    Lookup,
    fold,
    image,
    radices,
    read_patterns,
    swapped_inputs,
    without_repeats,
)
from snowball.engine.game.checks import check_places
from snowball.engine.game.encoding import input_bits, phases_of
from snowball.engine.game.geometry import check_symmetries
from snowball.engine.game.interface import Game
from snowball.engine.game.position import MAX_INPUTS
from snowball.errors import SettingError
from snowball.support.limits import MAX_WEIGHTS

_USUAL_PATTERNS = "2x2"
# Play reads the folded tables. Learning changes the weights as it goes, and so reads those.
_PLAYING, _LEARNING = range(2)


def _index_rows(lookups: list[Lookup], plan: Plan) -> np.ndarray:
    rows = aligned_zeros((LIMITS_ROW + 1) * plan.lanes, f"u{plan.bits // 8}").reshape(-1, plan.lanes)
    for lane, (_, placement, _) in enumerate(lookups):
        digit = 1
        for place in placement:
            rows[list(place), lane] += (digit * np.arange(1, len(place) + 1)).astype(rows.dtype)
            digit *= len(place) + 1
        rows[LIMITS_ROW, lane] = digit - 1
    return rows


class NTuple(Evaluator):
    """Material, plus a weight for each placement of each table. In a table, the first place is the least
    digit of the index, and is 0 when empty, or else 1 + its input's number.

    With `symmetric`, a pattern's mirror images share its table. With `phased`, each phase has its own tables.
    With `antisymmetric`, the foe's view of each placement is read too, and subtracted.
    With `repeats`, a pattern has a table for each term that gives it.
    """

    kind = "n-tuple"
    costly = True

    def __init__(
        self,
        game: Game,
        patterns: str | int = "",
        symmetric: bool = False,
        phased: bool = False,
        material: MaterialTerm = True,
        antisymmetric: bool = False,
        repeats: bool = False,
    ) -> None:
        super().__init__(game)
        self.patterns = str(patterns) or next(iter(game.patterns), _USUAL_PATTERNS)
        self.symmetric, self.antisymmetric = symmetric, antisymmetric
        self.phased, self.material = phased, material
        terms = read_patterns(game, self.patterns, symmetric, antisymmetric)
        given = [table for tables in terms for table in tables]
        distinct = without_repeats(game, terms, antisymmetric)
        self.tables = given if repeats else distinct
        self._repeats = {"repeats": True} if len(distinct) < len(self.tables) else {}
        self._phases = game.phases if phased else 1
        self._sizes = [math.prod(radices(table[0])) for table in self.tables]
        shapes = {
            f"pattern{number}": (*[self._phases] * phased, *reversed(radices(table[0])))
            for number, table in enumerate(self.tables)
        }
        self.shapes, self.size = shapes, weight_count(shapes)
        if self.size > MAX_WEIGHTS:
            raise SettingError(f"these patterns need {self.size:,} weights; the limit is {MAX_WEIGHTS:,}")

    def description(self) -> dict[str, Any]:
        usual = {"symmetric": False, "antisymmetric": False, "phased": False, "material": True}
        return {"kind": self.kind, "patterns": self.patterns, **self.unusual(usual), **self._repeats}

    def __str__(self) -> str:
        """A published player's patterns run to thousands of characters."""
        short = textwrap.shorten(self.patterns, 100, placeholder=" …")
        return super().__str__().replace(self.patterns, short, 1)

    def failure(self, position: object, weights: np.ndarray) -> str:
        return "met two inputs that are on together in one place of a pattern"

    @functools.cached_property
    def _lookups(self) -> list[Lookup]:
        starts = np.cumsum([0, *self._sizes[:-1]]).tolist()
        own = [
            Lookup(start, each) for start, table in zip(starts, self.tables, strict=True) for each in table
        ]
        if not self.antisymmetric:
            return own
        swapped = swapped_inputs(self.game)
        return own + [Lookup(start, image(each, swapped), -1) for start, each, _ in own]

    @functools.cached_property
    def _folded(self) -> Folded:
        return fold(self._lookups, sum(self._sizes))

    @functools.cached_property
    def _readers(self) -> list[tuple[list[Lookup], Plan]]:
        bits = 8 * np.min_scalar_type(max(self._sizes) - 1).itemsize
        lists = [self._folded.lookups, self._lookups] if self.load else [self._lookups]
        offsets = (HEADER.itemsize + number * READER.itemsize for number in (_PLAYING, _LEARNING))
        readers, reads_lead = [], any(LEAD in table[0] for table in self.tables)
        for lookups, offset in zip(lists, offsets, strict=False):
            starts, _, signs = zip(*lookups, strict=True)
            readers.append(
                (lookups, Plan(starts, signs, bits, offset, bool(self.material), reads_lead, self.phased))
            )
        return readers

    # Every player reads the same copy of these two, which so stays in the CPU's cache. A layout holds only
    # their addresses, so they are made once, and live as long as the evaluator.
    @functools.cached_property
    def _rows(self) -> list[np.ndarray]:
        return [_index_rows(*each) for each in self._readers]

    @functools.cached_property
    def _worths(self) -> np.ndarray:
        material = self.game.material
        worths = np.pad(np.rint(material / self._unit).astype(np.int64), (0, MAX_INPUTS - len(material)))
        return np.stack([-worths, worths], 1)

    @property
    def _unit(self) -> float:
        """As whole numbers of this, material's sums are exact whatever came before."""
        return 2.0 ** (np.frexp(np.abs(self.game.material).max())[1] - 40)

    @property
    def _least_lead(self) -> int:
        """A lead is at least the smallest worth of any input."""
        worths = np.abs(self._worths)
        return int(worths[worths > 0].min(initial=worths.max() or 1))

    def __getstate__(self) -> dict[str, Any]:
        """Without what is quick to make again, so that a parcel for a cluster stays small."""
        derived = ("_lookups", "_folded", "_readers", "_rows", "_worths")
        return {name: value for name, value in super().__getstate__().items() if name not in derived}

    @property
    def value(self) -> Kernel:  # type: ignore[override]
        return value_kernel(self._readers[_PLAYING][1])

    @property
    def load(self) -> Kernel | None:  # type: ignore[override]
        return fold_tables if len(self._folded.additions) else None

    @property
    def gradient(self) -> Gradient:  # type: ignore[override]
        _, plan = self._readers[-1]
        return Gradient(value_kernel(plan), backward_kernel(plan))

    @property
    def signs(self) -> np.ndarray:
        """With which each column of `entries` counts."""
        return np.array([lookup.sign for lookup in self._lookups])

    def entries(self, positions: np.ndarray) -> np.ndarray:
        """For each row of three words, the number of the weight that each placement reads."""
        lookups, plan = self._readers[-1]
        bits = np.pad(input_bits(self.game, positions), ((0, 0), (0, MAX_INPUTS - len(self.game.material))))
        balances = bits @ self._worths[:, 1]
        inputs = np.column_stack([bits, balances >= self._least_lead, balances <= -self._least_lead])
        # Whole numbers this small add up exactly as floats, in any order.
        indices = inputs.astype(np.float32) @ self._rows[-1][:LIMITS_ROW, : len(lookups)].astype(np.float32)
        sizes = np.array([math.prod(radices(lookup.placement)) for lookup in lookups])
        phases = phases_of(self.game, positions)[:, None] if self.phased else 0
        return self._phases * np.array(plan.starts) + phases * sizes + indices.astype(np.int64)

    def lay_out(self) -> Layout:
        game, folded = self.game, self._folded
        read = {place for _, placement, _ in self._lookups for place in placement} - {LEAD}
        check_places(game, self.patterns, read, game.sample())
        if self.symmetric:
            check_symmetries(game)
        readers = np.zeros(len(self._rows), READER)
        at = padded(HEADER.itemsize + 2 * READER.itemsize, CACHE_LINE)
        for reader, rows in zip(readers, self._rows, strict=True):
            reader["rows"], reader["indices"] = address_of(rows), at
            at += 2 * rows[0].nbytes
        entries = (
            at // FLOAT_BYTES + folded.end * np.arange(self._phases)[:, None] + np.arange(sum(self._sizes))
        )
        places = [table.ravel() for table in np.split(entries, np.cumsum(self._sizes)[:-1], axis=1)]
        layout = Layout.blank(at // FLOAT_BYTES + self._phases * folded.end, np.concatenate(places))
        layout.template.view(np.uint8)[HEADER.itemsize :][: readers.nbytes] = readers.view(np.uint8)
        layout.set_header(
            HEADER,
            {
                "inputs": game.inputs.address,
                "phase": game.phase.address if self.phased else 0,
                "phases": self._phases,
                "tables": at,
                "phase_bytes": FLOAT_BYTES * folded.end,
                "additions": address_of(folded.additions),
                "addition_count": len(folded.additions),
                "worths": address_of(self._worths),
                "least_lead": self._least_lead,
                "material_unit": self.material * self._unit,
            },
        )
        return layout
