"""An evaluator's values for many positions, in one kernel call."""

from collections.abc import Sequence

import numpy as np
from numba import int64, void

from snowball.engine.compiled.kernel import kernel
from snowball.engine.compiled.memory import Address, address_of, floats
from snowball.engine.game.encoding import as_children
from snowball.engine.game.position import Position, call_value, position_at
from snowball.engine.search.records import searcher_at
from snowball.engine.search.session import Session


@kernel(void(int64, int64, int64, int64))
def _write_values(address: Address, positions: Address, count: int, out: Address) -> None:
    searcher = searcher_at(address, 0)
    for index in range(count):
        floats(out)[index] = call_value(searcher.value, (position_at(positions, index), searcher.memory))


def values_of(session: Session, positions: Sequence[Position]) -> np.ndarray:
    children, values = as_children(positions), np.zeros(len(positions), np.float32)
    _write_values(session._workspace.address, address_of(children), len(children), address_of(values))
    return values
