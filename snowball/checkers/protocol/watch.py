"""Waiting for a board file, and telling a half-written one from a wrong one."""

import time
from collections.abc import Callable, Container
from pathlib import Path
from typing import Generic, TypeVar

from snowball.checkers.protocol.comm import SETTLE_SECONDS, Sight, look
from snowball.checkers.protocol.digits import is_unfinished
from snowball.errors import PositionError

T = TypeVar("T")


class Watch(Generic[T]):
    """`problem` says what is wrong with the file so far. `stale` is what an earlier game left."""

    def __init__(self, path: Path, parse: Callable[[str], T], stale: Container[Sight] = ()) -> None:
        self.path, self._parse, self._stale = path, parse, stale
        self.sight: Sight | None = None
        self.problem = ""
        self._since = time.monotonic()

    @property
    def has_settled(self) -> bool:
        return time.monotonic() - self._since >= SETTLE_SECONDS

    def poll(self) -> T | None:
        """What the file holds, None if it is not ready, or `PositionError` if it stays wrong."""
        sight = look(self.path)
        if sight != self.sight:
            self.sight, self.problem, self._since = sight, "", time.monotonic()
            if sight is None or sight in self._stale:
                return None
            try:
                return self._parse(sight.text)
            except PositionError as error:
                self.problem = f"{self.path}: {error}"
        elif sight and self.problem and self.has_settled and not is_unfinished(sight.text):
            raise PositionError(self.problem)
        return None
