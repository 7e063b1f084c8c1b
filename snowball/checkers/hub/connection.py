"""The client's line to an engine's process, on which every wait has an end."""

import contextlib
import os
import queue
import signal
import subprocess
import tempfile
import threading
import time
import weakref
from typing import IO

from snowball.checkers.hub.lines import read_line
from snowball.checkers.protocol.process import last_words
from snowball.errors import Forfeit, brief

_ANSWERS = ("wait", "ready", "pong", "done", "error")
_LINE_BYTES = 65_536
_EXIT_SECONDS = 2.0
# An answer and its arguments, or None at the end of the output.
_Heard = tuple[str, dict[str, str]] | None


def _listen(output: IO[bytes], heard: queue.SimpleQueue[_Heard]) -> None:
    """All is read as it comes, since a full pipe would block the engine."""
    with output:
        while line := output.readline(_LINE_BYTES):
            word, arguments = read_line(line.decode(errors="replace"))
            if word in _ANSWERS:
                heard.put((word, arguments))
    heard.put(None)


def _kill(process: subprocess.Popen[bytes], errors: IO[bytes]) -> None:
    # Its whole group, as the command may be a script that starts the engine.
    if os.name == "posix":
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
    for file in filter(None, (process.stdin, errors)):
        file.close()


class Connection:
    """`kill` may come from any thread. It also comes when this is dropped, or Python exits."""

    def __init__(self, command: list[str]) -> None:
        self._errors, pipe = tempfile.TemporaryFile(), subprocess.PIPE  # noqa: SIM115
        try:
            self._process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=self._errors, start_new_session=True
            )
        except (OSError, ValueError) as error:
            self._errors.close()
            raise Forfeit(f"its program did not start: {error}") from None
        self.kill = weakref.finalize(self, _kill, self._process, self._errors)
        self._heard: queue.SimpleQueue[_Heard] = queue.SimpleQueue()
        threading.Thread(target=_listen, args=[self._process.stdout, self._heard], daemon=True).start()

    def send(self, *lines: str) -> None:
        """If the program has gone, the next `expect` says so."""
        assert self._process.stdin
        with contextlib.suppress(OSError, ValueError):
            os.write(self._process.stdin.fileno(), "".join(f"{line}\n" for line in lines).encode())

    def expect(self, answer: str, seconds: float, lateness: str = "") -> dict[str, str]:
        """The arguments of the next such answer, or `Forfeit`. Under `error` is any complaint before it."""
        deadline, complaint = time.monotonic() + seconds, ""
        while True:
            try:
                if (left := deadline - time.monotonic()) <= 0:
                    raise queue.Empty
                heard = self._heard.get(timeout=min(left, threading.TIMEOUT_MAX))
            except queue.Empty:
                reason = lateness or f"it timed out: no {answer} in {seconds:g} s"
                raise Forfeit(reason + complaint) from None
            if heard is None:
                raise Forfeit(self._ending() + complaint)
            word, arguments = heard
            if word == answer:
                return arguments | {"error": complaint}
            if word == "error":
                complaint = f"; it said {brief(arguments.get('message', ''), 200)}"

    def _ending(self) -> str:
        try:
            status = self._process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            return "its program closed its output"
        return ": ".join([f"its program exited with status {status}", *last_words(self._errors)])

    def quit(self) -> None:
        try:
            self.send("quit")
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_EXIT_SECONDS)
        finally:
            self.kill()
