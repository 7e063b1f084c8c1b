"""The Othello board as people see it."""

from snowball import kit
from snowball.kit import Diagram, Position
from snowball.othello.geometry import SQUARES
from snowball.othello.rules import PASS, signed

_PLACES = {name: (square % 8, square // 8) for square, name in enumerate(SQUARES)}


class Board(kit.Board):
    start = "-" * 27 + "OX" + "-" * 6 + "XO" + "-" * 27 + " X"

    @staticmethod
    def parse(fen: str) -> tuple[Position, int]:
        discs, mover = fen.split()
        turn = "XO".index(mover)
        own, foe = (
            signed(sum(1 << at for at, disc in enumerate(discs) if disc == "XO"[side]))
            for side in (turn, 1 - turn)
        )
        return Position(own, foe, turn), turn

    def fen(self) -> str:
        own, foe = "XO"[self.turn], "OX"[self.turn]
        return (
            "".join(
                own if self.position.own >> at & 1 else foe if self.position.foe >> at & 1 else "-"
                for at in range(64)
            )
            + f" {own}"
        )

    def notation(self, code: int) -> str:
        return "pass" if code == PASS else SQUARES[code]

    def diagram(self) -> Diagram:
        return Diagram(_PLACES)
