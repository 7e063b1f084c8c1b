"""Serving a table on this machine only."""

import contextlib
import logging
import socket
import threading
from collections.abc import Iterator
from typing import Any

import waitress
from waitress import wasyncore

from snowball.app.web.roster import Roster
from snowball.app.web.routes import create_app
from snowball.app.web.table import Table
from snowball.errors import SettingError, whole_number
from snowball.support.limits import MAX_TEXT_BYTES

_HOST = "127.0.0.1"
_THREADS = 16


def listen(port: int, or_any: bool = False) -> socket.socket:
    whole_number("--port", port, 0, 65_535)
    try:
        return socket.create_server((_HOST, port))
    except OSError as error:
        if or_any:
            return listen(0)
        reason = str(error.strerror).partition(" (")[0]
        raise SettingError(f"cannot serve on port {port}: {reason}") from None


@contextlib.contextmanager
def serving(table: Table, roster: Roster, listener: socket.socket) -> Iterator[str]:
    """Gives the board's address. The loop has its own thread, as waitress would swallow Ctrl-C."""
    logging.getLogger("waitress").setLevel(logging.ERROR)
    port = listener.getsockname()[1]
    channels: dict[int, Any] = {}
    server = waitress.create_server(
        create_app(table, roster, port),
        map=channels,
        sockets=[listener],
        threads=_THREADS,
        max_request_body_size=4 * MAX_TEXT_BYTES,
        log_socket_errors=False,
    )
    stopped = threading.Event()

    def serve() -> None:
        while not stopped.is_set():
            wasyncore.loop(timeout=1, map=channels, count=1)

    loop = threading.Thread(target=serve, daemon=True)
    loop.start()
    try:
        yield f"http://{_HOST}:{port}/"
    finally:
        table.close()
        server.task_dispatcher.shutdown(timeout=0.3)
        stopped.set()
        server.trigger.pull_trigger()
        # Only once the loop has ended, or the trigger could be closed before it is pulled.
        loop.join()
        wasyncore.close_all(channels)
