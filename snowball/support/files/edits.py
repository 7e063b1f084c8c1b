"""A table that Snowball writes again may have been edited, and the edits are not ours to lose."""

import itertools
import warnings
from pathlib import Path

from snowball.support.files.atomic import replacing


def keep_edited(path: Path, data: bytes) -> None:
    """Keep what `log.csv`, say, held as `log-edited-1.csv`, or under the next free number."""
    copies = (path.with_stem(f"{path.stem}-edited-{number}") for number in itertools.count(1))
    copy = next(each for each in copies if not each.exists())
    with replacing(copy) as file:
        file.write(data)
    warnings.warn(f"{path} was edited, and is written again; yours is now {copy}", stacklevel=1)
