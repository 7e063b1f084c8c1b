"""Work on a set of finished games, such as learning from them. Threads and workers run it alike."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from snowball.engine.arena.batches import Played
from snowball.engine.compiled.threads import run_on_threads


class Work(Protocol):
    def compile(self) -> None:
        """Called before any job starts, on the thread where Ctrl-C is heard."""

    def __call__(self, played: Played, job: Any, stop: np.ndarray, /) -> np.ndarray:
        """One job's result, which depends on no other job. It may give up once `stop[0]` is set."""


def work_on_threads(
    work: Work, played: Played, jobs: Sequence[Any], threads: int, tick: Callable[[], None] | None = None
) -> tuple[list[np.ndarray], float]:
    """Each job's result, and the sum of the threads' seconds."""
    results, stop, threads = {}, np.zeros(1, np.int64), min(threads, len(jobs))
    work.compile()

    def do_every(first: int) -> None:
        for index in range(first, len(jobs), threads):
            results[index] = work(played, jobs[index], stop)

    seconds = run_on_threads([functools.partial(do_every, first) for first in range(threads)], stop, tick)
    return [results[index] for index in range(len(jobs))], seconds * threads
