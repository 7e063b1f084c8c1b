"""The names of the built-in boards and the eight programs. `--help` reads them, so no Numba is imported."""

from typing import NamedTuple

BUILT_IN = ("18", "21", "21-diagonals", "23", "nine")
RULES = ("published", "standard")


class Program(NamedTuple):
    places: bool
    prunes: bool = False
    for_black: bool = False
    improved: bool = False


PROGRAMS = {
    "MiniMaxOpening": Program(places=True),
    "MiniMaxGame": Program(places=False),
    "ABOpening": Program(places=True, prunes=True),
    "ABGame": Program(places=False, prunes=True),
    "MiniMaxOpeningBlack": Program(places=True, for_black=True),
    "MiniMaxGameBlack": Program(places=False, for_black=True),
    "MiniMaxOpeningImproved": Program(places=True, improved=True),
    "MiniMaxGameImproved": Program(places=False, improved=True),
}
