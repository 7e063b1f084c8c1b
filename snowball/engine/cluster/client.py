"""Sharing a set of games among a cluster's workers, and putting the results together."""

import concurrent.futures
import contextlib
import itertools
import queue
import sys
import time
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import NoReturn

import numpy as np
from distributed import Client, Future, KilledWorker
from distributed.comm import get_address_host_port

from snowball.engine.arena.batches import Played
from snowball.engine.cluster.parcels import pack
from snowball.engine.cluster.worker import hold, play_share
from snowball.engine.search.workspace import Squad
from snowball.errors import ClusterError, SettingError, SnowballError, brief, whole_number

_CONNECT_SECONDS, _POLL_SECONDS, _SILENT_SECONDS = 10, 0.2, 5
# A few shares for each thread even out their speeds, but each costs the scheduler about a millisecond.
_MOST_SHARES, _GAMES_A_SHARE = 4, 128


@contextlib.contextmanager
def connected(scheduler: object) -> Iterator[Client]:
    if isinstance(scheduler, Client):
        if scheduler.asynchronous or scheduler.status != "running":
            raise ClusterError("the Dask client must be open, and not asynchronous")
        yield scheduler
        return
    if not isinstance(scheduler, str) or not scheduler.strip():
        raise SettingError(f"scheduler is an address or a Dask Client, not {brief(scheduler)}")
    try:
        # Checked first, as a Client that fails at once can hang while it closes.
        whole_number("port", get_address_host_port(scheduler.strip())[1], 1, 65535)
    except (ValueError, TypeError, NotImplementedError):
        raise SettingError(f"{brief(scheduler)} is not an address such as tcp://127.0.0.1:8786") from None
    try:
        client = Client(scheduler.strip(), timeout=_CONNECT_SECONDS, set_as_default=False)
    except Exception:
        raise ClusterError(f"no Dask scheduler answers at {brief(scheduler)}") from None
    try:
        yield client
    finally:
        with contextlib.suppress(OSError):
            client.close(timeout=1)


def _worker_threads(client: Client) -> list[str]:
    """Each worker's address, once for each of its threads."""
    told = False
    while not (threads := [worker for worker, count in client.nthreads().items() for _ in range(count)]):
        if not told:
            print("Waiting for a worker to join the cluster.", file=sys.stderr, flush=True)
        told = True
        time.sleep(_POLL_SECONDS)
    return threads


def _submit(
    client: Client, threads: list[str], parcel: bytes, shares: list[np.ndarray], *terms: object
) -> list[Future]:
    """The parcel is a task, and not scattered data, so that it outlives any worker. Each fetches it once."""
    name = uuid.uuid4().hex
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        held = client.submit(hold, parcel, key=f"players-{name}")
    # Left to itself, Dask queues the shares on the one worker that has the parcel.
    return [
        client.submit(
            play_share,
            share.tobytes(),
            held,
            *terms,
            key=f"games-{name}-{index}",
            workers=[worker],
            allow_other_workers=True,
        )
        for index, (share, worker) in enumerate(zip(shares, itertools.cycle(threads)))
    ]


def _raise_from_worker(error: BaseException) -> NoReturn:
    if isinstance(error, SnowballError):
        raise type(error)(f"on a worker: {error}") from None
    if isinstance(error, KilledWorker):
        raise ClusterError("several workers in turn died on the same games: see their logs") from None
    raise ClusterError(f"a worker failed with {type(error).__name__}: {error}") from error


def _wait(
    client: Client, futures: list[Future], sizes: list[int], progress: Callable[[int], None] | None
) -> None:
    finished: queue.SimpleQueue[Future] = queue.SimpleQueue()
    waiting = dict(zip((future.key for future in futures), sizes, strict=True))
    for future in futures:
        future.add_done_callback(finished.put)
    heard = time.monotonic()
    while waiting:
        if client.status != "running":
            raise ConnectionError
        if time.monotonic() - heard > _SILENT_SECONDS:
            _worker_threads(client)  # says so if the last worker has gone
            heard = time.monotonic()
        with contextlib.suppress(queue.Empty):
            future = finished.get(timeout=_POLL_SECONDS)
            heard = time.monotonic()
            if future.status == "error":
                _raise_from_worker(future.exception())
            if future.status != "finished":
                future.result()
            del waiting[future.key]
            if progress:
                progress(sum(sizes) - sum(waiting.values()))


def play_on_workers(
    client: Client,
    squads: Sequence[Squad],
    fixtures: np.ndarray,
    max_plies: int,
    record: bool,
    timed: bool,
    progress: Callable[[int], None] | None,
) -> Played:
    parcel, futures = pack(squads), []
    try:
        threads = _worker_threads(client)
        each = min(max(len(fixtures) // (len(threads) * _GAMES_A_SHARE), 1), _MOST_SHARES)
        shares = np.array_split(fixtures, max(min(len(threads) * each, len(fixtures)), 1))
        futures = _submit(client, threads, parcel, shares, max_plies, record, timed)
        _wait(client, futures, [len(share) for share in shares], progress)
        parts: list[Played] = client.gather(futures)
    except SnowballError:
        raise
    except (Exception, concurrent.futures.CancelledError) as error:
        if client.status != "running" or isinstance(error, OSError | concurrent.futures.CancelledError):
            raise ClusterError("the connection to the scheduler was lost") from None
        raise ClusterError(f"Dask failed with {type(error).__name__}: {error}") from error
    finally:
        for future in futures:
            future.release()
    steps = np.concatenate([part.steps for part in parts if part.steps is not None]) if record else None
    seconds = sum(part.thread_seconds for part in parts)
    return Played(np.concatenate([part.games for part in parts]), steps, seconds / len(threads), seconds)
