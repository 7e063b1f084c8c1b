"""Playing and learning on Dask's workers: first the tasks that they run, and then the client's side."""

import concurrent.futures
import contextlib
import functools
import itertools
import queue
import sys
import time
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn

import numpy as np
from distributed import Client, Future, KilledWorker, get_worker
from distributed.comm import get_address_host_port

from snowball.engine.arena.batches import Played, Rescue, joined, play_games
from snowball.engine.cluster.parcels import compress, decompress, pack, unpack
from snowball.engine.learning import Learner, Trainer
from snowball.engine.search.records import FIXTURE
from snowball.engine.search.workspace import PlayerGroup
from snowball.errors import ClusterError, SettingError, SnowballError, Stopped, brief, whole_number

_CONNECT_SECONDS, _POLL_SECONDS, _SILENT_SECONDS = 10, 0.2, 5
# A few shares for each thread even out their speeds, but each costs the scheduler about a millisecond.
_MOST_SHARES, _GAMES_A_SHARE = 4, 128
# A kept share costs more: it is two tasks, and an input of every learner.
_GAMES_A_KEPT_SHARE = 512
# Only whole shares can be rescued, so those are small.
_MOST_RESCUED_SHARES, _GAMES_A_RESCUED_SHARE = 16, 32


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


def train_one(parcel: bytes, *shares: Played) -> bytes:
    """One learner's new weights from all the shares' games, and the seconds that they took."""
    trainer, learner = unpack(parcel)
    (result,), seconds = trainer.train(joined(shares), [learner], 1, _stop_if_unwanted())
    return compress((result, seconds))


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


class _Tasks:
    """Tasks that are submitted together."""

    def __init__(self, client: Client) -> None:
        self._client, self._name = client, uuid.uuid4().hex
        self.futures: list[Future] = []

    def submit(self, task: Callable[..., Any], *arguments: object, near: str | None = None) -> Future:
        """Left to itself, Dask queues tasks on the one worker that has their input, so `near` names one."""
        key = f"{task.__name__}-{self._name}-{len(self.futures)}"
        place = {"workers": [near], "allow_other_workers": True} if near else {}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            self.futures.append(self._client.submit(task, *arguments, key=key, **place))
        return self.futures[-1]


@contextlib.contextmanager
def _tasks(client: Client) -> Iterator[_Tasks]:
    """An error or Ctrl-C cancels them. Otherwise, workers keep a result for as long as its future lives."""
    tasks = _Tasks(client)
    try:
        yield tasks
        tasks.futures.clear()
    except SnowballError:
        raise
    except (Exception, concurrent.futures.CancelledError) as error:
        if client.status != "running" or isinstance(error, OSError | concurrent.futures.CancelledError):
            raise ClusterError("the connection to the scheduler was lost") from None
        raise ClusterError(f"Dask failed with {type(error).__name__}: {error}") from error
    finally:
        for future in tasks.futures:
            future.release()


def _raise_from_worker(error: BaseException) -> NoReturn:
    if isinstance(error, SnowballError):
        raise type(error)(f"on a worker: {error}") from None
    if isinstance(error, KilledWorker):
        raise ClusterError("several workers in turn died on the same task: see their logs") from None
    raise ClusterError(f"a worker failed with {type(error).__name__}: {error}") from error


def _as_finished(client: Client, futures: list[Future]) -> Iterator[int]:
    """The index of each as it ends."""
    finished: queue.SimpleQueue[Future] = queue.SimpleQueue()
    waiting = {future.key: index for index, future in enumerate(futures)}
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
            yield waiting.pop(future.key)


def _gather(client: Client, futures: list[Future]) -> list[Any]:
    for _ in _as_finished(client, futures):
        pass
    return client.gather(futures)


class Kept(Played):
    """Games whose steps are still on the workers, in `shares`. They come here only if they are asked for."""

    def __init__(
        self, results: Played, client: Client, shares: list[Future], play_again: Callable[[], Played]
    ) -> None:
        super().__init__(results.games, None, results.kernel_seconds, results.thread_seconds)
        self._client, self.shares, self._play_again = client, shares, play_again

    @functools.cached_property
    def steps(self) -> np.ndarray | None:
        # A callback may keep its games for longer than the cluster lasts.
        if self._client.status != "running":
            return self._play_again().steps
        with _tasks(self._client):
            return joined(_gather(self._client, self.shares)).steps


def play_on_workers(
    client: Client,
    groups: Sequence[PlayerGroup],
    fixtures: np.ndarray,
    terms: dict[str, Any],
    keep: bool,
    progress: Callable[[int], None] | None,
    rescue: Rescue | None = None,
) -> Played:
    """`terms` are for `play_games`. With `keep`, the steps stay on the workers."""
    parcel, finished = pack(groups), 0
    most, size = _MOST_SHARES, _GAMES_A_KEPT_SHARE if keep else _GAMES_A_SHARE
    if rescue:
        most, size = _MOST_RESCUED_SHARES, _GAMES_A_RESCUED_SHARE
    with _tasks(client) as tasks:
        threads = _worker_threads(client)
        each = min(max(len(fixtures) // (len(threads) * size), 1), most)
        shares = np.array_split(np.arange(len(fixtures)), max(min(len(threads) * each, len(fixtures)), 1))
        # The parcel is a task, and not scattered data, so that it outlives any worker. Each fetches it once.
        held = tasks.submit(hold, parcel)
        play = play_share if keep else play_and_send
        playing = [
            tasks.submit(play, fixtures[share].tobytes(), held, terms, near=worker)
            for share, worker in zip(shares, itertools.cycle(threads))
        ]
        sent = [tasks.submit(send_without_steps, share) for share in playing] if keep else playing
        fetched: dict[int, bytes] = {}
        try:
            for index in _as_finished(client, sent):
                if rescue:  # at once, as the cluster may be lost
                    fetched[index] = sent[index].result()
                finished += len(shares[index])
                if progress:
                    progress(finished)
            parts = [fetched[index] for index in range(len(sent))] if rescue else client.gather(sent)
            played = joined([decompress(part) for part in parts], len(threads))
        except BaseException:
            if rescue and fetched:
                numbers = np.concatenate([shares[index] for index in fetched])
                rescue(numbers, joined([decompress(part) for part in fetched.values()], len(threads)))
            raise
    if not keep:
        return played
    return Kept(played, client, playing, functools.partial(play_games, groups, fixtures, **terms))


def work_on_workers(
    client: Client, trainer: Trainer, played: Kept, learners: Sequence[Learner]
) -> tuple[list[np.ndarray], float]:
    """Each learner's new weights, and the sum of their seconds. Workers fetch the games from each other."""
    parcels = [pack((trainer, learner)) for learner in learners]
    with _tasks(client) as tasks:
        for parcel, worker in zip(parcels, itertools.cycle(_worker_threads(client))):
            tasks.submit(train_one, parcel, *played.shares, near=worker)
        results, seconds = zip(*map(decompress, _gather(client, tasks.futures)), strict=True)
    return list(results), sum(seconds)
