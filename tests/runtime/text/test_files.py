import bz2
import gzip
import lzma

import pytest

from jiexi.errors import InputError
from jiexi.text.files import read_lines

TEXT = "第一行\n\n第三行\u2028还是第三行\n"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.txt", TEXT.encode()),
        ("a.txt", TEXT.rstrip("\n").encode("utf-8-sig")),
        ("a.txt", TEXT.replace("\n", "\r\n").encode("utf-16")),
        ("a.txt", ("\ufeff" + TEXT.replace("\n", "\r")).encode("utf-16-be")),
        ("a.GZ", gzip.compress(TEXT.encode())),
        ("a.bz2", bz2.compress(TEXT.encode())),
        ("a.txt.xz", lzma.compress(TEXT.encode("utf-16"))),
    ],
    ids=range(7),
)
def test_files_as_people_save_them(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert list(read_lines(tmp_path / name)) == TEXT.split("\n")[:-1]


def test_lines_span_reads(tmp_path):
    lines = ["长" * 200_000, *["短句"] * 100_000]
    (tmp_path / "a").write_bytes("\r\n".join(lines).encode())
    assert list(read_lines(tmp_path / "a")) == lines


def test_other_encodings_are_named_not_guessed(tmp_path):
    (path := tmp_path / "a.txt").write_bytes("ok\n中文".encode("gbk"))
    with pytest.raises(InputError, match=r"a\.txt, line 2, byte 3.*--encoding gb18030"):
        list(read_lines(path))
    assert list(read_lines(path, "gb18030")) == ["ok", "中文"]


def test_a_truncated_archive_is_an_error(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(TEXT.encode() * 99)[:-9])
    with pytest.raises(InputError, match=r"a\.gz: cannot be read"):
        list(read_lines(tmp_path / "a.gz"))
