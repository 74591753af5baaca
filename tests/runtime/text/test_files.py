import bz2
import gzip
import lzma
import tarfile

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


COMPRESS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress}
LONG = "".join(f"第{i}行\n" for i in range(30_000))


@pytest.mark.parametrize("suffix", COMPRESS)
@pytest.mark.parametrize("padding", [0, 4, 300_000])
def test_every_stream_is_read(tmp_path, suffix, padding):
    texts = [LONG, "", "a\n" * (1 << 17), TEXT]  # the third fills one block exactly
    path = tmp_path / f"a.{suffix}"
    path.write_bytes(b"".join(COMPRESS[suffix](text.encode()) + bytes(padding) for text in texts))
    assert list(read_lines(path)) == "".join(texts).split("\n")[:-1]


@pytest.mark.parametrize("suffix", COMPRESS)
def test_damage_anywhere_is_called_damage(tmp_path, suffix):
    stream = COMPRESS[suffix](LONG[:9000].encode())
    flipped = [stream[:i] + bytes([stream[i] ^ 0x55]) + stream[i + 1 :] for i in (0, 40, 400, -2)]
    path = tmp_path / f"a.{suffix}"
    for data in [b"", b"plain\n", stream + b"junk", *(stream + bad + stream for bad in flipped)]:
        path.write_bytes(data)
        with pytest.raises(InputError, match="cannot be read: it is damaged"):
            list(read_lines(path))


def test_bad_text_before_a_bad_checksum_is_called_damage(tmp_path):
    stored = gzip.compress(LONG.encode(), compresslevel=0)
    (path := tmp_path / "a.gz").write_bytes(stored[:50] + b"\xff" + stored[51:])
    with pytest.raises(InputError, match="it is damaged"):
        list(read_lines(path))
    path.write_bytes(gzip.compress(LONG.encode("gbk")))
    with pytest.raises(InputError, match=r"not valid utf-8\. .*--encoding gb18030"):
        list(read_lines(path))


@pytest.mark.parametrize(
    ("text", "saved_as", "named"),
    [
        ("恒裏～€", "cp950", "Big5"),
        ("朱镕基·𠮷", "gb18030", "GB2312"),
        ("𠮷", "gb18030", "cp936"),
        ("\ufeff中文", "gb18030", "gb18030"),
        ("\ufeff中文", "utf-32-le", "utf-32"),
        ("\ufeff中文", "utf-32-be", "utf-32-be"),
        ("\ufeff中文", "utf-8", "big5"),
    ],
)
def test_an_encoding_means_what_people_mean_by_it(tmp_path, text, saved_as, named):
    (tmp_path / "a").write_bytes(text.encode(saved_as))
    assert list(read_lines(tmp_path / "a", named)) == [text.lstrip("\ufeff")]


@pytest.mark.parametrize("name", ["", "nope", "hex", "rot13", "zlib", "undefined", "a\0", "utf-16"])
def test_a_bad_encoding_is_an_input_error(tmp_path, name):
    (tmp_path / "a").write_bytes(b"text")
    with pytest.raises(InputError, match="encoding"):
        list(read_lines(tmp_path / "a", name))


@pytest.mark.parametrize("end", ["\n", "\r", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("n_lines", [2, 100_000])
def test_the_line_of_a_bad_byte(tmp_path, end, encoding, n_lines):
    good = (f"上{end}" * n_lines).encode(encoding)  # in UTF-16, 上 holds the byte of a line feed
    (tmp_path / "a").write_bytes(good + b"\xdc\xdc..")
    with pytest.raises(InputError, match=f"line {n_lines + 1}, byte {len(good)}:"):
        list(read_lines(tmp_path / "a"))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (TEXT.encode("utf-32"), "is UTF-32"),
        (("\ufeff" + TEXT).encode("utf-32-be"), "is UTF-32"),
        (gzip.compress(b"a"), "gzip data"),
        (bz2.compress(b"a"), "bzip2 data"),
        (lzma.compress(b"a"), "xz data"),
        (b"PK\x03\x04\x14\x00", "xlsx"),
        (tarfile.TarInfo("a.txt").tobuf(), "an archive"),
    ],
    ids=range(7),
)
def test_other_kinds_of_file_are_named(tmp_path, data, cause):
    (tmp_path / "a.txt").write_bytes(data)
    with pytest.raises(InputError, match=cause) as caught:
        list(read_lines(tmp_path / "a.txt", "latin-1"))
    assert "gb18030" not in str(caught.value)
