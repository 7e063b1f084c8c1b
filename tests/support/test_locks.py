"""One writer at a time, also where the file system has no `flock`, as on some clusters."""

import errno
import os
import subprocess
import sys

import pytest

from snowball.errors import FileError
from snowball.support.files.outputs import sole_writer

fcntl = pytest.importorskip("fcntl")
pytestmark = pytest.mark.filterwarnings("ignore:flock not supported")

DIES_HOLDING_THE_LOCK = """
import errno, fcntl, os, pathlib, sys
from snowball.support.files.outputs import sole_writer

def flock(*_):
    raise OSError(errno.ENOSYS, "no flock")

fcntl.flock = flock
with sole_writer(pathlib.Path(sys.argv[1])):
    os._exit(9)
"""


def fail_flock(monkeypatch, number):
    def flock(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(fcntl, "flock", flock)


@pytest.mark.parametrize("has_flock", [True, False])
def test_a_second_writer_is_refused_until_the_first_is_done(tmp_path, monkeypatch, has_flock):
    if not has_flock:
        fail_flock(monkeypatch, errno.ENOSYS)
    for _ in range(2):
        with sole_writer(tmp_path), pytest.raises(FileError, match="another process"), sole_writer(tmp_path):
            pass


def test_with_no_flock_a_dead_writers_lock_is_freed(tmp_path, monkeypatch):
    died = subprocess.run([sys.executable, "-c", DIES_HOLDING_THE_LOCK, tmp_path], capture_output=True)
    assert died.returncode == 9
    fail_flock(monkeypatch, errno.ENOSYS)
    with sole_writer(tmp_path):
        assert str(os.getpid()) in (tmp_path / ".lock").read_text()


def test_a_lock_service_that_is_down_is_not_taken_for_another_writer(tmp_path, monkeypatch):
    fail_flock(monkeypatch, errno.ENOLCK)
    with pytest.raises(FileError, match="no locks available"), sole_writer(tmp_path):
        pass
