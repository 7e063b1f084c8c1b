"""The original Snowball's weight files, which are recognised only to explain why they are refused."""

import os
import re

from snowball.errors import FileError
from snowball.support.files.text import read_text

_WEIGHTS = 13
_MAX_BYTES = 4096
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")


def is_original_weights(path: str | os.PathLike[str]) -> bool:
    """Whether this file holds 13 numbers and nothing else."""
    try:
        text = read_text(path, _MAX_BYTES) if os.path.isfile(path) else ""
    except FileError:
        return False
    words = re.findall(r"[^\s,;]+", text)
    return len(words) == _WEIGHTS and all(map(_NUMBER.fullmatch, words))
