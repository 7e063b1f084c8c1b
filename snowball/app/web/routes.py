"""The page's requests. Each change answers with the new state, and each refusal with one line."""

import mimetypes
from typing import Any, TypeVar

from flask import Flask, Response, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from snowball.app.web import advice, first_release, pictures, records
from snowball.app.web.guards import guard
from snowball.app.web.history import History
from snowball.app.web.roster import Roster, Seat
from snowball.app.web.table import Table
from snowball.engine.game.guide import guide_of
from snowball.engine.game.interface import Board
from snowball.errors import SettingError, SnowballError, whole_number
from snowball.support.files.text import decoded
from snowball.support.limits import MAX_TEXT_BYTES
from snowball.support.settings import checked

# Short, since a page that has closed keeps one of the server's threads for this long.
_POLL_SECONDS = 2.0
T = TypeVar("T")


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
    guard(app, port)

    def state() -> dict[str, Any]:
        return first_release.state(roster.game, table.state() or {})

    def seats() -> list[Seat]:
        names = first_release.SEATS if _optional("first", dict) is None else ("first", "second")
        return [roster.seat(_required(name, dict)) for name in names]

    def board() -> Board:
        return roster.game.board(_optional("fen", str))

    @app.errorhandler(SnowballError)
    def refuse(error: SnowballError) -> ResponseReturnValue:
        return {"error": str(error)}, 400

    @app.errorhandler(HTTPException)
    def explain(error: HTTPException) -> ResponseReturnValue:
        too_large = f"a request may hold at most {MAX_TEXT_BYTES:,} bytes"
        return {"error": too_large if error.code == 413 else error.description}, error.code or 500

    @app.get("/")
    def page() -> ResponseReturnValue:
        return app.send_static_file("index.html")

    @app.get("/api/state")
    def watch() -> ResponseReturnValue:
        table.open()
        changed = table.state(request.args.get("seen", type=int), _POLL_SECONDS)
        return first_release.state(roster.game, changed) if changed else ("", 204)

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
        text = table.save(_required("text", str))
        return state() | {"file": text}

    @app.post("/api/position")
    def position() -> ResponseReturnValue:
        return first_release.position(roster.game, pictures.position(board()))

    @app.post("/api/fen")
    def fen() -> ResponseReturnValue:
        turn = whole_number("turn", _required("turn", int), 0, 1)
        drawn, hands = _required("drawn", dict[str, str]), _required("hands", tuple[int, int])
        return {"fen": guide_of(roster.game.board()).fen_of(drawn, turn, hands)}

    @app.post("/api/refusal")
    def refusal() -> ResponseReturnValue:
        return {"reason": advice.refusal(board(), _required("clicks", list[str]), _required("place", str))}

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
