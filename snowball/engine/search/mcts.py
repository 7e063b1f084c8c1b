"""Monte-Carlo tree search: UCT with random playouts, which backs up the results that it proves.

It needs nothing but the rules, so it is a yardstick for any game. Each playout adds one node to the tree.
It knows the limit on quiet moves, and not the draw by repetition.
"""

import math

import numpy as np

from snowball.engine.compiled.bits import scramble
from snowball.engine.compiled.kernel import inline, kernel
from snowball.engine.compiled.memory import Address, Int16, Int32, read_shared
from snowball.engine.game.position import (
    LOST,
    HasPosition,
    Position,
    call_status,
    child_at,
    position_at,
    result_of,
)
from snowball.engine.search.nodes import (
    CHOOSE,
    Search,
    clear_line,
    extend_line,
    list_moves,
    moves_at,
    open_root,
)
from snowball.engine.search.records import STOPPED, Searcher, searcher_at
from snowball.engine.search.scores import to_score
from snowball.support.limits import MAX_GAME_PLIES, MAX_PLAYOUTS

EXPLORATION = math.sqrt(2)  # for results from -1 to 1
_UNPROVEN, _NONE, _ROOT = 2, -1, 0
# A prime above the most moves, so that stepping by it comes to each of a position's moves once.
_STRIDE = 257


class Node(HasPosition):
    """Its results are those of the side that made the move to it."""

    total: Int32
    visits: Int32
    parent: Int32
    last_child: Int32
    elder: Int32  # the parent's child before this one
    quiet: Int32  # plies since the last progress
    proven: Int16
    index: Int16  # among the parent's moves
    moves: Int16
    tried: Int16


NODE, _node_at = Node.dtype(), Node.view()


@inline
def _below(random: int, count: int) -> int:
    return (random >> 32 & 0xFFFFFFFF) * count >> 32


@inline
def _add_node(searcher: Searcher, number: int, parent: int, position: Position, quiet: int) -> Node:
    node = _node_at(searcher.tree, number)
    node.own, node.foe, node.extra = position
    node.total = node.visits = node.tried = node.moves = 0
    node.parent, node.last_child, node.quiet, node.proven = parent, _NONE, quiet, _UNPROVEN
    return node


@inline
def _select(tree: Address) -> int:
    """Go down by the best upper bounds, to a node that is proven or has a move not yet tried."""
    number, node = _ROOT, _node_at(tree, _ROOT)
    while node.proven == _UNPROVEN and node.tried == node.moves:
        reach, highest, other = EXPLORATION * math.sqrt(math.log(node.visits)), -math.inf, node.last_child
        while other != _NONE:
            child = _node_at(tree, other)
            bound = child.total / child.visits + reach / math.sqrt(child.visits)
            bound = bound if child.proven == _UNPROVEN else child.proven
            if bound > highest:
                number, highest = other, bound
            other = child.elder
        node = _node_at(tree, number)
    return number


@inline
def _expand(searcher: Searcher, parent: int, number: int, seed: int) -> None:
    """Give the parent a child, for its next move in an order that the seed decides."""
    node, moves = _node_at(searcher.tree, parent), searcher.moves
    if parent != _ROOT:
        moves = moves_at(searcher, 1)
        list_moves(searcher, Position(node.own, node.foe, node.extra), moves)
    index = (_below(scramble(seed ^ parent), node.moves) + _STRIDE * node.tried) % node.moves
    position, quiet = position_at(moves, index), 0 if child_at(moves, index).move & 1 else node.quiet + 1
    child = _add_node(searcher, number, parent, position, quiet)
    child.index, child.elder = index, node.last_child
    node.last_child, node.tried = number, node.tried + 1


@inline
def _play_out(searcher: Searcher, node: Node, random: int) -> int:
    """The result of random play from a new node. If the game ends right there, that is proven."""
    position, quiet, moves = Position(node.own, node.foe, node.extra), node.quiet, moves_at(searcher, 1)
    for ply in range(MAX_GAME_PLIES):
        status = call_status(searcher.status, (position,))
        count = 0 if status >= LOST else list_moves(searcher, position, moves)
        if count == 0 or quiet >= searcher.quiet_limit:
            for_the_mover = result_of(status) if status >= LOST else 0 if count else -1
            if ply == 0:
                node.proven = -for_the_mover
            return for_the_mover if ply & 1 else -for_the_mover
        if ply == 0:
            node.moves = count
        searcher.evaluations += 1  # as each ply of a playout costs about as much
        random = scramble(random)
        index = _below(random, count)
        position, quiet = position_at(moves, index), 0 if child_at(moves, index).move & 1 else quiet + 1
    return 0


@inline
def _prove(tree: Address, node: Node) -> None:
    """A node is proven once a move from it wins, or once all its moves are."""
    best, is_complete, other = -1, node.tried == node.moves, node.last_child
    while other != _NONE:
        child = _node_at(tree, other)
        if child.proven == _UNPROVEN:
            is_complete = False
        else:
            best = max(best, child.proven)
        other = child.elder
    if best == 1 or is_complete:
        node.proven = -best


@inline
def _back_up(tree: Address, number: int, result: int) -> None:
    is_proven = False
    while number != _NONE:
        node = _node_at(tree, number)
        if is_proven:
            _prove(tree, node)
        node.total += result
        node.visits += 1
        number, result, is_proven = node.parent, -result, node.proven != _UNPROVEN


@inline
def _merit(node: Node) -> tuple[int, int, int]:
    """A proven win comes first and a proven loss last. Between them, the most visited move is the best."""
    return 0 if node.proven == _UNPROVEN else node.proven, node.visits, node.total


@kernel(CHOOSE)
def choose_by_playouts(address: Address, position: Position, seed: int, wants_score: int) -> int:
    searcher = searcher_at(address, 0)
    tree, count = searcher.tree, open_root(searcher, position)
    if count == 0 or (count == 1 and not wants_score):
        return count - 1
    root, size = _add_node(searcher, _ROOT, _NONE, position, searcher.quiet), 1
    root.moves = count
    while root.visits < searcher.node_budget and root.proven == _UNPROVEN:
        number = _select(tree)
        result = _node_at(tree, number).proven
        if result == _UNPROVEN:
            _expand(searcher, number, size, seed)
            number, size = size, size + 1
            result = _play_out(searcher, _node_at(tree, number), scramble(seed + root.visits))
        _back_up(tree, number, result)
        if read_shared(searcher.stop):
            searcher.fault = STOPPED
        if searcher.fault:
            return -1

    best = _node_at(tree, root.last_child)
    other = best.elder
    while other != _NONE:
        child = _node_at(tree, other)
        best, other = child if _merit(child) > _merit(best) else best, child.elder
    searcher.nodes += root.visits
    expected = best.total / best.visits if best.proven == _UNPROVEN else best.proven
    searcher.score, searcher.finished_depth = to_score(np.float32(expected)), 1
    clear_line(searcher, 1)
    extend_line(searcher, 0, child_at(searcher.moves, best.index).move)
    return best.index


MONTE_CARLO_SEARCH = Search(
    "mcts",
    takes=lambda budget: not (budget.depth or budget.seconds) and 0 < (budget.nodes or 0) <= MAX_PLAYOUTS,
    choose=choose_by_playouts,
    tree_bytes=lambda budget: NODE.itemsize * (1 + (budget.nodes or 0)),
)
