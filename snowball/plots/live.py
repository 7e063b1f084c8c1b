"""A picture in a notebook that is drawn again, in its place, as runs are measured."""

import io
import time
from collections.abc import Mapping, Sequence
from typing import Any

from IPython.display import DisplayHandle, Image
from matplotlib.figure import Figure

from snowball.players.runs.run import Run
from snowball.plots import style
from snowball.plots.curves import compare, standard, strength

# Drawing takes at most this share of the time.
_SHARE = 0.1


class LiveCurves:
    def __init__(self) -> None:
        self._handle: Any = DisplayHandle()
        self._show, self._due = self._handle.display, 0.0

    def draw(self, run: Run, others: Mapping[str, Sequence[Run]], is_last: bool = False) -> None:
        """One run's curve, or in a study those of the groups that are measured as it is."""
        if (began := time.perf_counter()) < self._due and not is_last:
            return
        figure, picture = Figure(figsize=style.SIZE, layout="constrained"), io.BytesIO()
        if alike := {label: runs for label, runs in others.items() if standard(runs[0]) == standard(run)}:
            compare(alike, figure.subplots(), x="games")
        else:
            strength(run, figure.subplots())
        figure.savefig(picture, format="png")
        self._show(Image(picture.getvalue()))
        self._show, self._due = self._handle.update, began + (time.perf_counter() - began) / _SHARE
