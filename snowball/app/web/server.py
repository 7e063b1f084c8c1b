"""The page's requests, served on this machine only.

Each change answers with the new state, and each refusal with one line.
"""

import contextlib
import logging
import mimetypes
import socket
import threading
from collections.abc import Iterator
from typing import Any, TypeVar

import waitress
from flask import Flask, Response, abort, request
from flask.typing import ResponseReturnValue
from waitress import wasyncore
from werkzeug.exceptions import HTTPException

from snowball.app.web import pictures, records, view
from snowball.app.web.history import History
from snowball.app.web.roster import Roster, Seat
from snowball.app.web.table import Table
from snowball.engine.compiled.diagnosis import raised
from snowball.engine.game.guide import guide_of
from snowball.engine.game.interface import Board
from snowball.errors import SettingError, SnowballError, whole_number
from snowball.support.files.text import decoded
from snowball.support.limits import MAX_TEXT_BYTES
from snowball.support.settings import checked

_HOST = "127.0.0.1"
_THREADS = 16
# JSON may take six bytes to write one character of a text.
_MOST_BYTES = 7 * MAX_TEXT_BYTES
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
# Short, since a page that has closed keeps one of the server's threads for this long.
_POLL_SECONDS = 2.0
T = TypeVar("T")


def _guard(app: Flask, port: int) -> None:
    """Keep other sites from driving the board, or reading it."""
    app.config["MAX_CONTENT_LENGTH"] = _MOST_BYTES
    names = (_HOST, "localhost")
    hosts = {f"{name}:{port}" for name in names} | set(names if port == 80 else ())

    @app.before_request
    def refuse_other_sites() -> None:
        host = request.headers.get("Host", "").lower()
        if host not in hosts:  # a site can point its own name at this address
            abort(403, f"this board answers only at http://127.0.0.1:{port}/")
        is_foreign = request.headers.get("Origin", f"http://{host}") != f"http://{host}"
        is_linked = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        if is_foreign or (is_linked and request.path != "/"):
            abort(403, "other sites may not use this board")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response


def _optional(name: str, kind: type[T]) -> T | None:
    try:
        body = request.get_json()
    except RecursionError:
        body = None
    if not isinstance(body, dict):
        raise SettingError("a request is one JSON object")
    return checked(name, body.get(name), kind | None)


def _required(name: str, kind: type[T]) -> T:
    if (value := _optional(name, kind)) is None:
        raise SettingError(f"the request has no {name}")
    return value


def create_app(table: Table, roster: Roster, port: int) -> Flask:
    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, and modules then do not load
    app = Flask(__name__)
    _guard(app, port)

    def state() -> dict[str, Any]:
        return table.state() or {}

    def seats() -> list[Seat]:
        return [roster.seat(_required(name, dict)) for name in ("first", "second")]

    def board() -> Board:
        return roster.game.board(_optional("fen", str))

    @app.errorhandler(Exception)
    def refuse(error: Exception) -> ResponseReturnValue:
        """What is not a refusal is most likely a fault in the user's game."""
        if isinstance(error, SnowballError):
            return {"error": str(error)}, 400
        return {"error": raised(error)}, 500

    @app.errorhandler(HTTPException)
    def explain(error: HTTPException) -> ResponseReturnValue:
        too_large = f"a text may hold at most {MAX_TEXT_BYTES:,} characters"
        return {"error": too_large if error.code == 413 else error.description}, error.code or 500

    @app.get("/")
    def page() -> ResponseReturnValue:
        return app.send_static_file("index.html")

    @app.get("/api/state")
    def watch() -> ResponseReturnValue:
        table.open()
        return table.state(request.args.get("seen", type=int), _POLL_SECONDS) or ("", 204)

    @app.get("/api/players")
    def players() -> ResponseReturnValue:
        return roster.to_dict()

    @app.get("/api/pdn")
    def save() -> ResponseReturnValue:
        return Response(table.pdn(), mimetype="text/plain")

    @app.post("/api/pdn")
    def load() -> ResponseReturnValue:
        history = records.load(roster.game, _required("text", str), _required("number", int))
        table.start(history, [Seat(), Seat()])
        return state()

    @app.post("/api/text")
    def text() -> ResponseReturnValue:
        return {"text": decoded(request.get_data())}

    @app.post("/api/contents")
    def contents() -> ResponseReturnValue:
        return {"games": records.contents(roster.game, _required("text", str))}

    @app.post("/api/save")
    def save_edited() -> ResponseReturnValue:
        return {"isWhole": table.save(_required("text", str))}

    @app.post("/api/review")
    def review() -> ResponseReturnValue:
        table.review()
        return state()

    @app.post("/api/position")
    def position() -> ResponseReturnValue:
        return pictures.position(board())

    @app.post("/api/fen")
    def fen() -> ResponseReturnValue:
        turn = whole_number("turn", _required("turn", int), 0, 1)
        drawn, hands = _required("drawn", dict[str, str]), _required("hands", tuple[int, int])
        return {"fen": guide_of(roster.game.board()).fen_of(drawn, turn, hands)}

    @app.post("/api/refusal")
    def refusal() -> ResponseReturnValue:
        return {"reason": view.refusal(board(), _required("clicks", list[str]), _required("place", str))}

    @app.post("/api/values")
    def values() -> ResponseReturnValue:
        return {"moves": pictures.true_values(board())}

    @app.post("/api/new")
    def new_game() -> ResponseReturnValue:
        table.start(History.starting(_optional("fen", str), roster.game), seats())
        return state()

    @app.post("/api/seats")
    def change_players() -> ResponseReturnValue:
        table.start(None, seats())
        return state()

    @app.post("/api/move")
    def move() -> ResponseReturnValue:
        table.move(_required("move", str), _required("fen", str))
        return state()

    @app.post("/api/pause")
    def pause() -> ResponseReturnValue:
        table.pause(_required("paused", bool))
        return state()

    @app.post("/api/step")
    def step() -> ResponseReturnValue:
        table.pause(False, is_stepping=True)
        return state()

    @app.post("/api/redo")
    def redo() -> ResponseReturnValue:
        table.redo()
        return state()

    @app.post("/api/take-back")
    def take_back() -> ResponseReturnValue:
        table.take_back(_optional("plies", int), bool(_optional("holdsEngine", bool)))
        return state()

    return app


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
        max_request_body_size=4 * _MOST_BYTES,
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
