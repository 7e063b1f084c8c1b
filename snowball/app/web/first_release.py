"""What the first release's routes took and gave for checkers. The page uses none of it, but a program may."""

from typing import Any

from snowball.checkers import GAME
from snowball.engine.game.interface import Game

SEATS = ("black", "white")
_LETTERS = {"dark": "b", "dark king": "B", "light": "w", "light king": "W"}


def _move(move: dict[str, Any]) -> dict[str, Any]:
    path, taken = ([int(place) for place in move[part]] for part in ("route", "taken"))
    return move | {"path": path, "captured": taken}


def position(game: Game, drawn: dict[str, Any]) -> dict[str, Any]:
    if game is not GAME:
        return drawn
    return drawn | {"pieces": {int(place): _LETTERS[kind] for place, kind in drawn["drawn"].items()}}


def state(game: Game, today: dict[str, Any]) -> dict[str, Any]:
    if game is not GAME:
        return today
    steps = [position(game, step) | {"move": step["move"] and _move(step["move"])} for step in today["steps"]]
    return today | {"steps": steps, "legal": [_move(move) for move in today["legal"]]}
