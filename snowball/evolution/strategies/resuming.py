"""How a strategy resumes: from its latest state, and by telling it any later fitness once more."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from snowball.errors import FileError
from snowball.evolution.strategies.base import Candidates, State, Strategy, part_of, under

_UNCHECKED, _MIGRANTS = "latest/", "history/migrants/"


def _digest(candidates: Candidates) -> int:
    return zlib.crc32(np.asarray(candidates).tobytes())


@dataclass
class _Joined:
    """Arrays that are joined only if a checkpoint is written."""

    parts: Sequence[np.ndarray]

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.concatenate(self.parts or [np.zeros(0)])


class Trail:
    """A strategy's stored state, and the history since: each generation's fitness, migrants and digest.

    The state of a user's strategy is stored a generation late, as replaying that shows if it is whole.
    """

    def __init__(self, strategy: Strategy) -> None:
        self.strategy = strategy
        self._latest = strategy.state()
        self._go_on_from({})

    def _go_on_from(self, state: State) -> None:
        self._stored = state
        self._told: list[np.ndarray] = []
        self._digests: list[int] = []
        self._migrants: dict[str, np.ndarray] = {}

    def add(self, candidates: Candidates, fitness: np.ndarray, migrants: np.ndarray | None = None) -> None:
        """After the strategy has been told, and has welcomed any migrants."""
        before, self._latest = self._latest, self.strategy.state()
        if self._latest is not None and not self.strategy.is_users:
            self._go_on_from(self._latest)
            return
        if before is not None:
            self._go_on_from(before)
        self._told.append(fitness)
        self._digests.append(_digest(candidates))
        if migrants is not None:
            self._migrants[f"{_MIGRANTS}{len(self._told)}"] = migrants

    def arrays(self) -> State:
        if not self._told:
            return self._stored
        history: State = {
            "history/told": _Joined(self._told.copy()),
            "history/sizes": np.fromiter(map(len, self._told), np.int64),
            "history/digests": np.array(self._digests, np.int64),
            **self._migrants,
        }
        return self._stored | history | under(_UNCHECKED, self._latest or {})

    def resume(
        self,
        arrays: Mapping[str, np.ndarray],
        best: np.ndarray,
        generation: int,
        accept_changes: bool = False,
    ) -> None:
        """Take the strategy, which has just started, to the end of a generation.

        Changed code cannot be expected to repeat itself, so `accept_changes` takes any latest state as it is.
        """
        strategy, context, nothing = self.strategy, self.strategy.context, np.zeros(0, np.int64)
        latest = part_of(arrays, _UNCHECKED)
        arrays = latest if accept_changes and latest else arrays
        history = part_of(arrays, "history/")
        told, sizes, digests = (history.get(name, nothing) for name in ("told", "sizes", "digests"))
        if (stored_at := generation - len(sizes)) < 0 or len(sizes) != len(digests):
            raise FileError(f"the checkpoint does not hold the history that {strategy.kind} resumes from")
        if stored_at:
            strategy.restore(arrays)
            self._latest = strategy.state()
            self._go_on_from(self._latest or {})
        by_generation = np.split(told, np.cumsum(sizes))
        for number, (fitness, expected) in enumerate(zip(by_generation, digests, strict=False), 1):
            context.go_to(stored_at + number)
            with context.seeded("ask"):
                candidates = strategy.ask()
            if _digest(candidates) != expected:
                raise self._differs(bool(latest))
            with context.seeded("tell"):
                strategy.tell(fitness)
            if (migrants := arrays.get(f"{_MIGRANTS}{number}")) is not None:
                with context.seeded("welcome"):
                    strategy.welcome(migrants)
            self.add(candidates, fitness, migrants)
        if len(sizes) and not np.array_equal(strategy.best, best):
            raise self._differs(bool(latest))
        strategy.best = best

    def _differs(self, has_state: bool) -> FileError:
        cause, way_on = "its code has changed", "start a new run from this one with --from"
        if has_state:
            cause, way_on = "`saved` leaves something out", "--accept-changes goes on anyway"
        return FileError(
            f"the state of {self.strategy.kind} cannot be restored, as it now comes to other weights: "
            f"{cause}, or the seed does not decide its random numbers; {way_on}"
        )
