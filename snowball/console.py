"""How every command behaves: one line for bad input, and a prompt end on Ctrl-C."""

import argparse
import contextlib
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from typing import Any, NoReturn

from snowball.errors import SnowballError

_GRACE_SECONDS = 1.2
_farewell = ["Stopped."]


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when a flag is added.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {' '.join(message.split())} (see {self.prog} --help)\n")


def say_when_stopped(message: str) -> None:
    _farewell[0] = message


def _leave(code: int) -> None:
    print(f"\n{_farewell[0]}", file=sys.stderr, flush=True)
    os._exit(code)


@contextlib.contextmanager
def _prompt_interrupts() -> Iterator[None]:
    """The compiler can delay or swallow KeyboardInterrupt, so a timer ends the process if it lingers."""
    watchdog = threading.Timer(_GRACE_SECONDS, _leave, [130])
    watchdog.daemon = True

    def interrupt(number: int, frame: object) -> None:
        if watchdog.ident is None:
            watchdog.start()
            raise KeyboardInterrupt

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    except Exception:
        # Code that was interrupted may fail in its own way.
        if watchdog.ident is None:
            raise
        raise KeyboardInterrupt from None
    finally:
        watchdog.cancel()
        signal.signal(signal.SIGINT, previous)


def run_command(parser: Parser, arguments: Sequence[str] | None) -> int:
    """Parse, call the `run` that the parser sets, and return the exit status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments:
        parser.print_help(sys.stderr)
        return 2
    options = parser.parse_args(arguments)
    say_when_stopped("Stopped.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a name that the terminal's encoding lacks
    try:
        with _prompt_interrupts():
            options.run(options)
            sys.stdout.flush()
    except SnowballError as error:
        print(f"{parser.prog}: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(f"\n{_farewell[0]}", file=sys.stderr)
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0
