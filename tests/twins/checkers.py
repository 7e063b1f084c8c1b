"""English draughts, square by square. It shares no code with the bitboards.

Pieces are a dict from square number to `b`, `w`, or a capital for a king. A side is `b` or `w`.
"""

import random
from collections.abc import Iterator

Pieces = dict[int, str]

CELLS = dict(enumerate(((r, c) for r in range(8) for c in range(8) if (r + c) % 2), start=1))
SQUARES = {cell: square for square, cell in CELLS.items()}
CROWNING = {"b": range(29, 33), "w": range(1, 5)}
OTHER = {"b": "w", "w": "b"}


def read_fen(fen: str) -> tuple[Pieces, str]:
    """Reads only FENs that list every square."""
    side, *fields = fen.split(":")
    pieces = {}
    for field in fields:
        for item in filter(None, field[1:].split(",")):
            pieces[int(item.lstrip("K"))] = field[0] if item[0] == "K" else field[0].lower()
    return pieces, side.lower()


def write_fen(pieces: Pieces, side: str) -> str:
    def listed(colour: str) -> str:
        own = [square for square in sorted(pieces) if pieces[square].lower() == colour]
        return ",".join(f"K{square}" if pieces[square].isupper() else str(square) for square in own)

    return f"{side.upper()}:W{listed('w')}:B{listed('b')}"


def _diagonals(piece: str, square: int) -> Iterator[tuple[int | None, int | None]]:
    """The next square and the one after it, in each direction that the piece may take."""
    row, column = CELLS[square]
    for down in {"b": [1], "w": [-1]}.get(piece, [1, -1]):
        for right in (1, -1):
            near, far = (row + down, column + right), (row + 2 * down, column + 2 * right)
            yield SQUARES.get(near), SQUARES.get(far)


def _landed(others: Pieces, piece: str, square: int) -> Pieces:
    return others | {square: piece.upper() if square in CROWNING[piece.lower()] else piece}


def _without(pieces: Pieces, square: int) -> Pieces:
    return {other: piece for other, piece in pieces.items() if other != square}


def _jumps(others: Pieces, piece: str, path: list[int]) -> Iterator[tuple[str, Pieces]]:
    hops = [
        (over, to)
        for over, to in _diagonals(piece, path[-1])
        if to and to not in others and others.get(over, "").lower() == OTHER[piece.lower()]
    ]
    for over, to in hops:
        yield from _jumps(_without(others, over), piece, [*path, to])
    if not hops and len(path) > 1:
        yield "x".join(map(str, path)), _landed(others, piece, path[-1])


def moves(pieces: Pieces, side: str) -> dict[str, Pieces]:
    """Each legal move's notation, and the pieces after it."""
    jumps, steps = {}, {}
    for square, piece in pieces.items():
        if piece.lower() == side:
            others = _without(pieces, square)
            jumps.update(_jumps(others, piece, [square]))
            for to, _ in _diagonals(piece, square):
                if to and to not in pieces:
                    steps[f"{square}-{to}"] = _landed(others, piece, to)
    return jumps or steps


def perft(pieces: Pieces, side: str, depth: int) -> int:
    if depth == 0:
        return 1
    return sum(perft(after, OTHER[side], depth - 1) for after in moves(pieces, side).values())


def random_fen(rng: random.Random, most: int = 12, kings: float = 0.5) -> str:
    """Up to `most` pieces a side, anywhere; each is a king with chance `kings`."""
    colours = "b" * rng.randint(1, most) + "w" * rng.randint(1, most)
    pieces: Pieces = {}
    for square, colour in zip(rng.sample(range(1, 33), len(colours)), colours, strict=True):
        pieces = _landed(pieces, colour.upper() if rng.random() < kings else colour, square)
    return write_fen(pieces, rng.choice("bw"))
