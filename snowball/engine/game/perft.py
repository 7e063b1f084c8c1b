"""Counting the move paths of a given length: the standard check of a move generator."""

import numpy as np
from numba import int64

from snowball.engine.compiled.kernel import kernel
from snowball.engine.compiled.memory import Address, address_of, read_shared, words
from snowball.engine.compiled.threads import run_on_threads
from snowball.engine.game.interface import Board
from snowball.engine.game.position import CHILD, LOST, MAX_MOVES, call_status, list_children, position_at
from snowball.errors import whole_number
from snowball.support.limits import MAX_PERFT_DEPTH


@kernel(int64(int64, int64, int64, int64, int64, int64))
def _count_leaves(
    generate: Address, status: Address, stack: Address, bases: Address, depth: int, stop: Address
) -> int:
    """`stack` starts with the root. `bases[ply]` is the stack's height below that ply's positions."""
    base = words(bases)
    leaves, ply, height = 0, 0, 1
    while height and not read_shared(stop):
        while height == base[ply]:
            ply -= 1
        height -= 1
        position = position_at(stack, height)
        if call_status(status, (position,)) >= LOST:
            continue
        count = list_children(generate, position, stack, height)
        if ply + 1 == depth:
            leaves += count
        else:
            ply += 1
            base[ply] = height
            height += count
    return leaves


def perft(board: Board, depth: int) -> int:
    """How many sequences of `depth` moves start from the board. The draw rules do not apply."""
    if (depth := whole_number("perft depth", depth, 0, MAX_PERFT_DEPTH)) == 0:
        return 1
    stack, bases, stop = np.zeros(depth * MAX_MOVES, CHILD), np.zeros(depth, np.int64), np.zeros(1, np.int64)
    stack[0] = (*board.position, 0)
    count, leaves = _count_leaves.compile(), []
    arguments = (*board.game.rule_addresses, address_of(stack), address_of(bases), depth, address_of(stop))
    run_on_threads([lambda: leaves.append(count(*arguments))], stop)
    return leaves[0]
