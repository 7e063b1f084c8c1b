"""Noughts and crosses, and variants of it with mistakes."""

from snowball import kit


@kit.inline
def has_line(marks):
    for line in (7, 56, 448, 73, 146, 292, 273, 84):  # noqa: SIM110
        if marks & line == line:
            return True
    return False


@kit.inline
def generate(position, moves):
    own, foe, extra = position
    count = 0
    for square in range(9):
        if not (own | foe) >> square & 1:
            count = kit.add_move(moves, count, kit.Position(foe, own | 1 << square, extra), square, True)
    return count


@kit.inline
def status(position):
    if has_line(position.foe):
        return kit.LOST
    return kit.DRAWN if position.own | position.foe == 511 else kit.QUIET


def inputs(position):
    return position.own | position.foe << 9, 0


def make(name="noughts", **changes):
    class Board(kit.Board):
        start = "0 0 0 0"

        @staticmethod
        def parse(fen):
            *words, turn = map(int, fen.split())
            return kit.Position(*words), turn

        def fen(self):
            return " ".join(map(str, (*self.position, self.turn)))

        def notation(self, code):
            return str(code)

    parts = {"generate": generate, "status": status, "inputs": inputs, "material": [0] * 18, "cache": True}
    return kit.Game(name, **{"board": Board} | parts | changes)
