import pytest
from hypothesis import given
from hypothesis import strategies as st

from snowball.errors import FileError
from snowball.support.files import text as text_files
from snowball.support.files.text import read_lines, read_text

LATIN = ["1. 11-15 ", "15×22 ", "{Zoë} ", "seed = 1", "\n", "*", "1", "xWBBx", "0.25,", "\u00a0", "½"]
WINDOWS = [*LATIN, "22\u201318 ", "\u201cquick\u201d"]
ANY = [*WINDOWS, "山田", "Иванов", "# coding: cp1252\n"]


@pytest.mark.parametrize(
    ("encoding", "pieces"),
    [
        *((encoding, ANY) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32")),
        ("latin-1", LATIN),
        ("cp1252", WINDOWS),
    ],
)
@given(data=st.data())
def test_text_reads_the_same_in_each_encoding(tmp_path_factory, encoding, pieces, data):
    text = " ".join(data.draw(st.lists(st.sampled_from(pieces), max_size=12))) + "."
    path, end = tmp_path_factory.mktemp("text") / "file", data.draw(st.sampled_from(["\n", "\r\n", "\r"]))
    path.write_bytes(text.replace("\n", end).encode(encoding))
    assert read_text(path) == "\n".join(read_lines(path)) == text


def test_a_byte_that_windows_lacks_is_no_obstacle(tmp_path):
    (tmp_path / "dos").write_bytes(b"{M\x81ller} 11-15\r\n")
    assert read_text(tmp_path / "dos") == "{M\x81ller} 11-15\n"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("read", [read_text, read_lines])
def test_wide_text_without_its_mark_is_refused_and_not_garbled(tmp_path, encoding, read):
    (tmp_path / "wide").write_bytes("11\u201315".encode(encoding))
    with pytest.raises(FileError, match="UTF-16 with no byte order mark; save it as UTF-8"):
        list(read(tmp_path / "wide"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("shift", range(4))
def test_a_file_longer_than_its_sample_keeps_its_encoding(tmp_path, monkeypatch, encoding, shift):
    monkeypatch.setattr(text_files, "_SAMPLE_BYTES", 4096)
    lines = ["x" * shift, *["a tag: 山😀😀😀😀"] * 500]
    (tmp_path / "long").write_bytes("\n".join(lines).encode(encoding))
    assert list(read_lines(tmp_path / "long")) == lines
