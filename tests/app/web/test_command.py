import http.client
import json
import signal
import subprocess
import time
from urllib.parse import urlsplit

import pytest
from waitress.trigger import trigger

from snowball.app.cli.main import main
from snowball.app.web.server import listen, serving
from tests.paths import ROOT
from tests.small import command

MORRIS_RUN = ROOT / "generations/published/morris"


def test_it_serves_the_game_asked_for_until_ctrl_c(tmp_path):
    flags = "material --mode engines --time 3600 --fen W:W21-32:B1-12 --comm comm --port 0 --no-browser"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command("play", *flags.split()), cwd=tmp_path, **pipes) as server:
        try:
            address = urlsplit(server.stdout.readline().strip())
            assert address.hostname == "127.0.0.1", server.stderr.read()
            connection = http.client.HTTPConnection(address.netloc, timeout=120)
            connection.request("GET", "/api/state")
            state = json.load(connection.getresponse())
            connection.close()
            server.send_signal(signal.SIGINT)
            assert server.wait(120) == 130
        finally:
            server.kill()
        assert server.stderr.read().endswith("Ctrl-C stops it.\n\nStopped.\n")
    assert [seat["detail"] for seat in state["seats"]] == ["3600 s a move", "outside player"]
    assert state["steps"][0]["turn"] == 1


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ([str(MORRIS_RUN), "--game", "morris-nine"], "plays morris, not morris-nine"),
        (["--game", "othello", "--comm", "comm"], "plays checkers, not othello"),
        (["--fen", "nonsense"], "bad FEN"),
        (["--port", "70000"], "--port must be"),
        (["--depth", "0"], "depth must be"),
    ],
)
def test_bad_input_gets_one_line(capsys, arguments, reason):
    assert main(["play", "--no-browser", *arguments]) == 1
    (line,) = (line for line in capsys.readouterr().err.splitlines() if not line.startswith("Compiling"))
    assert reason in line


def test_a_taken_port_is_refused_if_asked_for_and_otherwise_passed_over(capsys):
    with listen(0) as taken:
        port = taken.getsockname()[1]
        assert main(["play", "--no-browser", "--port", str(port)]) == 1
        assert f"cannot serve on port {port}" in capsys.readouterr().err
        with listen(port, or_any=True) as other:
            assert other.getsockname()[1] != port


def test_the_server_stops_cleanly_while_its_loop_is_awake(lay_table, monkeypatch):
    pull = trigger._physical_pull

    def pull_twice(self):
        pull(self)  # as a finishing request does, just before the stop's own pull
        time.sleep(0.05)
        pull(self)

    monkeypatch.setattr(trigger, "_physical_pull", pull_twice)
    with listen(0) as listener:
        with serving(*lay_table(), listener):
            pass
        assert listener.fileno() == -1
