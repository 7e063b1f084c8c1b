"""Knows no game, and imports no Numba."""
