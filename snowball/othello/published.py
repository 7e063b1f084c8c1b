"""The literature's `.player` files, as n-tuple networks.

A file is numbers and decorative braces: the count of tables; then for each its length n, its count of
placements, n squares for each placement, and 3ⁿ weights. Its function is the worth of a board to Black.
"""

import functools
import hashlib
import itertools
import math
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from snowball.errors import FileError, brief
from snowball.othello.rules import SQUARES, STAGES

# A file does not say its mode, so the published players are known by a digest of their numbers.
_USES_NEGATION: dict[str, bool] = {
    "984a84f432561760": True,  # Burrow2011ETDL
    "2b04da61ade1dd27": False,  # Jaskowski2014All2
    "4c0c2d93b9426d41": False,  # JaskowskiSzubert2015CoCMAES-2
    "33e9b08076ac3a97": False,  # JaskowskiSzubert2015CoCMAES-4+2x2
    "52420c79526fe22e": True,  # LucasRunnarson2006
    "e31a0945dd846eaf": True,  # Manning2010Nash70
    "020433fcca32ade4": True,  # Manning2010TCIAG2
    "4648aef7ed030af1": False,  # RunnarsonLucas2014IPref1
    "932ecf5e97b7bfb6": False,  # RunnarsonLucas2014IPrefN
    "ca1f40f1e9eb8648": True,  # SWH
    "21d7db4ce332a671": True,  # SzubertJaskowskiKrawiec2009
    "0db74d60c3e8a6c1": True,  # SzubertJaskowskiKrawiec2011
    "32c8baed0eb1dd57": True,  # SzubertJaskowskiKrawiec2013CTDL
    "6f612471cf1c6f33": True,  # SzubertJaskowskiKrawiec2013ETDL
}
# A file's digits are white, empty, black. Ours are empty, the mover's, the other side's.
_FOR_BLACK, _FOR_WHITE = [1, 2, 0], [1, 0, 2]
_LONGEST = 13
_HEAVIEST = 1e6  # the limit on any weight, which one published player passes
Word = tuple[int, str]  # with its line's number


def _words(text: str) -> Iterator[Word]:
    for number, line in enumerate(text.split("\n"), 1):
        yield from ((number, word) for word in re.findall(r"[^\s{}]+", line.partition("#")[0]))


def _take(words: Iterator[Word], count: int, what: str, whole: range | None = None) -> list[float]:
    numbers = []
    for line, word in itertools.islice(words, count):
        try:
            numbers.append(float(word))
        except ValueError:
            numbers.append(math.nan)
        if not (numbers[-1] in whole if whole else math.isfinite(numbers[-1])):
            kind = f"a whole number from {whole[0]} to {whole[-1]}" if whole else "a number such as -0.25"
            raise FileError(f"on line {line}, {what} must be {kind}, not {brief(word)}")
    if len(numbers) < count:
        raise FileError(f"it ends where {what} should be")
    return numbers


def _table(words: Iterator[Word], name: str) -> tuple[str, np.ndarray]:
    """Its term of `patterns`, and its weights with an axis for each square."""
    length = int(*_take(words, 1, f"the length of {name}", range(1, _LONGEST + 1)))
    count = int(*_take(words, 1, f"the count of placements of {name}", range(1, 1001)))
    squares = np.array(_take(words, count * length, f"a square of {name}", range(64)), int)
    weights = np.reshape(_take(words, 3**length, f"a weight of {name}"), [3] * length)
    # A file's first square is the greatest digit of the index, and ours is the least.
    placements = (" ".join(SQUARES[at] for at in reversed(each)) for each in squares.reshape(count, length))
    return " = ".join(placements), weights


def _seen_by(digits: list[int], table: np.ndarray) -> np.ndarray:
    return table[np.ix_(*[digits] * table.ndim)].ravel()


def _digest(text: str) -> str:
    """The same however the numbers are laid out or spelt."""
    numbers = np.array([float(word) + 0.0 for _, word in _words(text)], "<f8")  # -0 becomes 0
    return hashlib.sha256(numbers.tobytes()).hexdigest()[:16]


def read_network(path: Path, text: str, negation: bool | None = None) -> tuple[dict[str, Any], np.ndarray]:
    """The evaluator and weights that value a position for the side to move.

    With negation that is the function, or minus it for White. With inversion, whoever has just moved judges
    the board as Black, so the side to move is always White.
    """
    words = _words(text)
    count = int(*_take(words, 1, "the count of tables", range(1, 5001)))
    terms, tables = zip(*(_table(words, f"table {number + 1}") for number in range(count)), strict=True)
    if extra := next(words, None):
        raise FileError(f"on line {extra[0]}, {brief(extra[1])} follows table {count}, which is the last")
    if negation is None and (negation := _USES_NEGATION.get(_digest(text))) is None:
        raise FileError(f"its mode is not known, so write negation:{path} or inversion:{path}")
    parts = []
    for table in tables:
        black, white = _seen_by(_FOR_BLACK, table), -_seen_by(_FOR_WHITE, table)
        parts += [black, white] * STAGES if negation else [white]
    weights = np.concatenate(parts)
    # Only the order of the values counts, and halving keeps it exactly.
    while np.abs(weights).max() > _HEAVIEST:
        weights /= 2
    options = {"phased": negation, "material": False, "repeats": True}
    return {"kind": "n-tuple", "patterns": " + ".join(terms), **options}, weights


FORMATS: dict[str, Callable[[Path, str], tuple[dict[str, Any], np.ndarray]]] = {
    ".player": read_network,
    "negation": functools.partial(read_network, negation=True),
    "inversion": functools.partial(read_network, negation=False),
}
