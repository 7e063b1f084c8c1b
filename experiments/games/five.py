"""Five in a row on 8 by 8: place a stone anywhere, and five or more in a line win."""

from experiments.games.squares import SquareBoard, square_name
from snowball import kit

FIRST_FOUR_COLUMNS = 0x0F0F0F0F0F0F0F0F


@kit.inline
def starts_of_five(stones: int, step: int) -> int:
    pairs = stones & kit.shift_right(stones, step)
    return pairs & kit.shift_right(pairs, 2 * step) & kit.shift_right(stones, 4 * step)


@kit.inline
def has_five(stones: int) -> bool:
    rightwards = (starts_of_five(stones, 1) | starts_of_five(stones, 9)) & FIRST_FOUR_COLUMNS
    leftwards = starts_of_five(stones, 7) & ~FIRST_FOUR_COLUMNS
    return (rightwards | leftwards | starts_of_five(stones, 8)) != 0


def generate(position: kit.Position, moves: int) -> int:
    own, foe, _ = position
    count, empty = 0, 0 if has_five(foe) else ~(own | foe)
    while empty:
        stone = empty & -empty
        empty ^= stone
        count = kit.add_move(moves, count, kit.Position(foe, own | stone, 0), kit.lowest_bit(stone), True)
    return count


def status(position: kit.Position) -> int:
    if has_five(position.foe):
        return kit.LOST
    return kit.DRAWN if position.own | position.foe == -1 else kit.QUIET


def inputs(position: kit.Position) -> tuple[int, int]:
    return position.own, position.foe


class Board(SquareBoard):
    side = 8
    start = "/".join(["." * side] * side) + " x"

    def notation(self, code: int) -> str:
        return square_name(code)

    def diagram(self) -> kit.Diagram:
        return super().diagram().with_winning_lines(5)


GAME = kit.Game(
    "five",
    board=Board,
    generate=generate,
    status=status,
    inputs=inputs,
    material=[0.0] * 128,
    sides=("X", "O"),
    opening_plies=2,
    cache=True,
    **kit.grid(8, 8, symmetries="all"),
)
