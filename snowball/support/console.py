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
from dataclasses import dataclass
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


@dataclass
class _Stopping:
    status: int = 0  # to exit with, once a signal has come
    is_held: bool = False  # whether a signal must wait
    has_time: bool = False  # whether the command may take as long as it needs to stop


_stopping = _Stopping()


def take_time() -> None:
    """Call this while cleaning up. If a signal is the cause, the watchdog lets finished work be saved."""
    if _stopping.status and sys.exception():
        _stopping.has_time = True


@contextlib.contextmanager
def signals_held() -> Iterator[None]:
    """Around the writing of results: a signal takes effect when they are written."""
    earlier, _stopping.is_held, _stopping.has_time = _stopping.status, True, True
    try:
        yield
    finally:
        _stopping.is_held, _stopping.has_time = False, bool(_stopping.status)
    if _stopping.status and not earlier:
        raise _Signalled(_stopping.status)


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

    def end_a_lingering_stop() -> None:
        if not _stopping.has_time:
            _leave(_stopping.status)

    watchdog = threading.Timer(_GRACE_SECONDS, end_a_lingering_stop)
    watchdog.daemon = True

    def interrupt(number: int, frame: object) -> None:
        if not _stopping.status:
            _stopping.status = 128 + number
            watchdog.start()
            if not _stopping.is_held:
                raise _Signalled(_stopping.status)
        elif number == signal.SIGINT and watchdog.finished.is_set():
            _leave(_stopping.status)  # the user will not wait any longer

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = {number: signal.signal(number, interrupt) for number in _stopping_signals()}
    try:
        yield
    except Exception:
        # Code that was interrupted may fail in its own way.
        if not _stopping.status:
            raise
        raise _Signalled(_stopping.status) from None
    finally:
        watchdog.cancel()
        _stopping.status, _stopping.has_time = 0, False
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
