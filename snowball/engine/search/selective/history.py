"""The order of a node's moves: by how often each has been best, in any position and after the last move."""

from snowball.engine.compiled.kernel import inline
from snowball.engine.compiled.memory import WORD_BYTES, Words, ints, words
from snowball.engine.game.position import child_at
from snowball.engine.search.nodes import moves_at
from snowball.engine.search.records import HISTORY_BITS, MOVES_A_PLY, Searcher, frame_at
from snowball.engine.search.selective.units import PLY
from snowball.engine.search.settings import settings_at

FULL = 1 << 14  # the most that a history can be, for or against
_MOST_BONUS = 0.25
INDEX = 255


@inline
def _contexts(ply: int, last_move: int) -> tuple[int, int]:
    """What a history is kept for: the side to move, and the side with the move that it answers."""
    side = (ply & 1) << 61
    return side, side + (last_move + 2) * 0x2545F4914F6CDD1D


@inline
def _place(context: int, move: int) -> int:
    return (context + move) * -0x61C8864680B583EB >> (64 - HISTORY_BITS) & (1 << HISTORY_BITS) - 1


@inline
def ranks_at(searcher: Searcher, ply: int) -> Words:
    """A word for each move: its rank, and its index in the low byte, so that one `max` finds both."""
    return words(searcher.ranks + ply * MOVES_A_PLY * WORD_BYTES)


@inline
def history_of(searcher: Searcher, move: int, ply: int, last_move: int) -> int:
    (side, reply), history = _contexts(ply, last_move), ints(searcher.histories)
    weight = settings_at(searcher.settings, 0).reply_weight
    return history[_place(side, move)] + int(weight * history[_place(reply, move)])


@inline
def rank_moves(searcher: Searcher, ply: int, first: int, count: int, last_move: int) -> None:
    ranks, killer = ranks_at(searcher, ply), frame_at(searcher.frames, ply).killer
    for_killer = int(settings_at(searcher.settings, 0).killer * FULL)
    for place in range(first, count):
        index = ranks[place] & INDEX
        move = child_at(moves_at(searcher, ply), index).move
        ranks[place] = (
            history_of(searcher, move, ply, last_move) + for_killer * (move == killer)
        ) << 8 | index


@inline
def pick_move(ranks: Words, place: int, count: int) -> None:
    """Bring the highest of the ranks from `place` on to that place."""
    top = ranks[place]
    for other in range(place + 1, count):
        top, ranks[other] = max(top, ranks[other]), min(top, ranks[other])
    ranks[place] = top


@inline
def credit_moves(searcher: Searcher, ply: int, best_place: int, last_move: int, depth: int) -> None:
    """Raise the best move's histories, and lower those of the moves that were tried before it."""
    settings, history = settings_at(searcher.settings, 0), ints(searcher.histories)
    bonus = min(settings.history_bonus * depth * depth / PLY**2, _MOST_BONUS)
    for place in range(best_place + 1):
        move = child_at(moves_at(searcher, ply), ranks_at(searcher, ply)[place] & INDEX).move
        change = int(FULL * (bonus if place == best_place else -min(bonus * settings.history_malus, 1.0)))
        for context in _contexts(ply, last_move):
            # The nearer a history is to its limit, the less it moves towards it.
            at = _place(context, move)
            history[at] += change - history[at] * abs(change) // FULL
    frame_at(searcher.frames, ply).killer = move
