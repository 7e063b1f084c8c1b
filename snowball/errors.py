"""The exceptions for bad input. Each message is one line that names the cause."""

import difflib
import numbers
from collections.abc import Iterable


class SnowballError(Exception):
    """The base of every error that Snowball raises on purpose."""


class SettingError(SnowballError, ValueError):
    """An argument or a recipe value is unknown, of the wrong type, or past a limit."""


class NoAnswer(SettingError):
    """A program that was named as a player has never answered, so there is no game for it to forfeit."""


class PositionError(SnowballError, ValueError):
    """A position's text cannot be read, or a move is not legal in it."""


class FileError(SnowballError):
    """A file or run folder is missing, damaged, in use, or in a newer format."""


class WriteError(FileError):
    """A file cannot be written, as when the disk is full or the folder is read-only."""


class KernelError(SnowballError):
    """An evaluator or a game's rules did not compile, or gave an impossible value."""


class ClusterError(SnowballError):
    """A Dask scheduler cannot be reached, or its workers cannot play the games."""


class Forfeit(SnowballError):
    """An outside player gave no legal move in time, and loses the game."""


class Stopped(SnowballError):
    """A search was told to stop before it had an answer."""


def brief(value: object, width: int = 60) -> str:
    """Quote a user's value so that it fits in a one-line message."""
    try:
        text = repr(value)
    except ValueError:  # Python will not print an integer of thousands of digits
        return "something too large to show"
    return text if len(text) <= width else text[: width - 3] + "..."


def unknown(what: str, name: object, known: Iterable[str]) -> SettingError:
    """The error for a misspelt name, with the nearest right one."""
    choices = sorted(known)
    lowered = {choice.lower(): choice for choice in choices}
    nearest = difflib.get_close_matches(name[:100].lower() if isinstance(name, str) else "", lowered, n=1)
    if nearest:
        advice = f"did you mean {lowered[nearest[0]]!r}?"
    else:
        advice = f"choose from {', '.join(choices)}" if choices else "there are none"
    return SettingError(f"unknown {what} {brief(name)}: {advice}")


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """Return `value` if it is an integer from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not low <= int(value) <= high:
        raise SettingError(f"{name} must be a whole number from {low} to {high}, not {brief(value)}")
    return int(value)
