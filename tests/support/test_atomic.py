"""A file is replaced whole, and otherwise as a shell's `>` would write it."""

import os
import stat
import subprocess
import sys

import pytest

from snowball.errors import WriteError
from snowball.support.files.atomic import PARTIAL, replacing, write_text

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and modes")


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old.csv").write_text("old")
    return tmp_path / "old.csv"


@posix
@pytest.mark.parametrize("target", ["old.csv", "not-yet.csv"])
def test_a_symbolic_link_is_written_through(tmp_path, old, target):
    (link := tmp_path / "link").symlink_to(target)
    write_text(link, "new")
    assert link.is_symlink() and (tmp_path / target).read_text() == "new"


@posix
def test_a_named_pipe_is_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_text(pipe, "new")
        assert reader.read() == "new"
    assert pipe.is_fifo()


@posix
def test_standard_output_that_goes_to_a_file_keeps_what_was_printed(old):
    code = "from snowball.support.files.atomic import *; print(1); write_text('/dev/stdout', '2'); print(3)"
    with old.open("a") as file:
        subprocess.run([sys.executable, "-c", code], stdout=file, check=True)
    assert old.read_text() == "old1\n23\n"


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_the_mode_is_kept_from_the_first_byte(tmp_path, old, mode):
    old.chmod(mode)
    with replacing(old):
        assert [stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir()] == [mode, mode]
    assert stat.S_IMODE(old.stat().st_mode) == mode


def test_a_users_own_partial_file_is_left_alone(tmp_path, old):
    (theirs := tmp_path / "old.csv.partial").write_text("mine")
    with replacing(old):
        (ours,) = set(tmp_path.iterdir()) - {old, theirs}
        assert ours.name.startswith(".old.csv") and ours.name.endswith(PARTIAL)
    assert theirs.read_text() == "mine"


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path, old):
    with pytest.raises(KeyboardInterrupt), replacing(old) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def refuse_replacing(monkeypatch, refusals):
    """As Windows does while a reader has the file open."""
    replace, refusals = os.replace, iter(refusals)

    def reluctant(source, target):
        if next(refusals):
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", reluctant)


def test_both_moves_wait_for_a_reader(tmp_path, old, monkeypatch):
    refuse_replacing(monkeypatch, [True, True, False] * 2)
    with replacing(old, backup=tmp_path / "backup") as file:
        file.write(b"new")
    assert (old.read_text(), (tmp_path / "backup").read_text()) == ("new", "old")


def test_a_reader_that_stays_gets_one_line(old, monkeypatch):
    refuse_replacing(monkeypatch, [True] * 1000)
    with pytest.raises(WriteError, match="access is denied"):
        write_text(old, "new")
    assert old.read_text() == "old"
