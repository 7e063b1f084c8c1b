"""The order of a node's moves: by how often each has been best, in any position and after the last move."""

from snowball.engine.compiled.kernel import inline
from snowball.engine.compiled.memory import WORD_BYTES, Address, Words, ints, words
from snowball.engine.game.position import FORCING, QUIET, call_status, child_at, position_at
from snowball.engine.search.nodes import leaf_score
from snowball.engine.search.records import HISTORY_BITS, MOVES_A_PLY, Searcher, frame_at
from snowball.engine.search.selective.units import PLY, swings_between
from snowball.engine.search.settings import settings_at

FULL = 1 << 14  # the most that a history can be, for or against
_MIX = -0x61C8864680B583EB


@inline
def _place(context: int, move: int) -> int:
    return (context + move) * _MIX >> (64 - HISTORY_BITS) & (1 << HISTORY_BITS) - 1


@inline
def _contexts(ply: int, last_move: int) -> tuple[int, int]:
    """What a history is kept for: the side to move, and the side with the move that it answers."""
    side = (ply & 1) << 61
    return side, side + (last_move + 1) * 0x2545F4914F6CDD1D


@inline
def ranks_at(searcher: Searcher, ply: int) -> Words:
    """A word for each move: its rank, and its index in the low byte, so that one `max` finds both."""
    return words(searcher.ranks + ply * MOVES_A_PLY * WORD_BYTES)


@inline
def history_of(searcher: Searcher, move: int, ply: int, last_move: int) -> int:
    side, reply = _contexts(ply, last_move)
    history = ints(searcher.histories)
    weight = settings_at(searcher.settings, 0).reply_weight
    return history[_place(side, move)] + int(weight * history[_place(reply, move)])


@inline
def rank_moves(
    searcher: Searcher, moves: Address, first: int, count: int, ply: int, last_move: int, depth: int
) -> None:
    settings, ranks, killer = (
        settings_at(searcher.settings, 0),
        ranks_at(searcher, ply),
        frame_at(searcher.frames, ply).killer,
    )
    by_value = settings.value_rank and depth >= settings.value_depth * PLY
    for place in range(first, count):
        index = ranks[place] & 255
        move = child_at(moves, index).move
        rank = history_of(searcher, move, ply, last_move) + (move == killer) * int(settings.killer * FULL)
        if settings.offer_rank or by_value:
            state = call_status(searcher.status, (position_at(moves, index),))
            rank += (state == FORCING) * int(settings.offer_rank * FULL)
            if by_value and state == QUIET:
                searcher.nodes += 1
                static = frame_at(searcher.frames, ply).static
                gain = swings_between(searcher, -leaf_score(searcher, position_at(moves, index)), static)
                rank += int(settings.value_rank * FULL * min(max(gain, -4.0), 4.0))
        ranks[place] = rank << 8 | index


@inline
def pick_move(ranks: Words, place: int, count: int) -> None:
    """Bring the highest of the ranks from `place` on to that place."""
    top = ranks[place]
    for other in range(place + 1, count):
        top, ranks[other] = max(top, ranks[other]), min(top, ranks[other])
    ranks[place] = top


@inline
def credit_moves(
    searcher: Searcher, moves: Address, best_place: int, ply: int, last_move: int, depth: int
) -> None:
    """Raise the best move's histories, and lower those of the moves that were tried before it."""
    settings, ranks, history = (
        settings_at(searcher.settings, 0),
        ranks_at(searcher, ply),
        ints(searcher.histories),
    )
    bonus = min(settings.history_bonus * depth * depth / PLY**2, 0.25)
    for place in range(best_place + 1):
        move = child_at(moves, ranks[place] & 255).move
        change = int(FULL * (bonus if place == best_place else -min(bonus * settings.history_malus, 1.0)))
        for context in _contexts(ply, last_move):
            at = _place(context, move)
            # The nearer a history is to its limit, the less it moves towards it.
            history[at] += change - history[at] * abs(change) // FULL
    frame_at(searcher.frames, ply).killer = move
