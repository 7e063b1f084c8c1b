import signal
import sys

import pytest

from snowball.support.console import Parser, run_command


@pytest.mark.skipif(sys.platform == "win32", reason="has no SIGHUP")
@pytest.mark.parametrize(("inherited", "status"), [(lambda *_: None, 129), (signal.SIG_IGN, 0)])
def test_a_hangup_stops_a_command_except_under_nohup(inherited, status):
    parser = Parser()
    parser.add_argument("word")
    parser.set_defaults(run=lambda options: signal.raise_signal(signal.SIGHUP))
    usual = signal.signal(signal.SIGHUP, inherited)
    try:
        assert run_command(parser, ["go"]) == status
    finally:
        assert signal.signal(signal.SIGHUP, usual) == inherited
