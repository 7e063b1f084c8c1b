"""Games by name: those that come with Snowball, and those that a user has made in this process.

A name from a file is only looked up here, and never imported. This module lies below `Game`, which registers
itself, so it cannot name that class.
"""

import contextlib
import fnmatch
import importlib
import os
import sys
from typing import Any

from snowball.errors import SettingError, brief, unknown

OWN_CODE_HINT = " (if it is your own, import its module first; commands take --import MODULE)"
# The module of each name. It is that module's `GAME`, or else a variant that the game's `vary` makes of it.
BUILT_IN = {
    "checkers": "snowball.checkers",
    "morris": "morris",
    "morris-21": "morris",
    "morris-21-diagonals": "morris",
    "morris-23": "morris",
    "morris-nine": "morris",
    "morris-[0-9]*": "morris",
    "*.toml": "morris",
    "othello": "snowball.othello",
}
_NAMES = [name for name in BUILT_IN if "*" not in name]
# Users' games, by their names and their former names.
defined: dict[str, Any] = {}


def register(game: Any) -> None:
    """Make a user's game known. It replaces an earlier one of its name, as a notebook's cell is run again."""
    if game.name in BUILT_IN:
        raise SettingError(
            f"{game.name} is a built-in game: rename yours, and give it formerly={game.name!r} "
            "to open what you saved under this name"
        )
    if not isinstance(game.formerly, str):
        raise SettingError(f"{game.name}: formerly is a name, not {brief(game.formerly)}")
    defined[game.name] = defined[game.formerly or game.name] = game


def built_in_game(module: str) -> Any:
    return importlib.import_module(module).GAME


def game_named(name: object) -> Any:
    """A user's game, or a built-in one. Any path stands for a TOML file."""
    text = "*.toml" if isinstance(name, os.PathLike) else str(name)
    if text in defined:
        return defined[text]
    for pattern, module in BUILT_IN.items():
        if text == pattern or ("*" in pattern and fnmatch.fnmatchcase(text.lower(), pattern)):
            game = built_in_game(module)
            return game if text == game.name else game.vary(name)
    for longer in _NAMES:
        if longer.endswith(f"-{text}"):
            raise SettingError(f"unknown game {name!r}: did you mean {longer!r}?")
    raise SettingError(f"{unknown('game', name, {*_NAMES, *defined})}{OWN_CODE_HINT}")


def module_of(game: Any) -> str:
    """The module whose import makes a user's game: the first that holds it, or else that of its board."""
    for name, module in list(sys.modules.items()):
        values = list(getattr(module, "__dict__", {}).values())
        if not _is_program(name) and any(value is game for value in values):
            return name
    return str(game.board.__module__)


def _is_program(module: str) -> bool:
    return module.endswith(("__main__", "__mp_main__"))


def import_again(module: str) -> None:
    """Import what made a game or an evaluator in another process, if it is here and is no program."""
    if not _is_program(module):
        with contextlib.suppress(ImportError):
            importlib.import_module(module)


def unpickled_game(name: str, module: str) -> Any:
    if name not in defined:
        import_again(module)
    if name not in defined:
        raise SettingError(f"the game {name} is unknown: make it at the top level of a module of its own")
    return defined[name]
