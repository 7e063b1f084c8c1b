"""Importing the code that a user names. Nothing read from a data file is passed here."""

import importlib
import os
import re
import sys
import traceback
from pathlib import Path
from types import ModuleType

from snowball.errors import SettingError, SnowballError, brief, unknown

_REFERENCE = re.compile(r"(.+\.py|[^\W\d][\w.]*):([^\W\d]\w*)")
# The settings of a recipe that may name code.
TAKES_CODE = re.compile(
    r"(populations\.\w+\.)?(strategy(\.(kind|select|mate|mutate))?|fitness(\.(function|pairings))?)"
)
_imported: dict[str, ModuleType] = {}


def is_ours(module: str) -> bool:
    return module.partition(".")[0] in ("snowball", "morris")


def is_reference(text: str) -> bool:
    """Whether text has the form `module:name` or `file.py:name`."""
    return bool(_REFERENCE.fullmatch(text)) and not os.path.exists(text)


def import_module(name: str) -> ModuleType:
    """A module, found in the current folder too, or a `.py` file."""
    is_file = name.endswith(".py")
    if is_file and not os.path.isfile(name):
        raise SettingError(f"there is no file {brief(name, 200)}")
    folder = str(Path(name).resolve().parent) if is_file else os.getcwd()
    sys.path.insert(0, folder)
    try:
        module = importlib.import_module(Path(name).stem if is_file else name)
    except SnowballError:
        raise
    except Exception as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
        place = f" ({frames[0].filename}, line {frames[0].lineno})" if frames else ""
        raise SettingError(f"cannot import {name}: {type(error).__name__}: {error}{place}") from error
    finally:
        sys.path.remove(folder)
    if is_file and Path(module.__file__ or "").resolve() != Path(name).resolve():
        raise SettingError(
            f"cannot import {name}: another module is called {module.__name__}; rename the file"
        )
    _imported[module.__name__] = module
    return module


def imported_by_user(name: str) -> ModuleType | None:
    """A module that was named to `import_module`. Only in these may a data file's name be looked up."""
    return _imported.get(Path(name).stem if name.endswith(".py") else name)


def import_reference(text: str) -> object:
    if not (found := _REFERENCE.fullmatch(text)):
        raise SettingError(f"{brief(text)} is not of the form module:name or file.py:name")
    names = vars(import_module(found[1]))
    if found[2] not in names:
        raise unknown(f"name in {found[1]}", found[2], [name for name in names if not name.startswith("_")])
    return names[found[2]]
