"""Connect Four. Column c, row r is bit 7c + r; the spare bit on each column keeps lines from wrapping."""

import re

from snowball import kit
from snowball.errors import PositionError

COLUMNS, ROWS = 7, 6
STRIDE = ROWS + 1
COLUMN = (1 << ROWS) - 1


@kit.inline
def has_four(discs: int) -> bool:
    for step in (1, STRIDE - 1, STRIDE, STRIDE + 1):
        pairs = discs & (discs >> step)
        if pairs & (pairs >> (2 * step)):
            return True
    return False


def generate(position: kit.Position, moves: int) -> int:
    own, foe, _ = position
    count = 0
    if has_four(foe):
        return count
    for column in range(COLUMNS):
        disc = ((own | foe) + (1 << (STRIDE * column))) & (COLUMN << (STRIDE * column))
        if disc:
            # The other side moves next, so the two words change places.
            count = kit.add_move(moves, count, kit.Position(foe, own | disc, 0), column, True)
    return count


def status(position: kit.Position) -> int:
    if has_four(position.foe):
        return kit.LOST
    return kit.DRAWN if kit.popcount(position.own | position.foe) == COLUMNS * ROWS else kit.QUIET


def inputs(position: kit.Position) -> tuple[int, int]:
    return position.own, position.foe


class Board(kit.Board):
    """The text is each column from the bottom up, such as `//o/xx///`. X moves first."""

    start = "/" * (COLUMNS - 1)

    @staticmethod
    def parse(fen: str) -> tuple[kit.Position, int]:
        turn = fen.count("x") - fen.count("o")
        if not re.fullmatch("/".join([f"[xo]{{0,{ROWS}}}"] * COLUMNS), fen) or turn not in (0, 1):
            raise PositionError(f"{fen!r} is not a Connect Four position")
        discs = {"x": 0, "o": 0}
        for column, stack in enumerate(fen.split("/")):
            for row, mark in enumerate(stack):
                discs[mark] |= 1 << (STRIDE * column + row)
        return kit.Position(discs["xo"[turn]], discs["ox"[turn]], 0), turn

    def fen(self) -> str:
        own, foe, _ = self.position
        mine, theirs = "xo"[self.turn], "ox"[self.turn]
        marks = [mine * ((own >> bit) & 1) + theirs * ((foe >> bit) & 1) for bit in range(STRIDE * COLUMNS)]
        return "/".join("".join(marks[at : at + ROWS]) for at in range(0, len(marks), STRIDE))

    def notation(self, code: int) -> str:
        return "abcdefg"[code]

    def diagram(self) -> kit.Diagram:
        places, pieces = {}, {}
        for column, stack in enumerate(self.fen().split("/")):
            for row in range(ROWS):
                name = f"{'abcdefg'[column]}{row + 1}"
                places[name] = column, ROWS - 1 - row
                if row < len(stack):
                    pieces[name] = "dark" if stack[row] == "x" else "light"
        return kit.Diagram(places, pieces).with_winning_lines(4)


GAME = kit.Game(
    "connect4",
    board=Board,
    generate=generate,
    status=status,
    inputs=inputs,
    material=[0.0] * 128,
    cache=True,
    sides=("X", "O"),
    **kit.grid(COLUMNS, ROWS, symmetries="mirror", bit=lambda column, row: STRIDE * column + row),
)
