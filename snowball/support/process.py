"""Another engine's program: checking its command, starting it, and making sure that it ends."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import weakref
from collections.abc import Sequence
from typing import IO, Annotated

from msgspec import Meta

from snowball.errors import Forfeit, SettingError, brief

Command = Sequence[str | os.PathLike[str]]
Seconds = Annotated[float, Meta(gt=0, description="a number of seconds above 0")]
EXIT_SECONDS = 2.0
_TAIL_BYTES = 300


def checked_command(command: Command) -> list[str]:
    is_list = isinstance(command, list | tuple) and all(isinstance(w, str | os.PathLike) for w in command)
    if not (is_list and command):
        raise SettingError(f"command is a list of a program and its arguments, not {brief(command)}")
    words = [os.fspath(word) for word in command]
    if not shutil.which(words[0]):
        raise SettingError(f"there is no program {brief(words[0], 200)}")
    return words


def _kill(process: subprocess.Popen[bytes], errors: IO[bytes]) -> None:
    # With its group, if it leads one, as the command may be a script that starts the engine.
    if os.name == "posix":
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
    for file in filter(None, (process.stdin, errors)):
        file.close()


class Program:
    """A running program. If it is `piped`, we write to its `input` and read its `output`.

    `kill` may come from any thread. It also comes when this is dropped, or Python exits.
    """

    def __init__(self, command: list[str], piped: bool = False) -> None:
        # A file, since a pipe that nobody reads fills up and blocks the program.
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        stream = subprocess.PIPE if piped else subprocess.DEVNULL
        try:
            # With no pipe to tell it that we have died, a program must stay where a closing terminal ends it.
            self._process = subprocess.Popen(
                command, stdin=stream, stdout=stream, stderr=self._errors, start_new_session=piped
            )
        except (OSError, ValueError) as error:
            self._errors.close()
            raise Forfeit(f"its program did not start: {error}") from None
        self.input, self.output = self._process.stdin, self._process.stdout
        self.kill = weakref.finalize(self, _kill, self._process, self._errors)

    def _exits_within(self, seconds: float) -> bool:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
        return self._process.returncode is not None

    def _last_words(self) -> list[str]:
        """The last line, if any, of its standard error."""
        with contextlib.suppress(ValueError):  # closed on another thread
            self._errors.seek(max(0, self._errors.seek(0, os.SEEK_END) - _TAIL_BYTES))
            return self._errors.read().decode(errors="replace").strip().splitlines()[-1:]
        return []

    def ending(self, patience: float = 0.0) -> str | None:
        """How it exited, or None if it still runs after `patience` seconds."""
        if not self._exits_within(patience):
            return None
        return ": ".join([f"its program exited with status {self._process.returncode}", *self._last_words()])

    def stop(self, grace: float) -> None:
        """Give it `grace` seconds to exit by itself, then ask it to, and then kill it."""
        try:
            if not self._exits_within(grace):
                self._process.terminate()
                self._exits_within(EXIT_SECONDS)
        finally:
            self.kill()
