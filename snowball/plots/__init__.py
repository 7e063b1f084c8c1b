"""Pictures of runs and players: the only importer of matplotlib. Each plot takes and returns Axes."""

from snowball.plots.curves import compare, diversity, step_sizes, strength
from snowball.plots.heat_map import generations
from snowball.plots.page import report
from snowball.plots.pieces import king_value, square_values
from snowball.plots.structure import network, species

__all__ = [
    "compare",
    "diversity",
    "generations",
    "king_value",
    "network",
    "report",
    "species",
    "square_values",
    "step_sizes",
    "strength",
]
