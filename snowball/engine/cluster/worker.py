"""The tasks that run on a worker."""

from collections.abc import Callable
from typing import Any

import numpy as np
from distributed import get_worker

from snowball.engine.arena.batches import Played, joined, play_games
from snowball.engine.cluster.parcels import compress, unpack
from snowball.engine.cluster.work import work_on_threads
from snowball.engine.search.records import FIXTURE
from snowball.errors import Stopped


def _stop_if_unwanted() -> Callable[..., None]:
    """A check for the running task to make now and then, as Dask cannot interrupt it."""
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def check(*_: object) -> None:
        if task.state == "cancelled":
            raise Stopped("the task is no longer wanted")

    return check


def hold(parcel: bytes) -> bytes:
    return parcel


def play_share(fixtures: bytes, parcel: bytes, terms: dict[str, Any]) -> Played:
    """On one thread: Dask runs a task for each thread that the worker has."""
    games = np.frombuffer(fixtures, FIXTURE)
    return play_games(unpack(parcel), games, threads=1, progress=_stop_if_unwanted(), **terms)


def play_and_send(fixtures: bytes, parcel: bytes, terms: dict[str, Any]) -> bytes:
    return compress(play_share(fixtures, parcel, terms))


def send_without_steps(share: Played) -> bytes:
    return compress(Played(share.games, None, share.kernel_seconds, share.thread_seconds))


def do_job(parcel: bytes, *shares: Played) -> bytes:
    """The result of one job on all the shares' games, and its seconds."""
    work, job = unpack(parcel)
    (result,), seconds = work_on_threads(work, joined(shares), [job], 1, _stop_if_unwanted())
    return compress((result, seconds))
