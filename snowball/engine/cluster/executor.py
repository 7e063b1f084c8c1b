"""Where games are played and learnt from: on this machine's threads, or by a Dask cluster's workers."""

from __future__ import annotations

import contextlib
import importlib.util
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from snowball.engine.arena.batches import Played, Rescue, play_games
from snowball.engine.compiled.threads import thread_count
from snowball.engine.learning import Learner, Trainer
from snowball.engine.search.workspace import PlayerGroup
from snowball.errors import ClusterError

if TYPE_CHECKING:
    from distributed import Client

Scheduler: TypeAlias = "str | Client | None"


@dataclass
class Executor:
    """A game depends on its fixture alone, so the executor changes nothing but the time."""

    threads: int
    client: Client | None = None
    worker_seconds: float = 0.0  # spent so far by workers, which this process's clock does not count

    @property
    def cpu_seconds(self) -> float:
        """A clock that adds up all cores and workers."""
        return time.process_time() + self.worker_seconds

    def play(
        self,
        groups: Sequence[PlayerGroup],
        fixtures: np.ndarray,
        max_plies: int,
        record: bool = False,
        progress: Callable[[int], None] | None = None,
        timed: bool = False,
        keep: bool = False,
        random_moves: float = 0.0,
        rescue: Rescue | None = None,
        quiet_plies: int = 0,
    ) -> Played:
        """`keep` records the games for `map`, and leaves their steps where they were played."""
        terms: dict[str, Any] = {"max_plies": max_plies, "record": record or keep, "timed": timed}
        terms |= {"random_moves": random_moves, "quiet_plies": quiet_plies}
        if self.client is None:
            return play_games(
                groups, fixtures, threads=self.threads, progress=progress, rescue=rescue, **terms
            )
        from snowball.engine.cluster.client import play_on_workers

        played = play_on_workers(self.client, groups, fixtures, terms, keep, progress, rescue)
        self.worker_seconds += played.thread_seconds
        return played

    def map(self, trainer: Trainer, played: Played, learners: Sequence[Learner]) -> list[np.ndarray]:
        """Each learner's new weights, learnt beside the games that `play` has kept."""
        if self.client is None:
            return trainer.train(played, learners, self.threads)[0]
        from snowball.engine.cluster.client import Kept, work_on_workers

        assert isinstance(played, Kept)
        results, seconds = work_on_workers(self.client, trainer, played, learners)
        self.worker_seconds += seconds
        return results


@contextlib.contextmanager
def open_executor(threads: int | None, scheduler: Scheduler) -> Iterator[Executor]:
    """A client that is given stays open, and one made from an address is closed."""
    threads = thread_count(threads)
    if scheduler is None:
        yield Executor(threads)
        return
    if not importlib.util.find_spec("distributed"):
        raise ClusterError("a scheduler needs Dask: in Snowball's folder, run pip install '.[cluster]'")
    from snowball.engine.cluster.client import connected

    with connected(scheduler) as client:
        yield Executor(threads, client)
