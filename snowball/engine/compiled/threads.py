"""Running kernels on threads, so that the main thread stays free to hear Ctrl-C."""

import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np

from snowball.engine.compiled.diagnosis import this_thread
from snowball.errors import whole_number
from snowball.support.limits import MAX_THREADS

_TICK_SECONDS = 0.1


def thread_count(threads: int | None) -> int:
    """The threads asked for, or one for each core that this process may use."""
    if threads is not None:
        return whole_number("threads", threads, 1, MAX_THREADS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _timed(task: Callable[[], object], stop: np.ndarray) -> float:
    this_thread.stop = stop
    began = time.perf_counter()
    task()
    return time.perf_counter() - began


def run_on_threads(
    tasks: Sequence[Callable[[], object]], stop: np.ndarray, tick: Callable[[], None] | None = None
) -> float:
    """Run each task on its own thread and return their mean seconds.

    On an interrupt, `stop[0]` is set: the tasks poll it, and have ended when the exception leaves here.
    """
    with ThreadPoolExecutor(len(tasks)) as pool:
        try:
            running = [pool.submit(_timed, task, stop) for task in tasks]
            while wait(running, _TICK_SECONDS).not_done:
                if tick:
                    tick()
        except BaseException:
            stop[0] = 1
            raise
    return sum(task.result() for task in running) / len(tasks)
