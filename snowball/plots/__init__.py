"""Pictures of runs and players: the only importer of matplotlib. Each takes and returns Axes."""

from snowball.plots.curves import strength

__all__ = ["strength"]
