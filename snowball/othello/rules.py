"""Othello on bitboards.

Square a1 is bit 0, h1 is bit 7 and h8 is bit 63. A position is (own, foe, turn), where turn is 0 when Black
is to move. A move's code is its square, or PASS.
"""

import numpy as np

from snowball.kit import (
    QUIET,
    Position,
    add_move,
    final_status,
    highest_bit,
    inline,
    lowest_bit,
    popcount,
    shift_right,
)

SQUARES = [file + rank for rank in "12345678" for file in "abcdefgh"]
# A mirror and a flip about a1-h8, which together make all eight.
SYMMETRIES = ([square ^ 7 for square in range(64)], [square % 8 * 8 + square // 8 for square in range(64)])
PASS = 64
INPUT_VALUES = [1.0] * 64 + [-1.0] * 64
STAGES = 4
PHASES = 2 * STAGES
_INNER_FILES = 0x7E7E7E7E7E7E7E7E  # a run of discs that goes sideways stops short of the edge, so none wraps


def signed(bits: int) -> int:
    """64 bits as a kernel's word, in which h8 is the sign."""
    return bits - (bits >> 63 << 64)


def _ray(square: int, down: int, right: int) -> int:
    steps = [(square // 8 + down * far, square % 8 + right * far) for far in range(1, 8)]
    return signed(sum(1 << 8 * row + column for row, column in steps if 0 <= row < 8 and 0 <= column < 8))


# From each square, the squares in steps of 1, 7, 8 and 9 bits, and then in the opposite ones.
_STEPS = ((0, 1), (1, -1), (1, 0), (1, 1))
_RAYS = np.array(
    [[_ray(at, sign * down, sign * right) for sign in (1, -1) for down, right in _STEPS] for at in range(64)]
)


@inline
def _runs(own: int, foe: int, step: int) -> tuple[int, int]:
    """The foe's discs in unbroken lines from one of ours: towards the low bits, and towards the high."""
    falling, rising = foe & shift_right(own, step), foe & own << step
    falling, rising = falling | foe & shift_right(falling, step), rising | foe & rising << step
    # Two discs at a time, up to the six that a line can hold.
    falling_pairs, rising_pairs = foe & shift_right(foe, step), foe & foe << step
    for _ in range(2):
        falling |= falling_pairs & shift_right(falling, 2 * step)
        rising |= rising_pairs & rising << 2 * step
    return falling, rising


@inline
def _ends(runs: tuple[int, int], step: int) -> int:
    return shift_right(runs[0], step) | runs[1] << step


@inline
def legal_squares(own: int, foe: int) -> int:
    inner = foe & _INNER_FILES
    ends = _ends(_runs(own, inner, 1), 1) | _ends(_runs(own, inner, 7), 7)
    ends |= _ends(_runs(own, foe, 8), 8) | _ends(_runs(own, inner, 9), 9)
    return ends & ~(own | foe)


@inline
def _flips(runs: tuple[int, int], square: int, line: int) -> int:
    """The discs of these runs that join up with the square. One of ours stands behind each run."""
    falling, rising = runs
    above, below = _RAYS[square, line], _RAYS[square, 4 + line]
    return above & falling & (above & ~falling) - 1 | below & rising & -1 << highest_bit(below & ~rising | 1)


def generate(position: Position, moves: int) -> int:
    own, foe, turn = position
    inner = foe & _INNER_FILES
    a, b, c, d = _runs(own, inner, 1), _runs(own, inner, 7), _runs(own, foe, 8), _runs(own, inner, 9)
    legal = (_ends(a, 1) | _ends(b, 7) | _ends(c, 8) | _ends(d, 9)) & ~(own | foe)
    if not legal:
        return add_move(moves, 0, Position(foe, own, 1 - turn), PASS, True) if legal_squares(foe, own) else 0
    count = 0
    while legal:
        square = lowest_bit(legal)
        flips = _flips(a, square, 0) | _flips(b, square, 1) | _flips(c, square, 2) | _flips(d, square, 3)
        count = add_move(
            moves, count, Position(foe ^ flips, own | flips | 1 << square, 1 - turn), square, True
        )
        legal &= legal - 1
    return count


def status(position: Position) -> int:
    own, foe, _ = position
    # Nearly always, some file has two unlike discs next to a space, which is a move for one side.
    unlike, empty = own & shift_right(foe, 8) | foe & shift_right(own, 8), ~(own | foe)
    if unlike & (empty << 8 | shift_right(empty, 16)) or legal_squares(own, foe) or legal_squares(foe, own):
        return QUIET
    lead = popcount(own) - popcount(foe)
    spare = popcount(empty)  # the winner gets the empty squares
    return final_status(lead + spare if lead > 0 else lead - spare if lead < 0 else 0)


def inputs(position: Position) -> tuple[int, int]:
    return position.own, position.foe


def phase(position: Position) -> int:
    """Sixteen discs to a stage, and each stage has a phase for each colour: White tends to move last."""
    return 2 * (max(popcount(position.own | position.foe) - 1, 0) // 16) + position.extra


def _transposed(words: np.ndarray) -> np.ndarray:
    """Blocks of 4×4, 2×2 and then single squares change places across the diagonal."""
    for distance, blocks in ((28, 0x00000000F0F0F0F0), (14, 0x0000CCCC0000CCCC), (7, 0x00AA00AA00AA00AA)):
        differing = (words ^ words >> distance) & blocks
        words = words ^ differing ^ differing << distance
    return words


def canonical(positions: np.ndarray) -> np.ndarray:
    """Each row as the least of its eight images."""
    least, image = positions.copy(), positions[:, :2]
    # A rank is a byte. Turning the board upside down and transposing it, by turns, visits every image.
    for step in range(7):
        image = _transposed(image) if step % 2 else image.byteswap()
        is_less = np.where(image[:, 0] == least[:, 0], image[:, 1] < least[:, 1], image[:, 0] < least[:, 0])
        least[is_less, :2] = image[is_less]
    return least
