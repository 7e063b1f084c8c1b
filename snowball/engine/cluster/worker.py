"""The tasks that run on a worker."""

import numpy as np
from distributed import get_worker

from snowball.engine.arena.batches import Played, play_games
from snowball.engine.cluster.parcels import unpack
from snowball.engine.search.records import FIXTURE
from snowball.errors import Stopped


def hold(parcel: bytes) -> bytes:
    return parcel


def play_share(fixtures: bytes, parcel: bytes, max_plies: int, record: bool, timed: bool) -> Played:
    """On one thread: Dask runs a task for each thread that the worker has."""
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def stop_if_unwanted(_: int) -> None:
        if task.state == "cancelled":
            raise Stopped("the games are no longer wanted")

    games = np.frombuffer(fixtures, FIXTURE)
    return play_games(
        unpack(parcel),
        games,
        max_plies=max_plies,
        threads=1,
        record=record,
        timed=timed,
        progress=stop_if_unwanted,
    )
