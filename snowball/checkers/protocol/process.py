"""Another engine's process, for the length of one game."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from typing import IO, Annotated

from msgspec import Meta

from snowball.errors import Forfeit, SettingError, brief

Command = Sequence[str | os.PathLike[str]]
Seconds = Annotated[float, Meta(gt=0, description="a number of seconds above 0")]
_STOP_SECONDS = 2.0
_TAIL_BYTES = 300


def checked_command(command: Command) -> list[str]:
    is_list = isinstance(command, list | tuple) and all(isinstance(w, str | os.PathLike) for w in command)
    if not (is_list and command):
        raise SettingError(f"command is a list of a program and its arguments, not {brief(command)}")
    words = [os.fspath(word) for word in command]
    if not shutil.which(words[0]):
        raise SettingError(f"there is no program {brief(words[0], 200)}")
    return words


def last_words(errors: IO[bytes]) -> list[str]:
    """The last line, if any, in the file that took a program's standard error."""
    with contextlib.suppress(ValueError):  # closed on another thread
        errors.seek(max(0, errors.seek(0, os.SEEK_END) - _TAIL_BYTES))
        return errors.read().decode(errors="replace").strip().splitlines()[-1:]
    return []


class EngineProcess:
    def __init__(self, command: list[str]) -> None:
        # A file, since a pipe that nobody reads fills up and blocks the program.
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self._process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=self._errors
            )
        except (OSError, ValueError) as error:
            self._errors.close()
            raise Forfeit(f"its program did not start: {error}") from None

    def ending(self) -> str | None:
        """How it exited, with its last words, or None while it runs."""
        if (status := self._process.poll()) is None:
            return None
        return ": ".join([f"its program exited with status {status}", *last_words(self._errors)])

    def stop(self, grace: float) -> None:
        """Give it `grace` seconds to exit by itself."""
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(grace)
            self._process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_STOP_SECONDS)
        finally:
            self._process.kill()
            self._process.wait()
            self._errors.close()
