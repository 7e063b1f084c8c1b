"""Morris on any board: the eight programs of the exercise, the whole game for Snowball, and its solution."""

import lazy_loader

# The names are in __init__.pyi. Each loads on first use, so that `--help` does not wait for Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
