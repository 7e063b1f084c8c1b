"""The squares' names, and the board's symmetries."""

import numpy as np

SQUARES = [file + rank for rank in "12345678" for file in "abcdefgh"]
# A mirror and a flip about a1-h8, which together make all eight.
SYMMETRIES = ([square ^ 7 for square in range(64)], [square % 8 * 8 + square // 8 for square in range(64)])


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
