"""Where games are played: on this machine's threads, or by a Dask cluster's workers."""

from __future__ import annotations

import contextlib
import importlib.util
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from snowball.engine.arena.batches import Played, play_games
from snowball.engine.compiled.threads import thread_count
from snowball.engine.search.workspace import Squad
from snowball.errors import ClusterError

if TYPE_CHECKING:
    from distributed import Client

Scheduler: TypeAlias = "str | Client | None"


@dataclass(frozen=True)
class Venue:
    """A game depends on its fixture alone, so the venue changes nothing but the time."""

    threads: int
    client: Client | None = None

    def play(
        self,
        squads: Sequence[Squad],
        fixtures: np.ndarray,
        max_plies: int,
        record: bool = False,
        progress: Callable[[int], None] | None = None,
        timed: bool = False,
    ) -> Played:
        if self.client is None:
            return play_games(
                squads,
                fixtures,
                max_plies=max_plies,
                threads=self.threads,
                record=record,
                timed=timed,
                progress=progress,
            )
        from snowball.engine.cluster.client import play_on_workers

        return play_on_workers(self.client, squads, fixtures, max_plies, record, timed, progress)


@contextlib.contextmanager
def open_venue(threads: int | None, scheduler: Scheduler) -> Iterator[Venue]:
    """A client that is given stays open, and one made from an address is closed."""
    threads = thread_count(threads)
    if scheduler is None:
        yield Venue(threads)
        return
    if not importlib.util.find_spec("distributed"):
        raise ClusterError("a scheduler needs Dask: in Snowball's folder, run pip install '.[cluster]'")
    from snowball.engine.cluster.client import connected

    with connected(scheduler) as client:
        yield Venue(threads, client)
