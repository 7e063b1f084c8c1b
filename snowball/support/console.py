"""How every command behaves: one line for bad input, and a prompt end on Ctrl-C, SIGTERM or SIGHUP."""

import argparse
import contextlib
import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NoReturn

from snowball.errors import ClusterError, SnowballError, WriteError

_GRACE_SECONDS = 1.2
_way_on = [""]


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when a flag is added.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {' '.join(message.split())} (see {self.prog} --help)\n")


class _Signalled(KeyboardInterrupt):
    """Ctrl-C, SIGTERM from a batch system, or SIGHUP from a terminal. Its argument is the exit status."""


def resumes_with(command: str) -> None:
    """From now on, a stop or an outside fault also says how to go on."""
    _way_on[0] = f" Go on with: {command}"


def _say_stopped() -> None:
    with contextlib.suppress(OSError):  # the terminal may have closed
        print(f"\nStopped.{_way_on[0]}", file=sys.stderr, flush=True)


def _leave(status: int) -> None:
    _say_stopped()
    os._exit(status)


def _stopping_signals() -> list[int]:
    """Windows has no SIGHUP, and under `nohup` it must stay ignored."""
    hangup = getattr(signal, "SIGHUP", None)
    hangups = [hangup] if hangup and signal.getsignal(hangup) != signal.SIG_IGN else []
    return [signal.SIGINT, signal.SIGTERM, *hangups]


@contextlib.contextmanager
def _prompt_interrupts() -> Iterator[None]:
    """The compiler can delay or swallow KeyboardInterrupt, so a timer ends the process if it lingers."""
    status: list[int] = []
    watchdog = threading.Timer(_GRACE_SECONDS, lambda: _leave(*status))
    watchdog.daemon = True

    def interrupt(number: int, frame: object) -> None:
        if not status:
            status.append(128 + number)
            watchdog.start()
            raise _Signalled(*status)

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = {number: signal.signal(number, interrupt) for number in _stopping_signals()}
    try:
        yield
    except Exception:
        # Code that was interrupted may fail in its own way.
        if not status:
            raise
        raise _Signalled(*status) from None
    finally:
        watchdog.cancel()
        for number, handler in previous.items():
            signal.signal(number, handler)


def run_command(parser: Parser, arguments: Sequence[str] | None) -> int:
    """Parse, call the `run` that the parser sets, and return the exit status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments:
        parser.print_help(sys.stderr)
        return 2
    options = parser.parse_args(arguments)
    _way_on[0] = ""
    warnings.formatwarning = lambda message, *_, **__: f"{parser.prog}: warning: {message}\n"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a name that the terminal's encoding lacks
    try:
        with _prompt_interrupts():
            options.run(options)
            sys.stdout.flush()
    except KeyboardInterrupt as stop:
        _say_stopped()
        return stop.args[0] if isinstance(stop, _Signalled) else 130
    except MemoryError:
        print(f"{parser.prog}: there is not enough memory for this.{_way_on[0]}", file=sys.stderr)
        return 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (SnowballError, OSError) as error:
        may_pass = isinstance(error, ClusterError | OSError | WriteError)
        way_on = f".{_way_on[0]}" if may_pass and _way_on[0] else ""
        print(f"{parser.prog}: {' '.join(str(error).splitlines())}{way_on}", file=sys.stderr)
        return 1
    return 0
