"""Othello on strings, straight from the rules. A board is 64 marks, and a mover is X or O."""

import itertools

OTHER = {"X": "O", "O": "X"}
SWH = [
    [1.00, -0.25, 0.10, 0.05, 0.05, 0.10, -0.25, 1.00],
    [-0.25, -0.25, 0.01, 0.01, 0.01, 0.01, -0.25, -0.25],
    [0.10, 0.01, 0.05, 0.02, 0.02, 0.05, 0.01, 0.10],
    [0.05, 0.01, 0.02, 0.01, 0.01, 0.02, 0.01, 0.05],
]


def rays(square):
    row, column = divmod(square, 8)
    for down, right in itertools.product((-1, 0, 1), repeat=2):
        steps = [(row + down * far, column + right * far) for far in range(1, 8) if down or right]
        yield [8 * r + c for r, c in steps if 0 <= r < 8 and 0 <= c < 8]


RAYS = [[ray for ray in rays(square) if ray] for square in range(64)]


def placings(board, mover):
    """The board after each move that places a disc, by the move's name."""
    found = {}
    for square in (square for square in range(64) if board[square] == "-"):
        flipped = []
        for ray in RAYS[square]:
            run = list(itertools.takewhile(lambda at: board[at] == OTHER[mover], ray))
            if len(run) < len(ray) and board[ray[len(run)]] == mover:
                flipped += run
        if flipped:
            after = (mover if at == square or at in flipped else mark for at, mark in enumerate(board))
            found["abcdefgh"[square % 8] + str(square // 8 + 1)] = "".join(after)
    return found


def moves(board, mover):
    return placings(board, mover) or ({"pass": board} if placings(board, OTHER[mover]) else {})


def lead(board, mover, squares=range(64)):
    return sum((board[at] == mover) - (board[at] == OTHER[mover]) for at in squares)


def swh(board, mover):
    worths = itertools.chain(*SWH, *reversed(SWH))
    return sum(worth * lead(board, mover, [square]) for square, worth in enumerate(worths))


def measures(board, mover):
    def beside_empty(squares):
        return {ray[0] for square in squares if board[square] == "-" for ray in RAYS[square]}

    corners = (0, 7, 56, 63)
    return {
        "discs": lead(board, mover),
        "mobility": len(placings(board, mover)) - len(placings(board, OTHER[mover])),
        "corners": lead(board, mover, corners),
        "by_empty_corners": lead(board, mover, beside_empty(corners)),
        "frontier": lead(board, mover, beside_empty(range(64))),
        "empties": board.count("-"),
    }


def images(board):
    rows = [board[at : at + 8] for at in range(0, 64, 8)]
    for _ in range(4):
        rows = ["".join(column) for column in zip(*reversed(rows), strict=True)]
        yield from ("".join(rows), "".join(reversed(rows)))


def worth_of_move(text, after, mover, mode):
    """What the player of a `.player` file maximises, for the board after its move."""
    if mode == "inversion" and mover == "O":
        after, mover = after.translate(str.maketrans("XO", "OX")), "X"
    words, total = iter(text.replace("{", " ").replace("}", " ").split()), 0.0
    for _ in range(int(next(words))):
        length, count = int(next(words)), int(next(words))
        placements = [[int(next(words)) for _ in range(length)] for _ in range(count)]
        weights = [float(next(words)) for _ in range(3**length)]
        for squares in placements:
            total += weights[int("".join(str("O-X".index(after[at])) for at in squares), 3)]
    return total if mover == "X" else -total
