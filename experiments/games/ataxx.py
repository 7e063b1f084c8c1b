"""Ataxx on 7 by 7. A piece copies itself one step or jumps two, and takes over the foe's pieces beside it.

A side with no move passes. When the board is full or a side has no piece, more pieces win.
"""

from experiments.games.squares import SquareBoard, square_name
from snowball import kit

ALL = 0x7F7F7F7F7F7F7F
PASS = 63  # a bit that is off the board


@kit.inline
def grown(pieces: int) -> int:
    """The pieces, and every square beside one."""
    wide = (pieces | pieces << 1 | pieces >> 1) & ALL
    return (wide | wide << 8 | wide >> 8) & ALL


@kit.inline
def after(own: int, foe: int, target: int) -> kit.Position:
    taken = grown(1 << target) & foe
    return kit.Position(foe ^ taken, own | taken | 1 << target, 0)


def generate(position: kit.Position, moves: int) -> int:
    own, foe, _ = position
    count, empty = 0, ALL & ~(own | foe)
    if not (own and foe and empty):
        return count
    targets = grown(own) & empty
    while targets:
        target = kit.lowest_bit(targets)
        targets &= targets - 1
        count = kit.add_move(moves, count, after(own, foe, target), target, True)
    sources = own
    while sources:
        source = kit.lowest_bit(sources)
        sources &= sources - 1
        near = grown(1 << source)
        targets = grown(near) & ~near & empty
        while targets:
            target = kit.lowest_bit(targets)
            targets &= targets - 1
            jumped = after(own ^ 1 << source, foe, target)
            count = kit.add_move(moves, count, jumped, 64 * (source + 1) + target, False)
    return count or kit.add_move(moves, count, kit.Position(foe, own, 0), PASS, False)


def status(position: kit.Position) -> int:
    own, foe, _ = position
    if own and foe and own | foe != ALL:
        return kit.QUIET
    return kit.WON if kit.popcount(own) > kit.popcount(foe) else kit.LOST


def inputs(position: kit.Position) -> tuple[int, int]:
    return position.own, position.foe


class Board(SquareBoard):
    side = 7
    start = "/".join(["o.....x", *["." * side] * 5, "x.....o"]) + " x"

    def notation(self, code: int) -> str:
        source, target = divmod(code, 64)
        return "pass" if code == PASS else (square_name(source - 1) if source else "") + square_name(target)


GAME = kit.Game(
    "ataxx",
    board=Board,
    generate=generate,
    status=status,
    inputs=inputs,
    material=[1.0] * 64 + [-1.0] * 64,
    sides=("X", "O"),
    cache=True,
    **kit.grid(7, 7, symmetries="all", bit=lambda column, row: 8 * row + column),
)
