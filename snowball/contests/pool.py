"""Refereed games, played side by side on threads."""

import collections
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor

from snowball.contests.referee import Refereed

_GAMES_AHEAD = 4  # for each thread, so that one long game leaves none idle


def in_order(
    games: Iterable[Callable[[threading.Event], Refereed]], threads: int
) -> Generator[Refereed, None, None]:
    """Play each game, given its `stop`. Searches release the GIL, so threads play side by side."""
    if threads == 1:
        yield from (game(threading.Event()) for game in games)
        return
    ahead = collections.deque[tuple[Future[Refereed], threading.Event]]()

    def oldest() -> Refereed:
        result = ahead[0][0].result()
        ahead.popleft()
        return result

    with ThreadPoolExecutor(threads) as pool:
        try:
            for game in games:
                stop = threading.Event()
                ahead.append((pool.submit(game, stop), stop))
                if len(ahead) > _GAMES_AHEAD * threads:
                    yield oldest()
            while ahead:
                yield oldest()
        finally:
            for future, stop in ahead:
                future.cancel()
                stop.set()
