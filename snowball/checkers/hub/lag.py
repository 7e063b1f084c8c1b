"""What a client charges for a move beyond the search, learnt from the clocks that it sends."""

import collections
import statistics

from snowball.engine.search.clocks import Clock

_SAMPLES = 9
_MOVES_AHEAD = 80  # that the lag is kept back for, as a long ending has many
_LEAST_SHARE = 0.05  # of the clock, so that even the last moves are searched a little


class Lag:
    """A client may take tens of milliseconds a move, which would use up a clock with no increment."""

    def __init__(self) -> None:
        self._samples = collections.deque[float](maxlen=_SAMPLES)
        self._expected: dict[int, float] = {}  # by side, as an engine may be asked to play both

    def new_game(self) -> None:
        self._expected.clear()

    def spent(self, turn: int, clock: Clock, seconds: float) -> None:
        self._expected[turn] = clock.left - seconds + clock.increment

    def allowing_for(self, turn: int, clock: Clock) -> Clock:
        """The part of this clock that is left for searching."""
        # More than was expected is a new period, or a move taken back.
        if turn in self._expected and (missing := self._expected.pop(turn) - clock.left) >= 0:
            self._samples.append(missing)
        lag = statistics.median_low(self._samples or [0.0])
        moves = min(clock.moves_to_go or _MOVES_AHEAD, _MOVES_AHEAD)
        kept = lag + moves * max(lag - clock.increment, 0)
        left = max(clock.left - kept, _LEAST_SHARE * clock.left)
        return Clock(left, max(clock.increment - lag, 0), clock.moves_to_go)
