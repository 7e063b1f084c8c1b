"""Kalah with six pits a side and four seeds in each. It has no grid, no pieces, and extra turns.

A side's word holds its pits and then its store, 6 bits each. After an extra turn, the other side must pass.
"""

import re

from snowball import kit
from snowball.errors import PositionError

PITS, BITS, MASK, SEEDS = 6, 6, 63, 48
STORE = PASS = PITS
IN_PITS = (1 << BITS * PITS) - 1
# A pit has an input for each count from 0 to 7, and one for more. Then come five bits of the store.
COUNTS = 9


@kit.inline
def seeds(side: int, pit: int) -> int:
    return side >> BITS * pit & MASK


@kit.inline
def all_seeds(side: int) -> int:
    total = 0
    for pit in range(PITS + 1):
        total += seeds(side, pit)
    return total


@kit.inline
def is_over(own: int, foe: int) -> bool:
    is_decided = 2 * max(seeds(own, STORE), seeds(foe, STORE)) > SEEDS
    return is_decided or not (own & IN_PITS and foe & IN_PITS)


@kit.inline
def sown(own: int, foe: int, pit: int) -> kit.Position:
    hand = seeds(own, pit)
    own -= hand << BITS * pit
    for _ in range(hand):
        pit = (pit + 1) % (2 * PITS + 1)  # the foe's store is passed over
        if pit <= STORE:
            own += 1 << BITS * pit
        else:
            foe += 1 << BITS * (pit - STORE - 1)
    if pit < STORE and seeds(own, pit) == 1 and seeds(foe, PITS - 1 - pit):
        taken = seeds(foe, PITS - 1 - pit)
        foe -= taken << BITS * (PITS - 1 - pit)
        own += ((taken + 1) << BITS * STORE) - (1 << BITS * pit)
    return kit.Position(foe, own, int(pit == STORE))


def generate(position: kit.Position, moves: int) -> int:
    own, foe, must_pass = position
    count = 0
    if is_over(own, foe):
        return count
    if must_pass:
        return kit.add_move(moves, count, kit.Position(foe, own, 0), PASS, True)
    for pit in range(PITS):
        if seeds(own, pit):
            count = kit.add_move(moves, count, sown(own, foe, pit), pit, True)
    return count


def status(position: kit.Position) -> int:
    own, foe, must_pass = position
    if not is_over(own, foe):
        return kit.FORCING if must_pass else kit.QUIET
    lead = all_seeds(own) - all_seeds(foe)
    return kit.WON if lead > 0 else kit.LOST if lead < 0 else kit.DRAWN


@kit.inline
def inputs_of(side: int) -> int:
    bits = (seeds(side, STORE) & 31) << COUNTS * PITS
    for pit in range(PITS):
        bits |= 1 << COUNTS * pit + min(seeds(side, pit), COUNTS - 1)
    return bits


def inputs(position: kit.Position) -> tuple[int, int]:
    return inputs_of(position.own), inputs_of(position.foe)


class Board(kit.Board):
    """The text is South's pits and store, North's, the mover, and `p` if the mover must pass."""

    start = "4,4,4,4,4,4,0/4,4,4,4,4,4,0 s"

    @staticmethod
    def parse(fen: str) -> tuple[kit.Position, int]:
        found = re.fullmatch(r"((?:\d\d?,){6}\d\d?)/((?:\d\d?,){6}\d\d?) ([sn])(p?)", fen)
        rows = [[int(each) for each in found[side].split(",")] for side in (1, 2)] if found else []
        if not found or sum(map(sum, rows)) != SEEDS:
            raise PositionError(f"{fen!r} is not a Kalah position with {SEEDS} seeds")
        words, turn = (
            [sum(n << BITS * pit for pit, n in enumerate(row)) for row in rows],
            "sn".index(found[3]),
        )
        return kit.Position(words[turn], words[1 - turn], len(found[4])), turn

    def fen(self) -> str:
        own, foe, must_pass = self.position
        sides = (foe, own) if self.turn else (own, foe)
        rows = (",".join(str(side >> BITS * pit & MASK) for pit in range(PITS + 1)) for side in sides)
        return f"{'/'.join(rows)} {'sn'[self.turn]}{'p' * must_pass}"

    def notation(self, code: int) -> str:
        return "pass" if code == PASS else "abcdef"[code]


_WORTH = [0] * (COUNTS * PITS) + [1, 2, 4, 8, 16] + [0] * 5
GAME = kit.Game(
    "kalah",
    board=Board,
    generate=generate,
    status=status,
    inputs=inputs,
    material=[*_WORTH, *(-each for each in _WORTH)],
    sides=("South", "North"),
    swapped=[*range(64, 128), *range(64)],
    cache=True,
)
