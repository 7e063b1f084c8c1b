"""What keeps other sites from driving the board, or reading it."""

from flask import Flask, Response, abort, request

from snowball.support.limits import MAX_TEXT_BYTES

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


def guard(app: Flask, port: int) -> None:
    app.config["MAX_CONTENT_LENGTH"] = MAX_TEXT_BYTES
    names = ("127.0.0.1", "localhost")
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
