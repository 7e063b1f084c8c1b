"""A finger for Firefox. Playwright's taps never reach it, so these go by WebDriver BiDi itself."""

import contextlib
import itertools
import json
import re
import subprocess

import pytest

from tests.browsers import PATIENCE_MS, PHONE, program_of


class TouchedPage:
    """It has the few methods of Playwright's page that a game by touch needs."""

    def __init__(self, socket):
        self._socket, self._numbers, self.touchscreen = socket, itertools.count(), self
        self._ask("session.new", capabilities={})
        self._tab = self._ask("browsingContext.create", type="tab")["context"]
        self._ask("browsingContext.setViewport", context=self._tab, viewport=PHONE["viewport"])

    def _ask(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._numbers), "method": method, "params": params}))
        answer = json.loads(self._socket.recv())
        assert answer["type"] == "success", answer
        return answer["result"]

    def goto(self, url):
        self._ask("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def evaluate(self, function, argument=None):
        script = f"(async () => JSON.stringify(await ({function})({json.dumps(argument)}) ?? null))()"
        done = self._ask(
            "script.evaluate", expression=script, target={"context": self._tab}, awaitPromise=True
        )
        assert done["type"] == "success", done["exceptionDetails"]["text"]
        return json.loads(done["result"]["value"])

    def tap(self, x, y):
        steps = [{"type": "pointerMove", "x": round(x), "y": round(y)}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        finger = {"type": "pointer", "id": "finger", "parameters": {"pointerType": "touch"}, "actions": steps}
        self._ask("input.performActions", context=self._tab, actions=[finger])


@contextlib.contextmanager
def touched_page(profile):
    websocket = pytest.importorskip("websocket", reason="websocket-client is not installed")
    command = [program_of("firefox"), "--headless", "--remote-debugging-port=0", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as firefox:
        try:
            address = next(found[0] for line in firefox.stderr if (found := re.search(r"ws://\S+", line)))
            socket = websocket.create_connection(
                f"{address}/session", PATIENCE_MS / 1000, suppress_origin=True
            )
            with contextlib.closing(socket):
                yield TouchedPage(socket)
        finally:
            firefox.terminate()
