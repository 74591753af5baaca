import random

import pytest

from helpers import command
from jiexi.cli.inputs import UnreadChunk, read_chunks
from jiexi.cli.progress import Progress
from jiexi.errors import InputError


@pytest.fixture(autouse=True)
def _small_parts(monkeypatch):
    monkeypatch.setattr("jiexi.cli.parts._PART_BYTES", 7)


def chunks_of(paths, encoding="utf-8", *, for_workers=True):
    bar = Progress([path.stat() for path in paths], wanted=False)
    names = list(map(str, paths))
    return list(read_chunks(names, encoding, blocks=False, for_workers=for_workers, bar=bar))


def numbered(paths, encoding="utf-8", *, for_workers):
    """Every line with its two numbers, or the error."""
    try:
        chunks = chunks_of(paths, encoding, for_workers=for_workers)
        chunks = [chunk.read() if isinstance(chunk, UnreadChunk) else chunk for chunk in chunks]
    except InputError as error:
        return str(error)
    return [(c.first + i, c.serial + i, line) for c in chunks for i, line in enumerate(c.lines)]


def test_parts_give_the_lines_and_numbers_of_the_ordinary_reader(tmp_path):
    rng, path = random.Random(0), tmp_path / "in"
    pieces = ["\n", "\r", "\r\n", "中文", "a", "\u2028", "\ufeff", "很长的一行没有结束"]
    for _ in range(500):
        path.write_bytes("".join(rng.choices(pieces, k=rng.randrange(15))).encode())
        assert numbered([path] * 2, for_workers=True) == numbered([path] * 2, for_workers=False)


@pytest.mark.parametrize(
    ("data", "encoding"),
    [
        ("第一行\n第二行\n".encode("utf-16"), "utf-8"),
        ("第一行\n第二行\n".encode("utf-32"), "utf-8"),
        ("第一行\n第二行\n".encode("gbk"), "gbk"),
        (b"fine\n" * 60_000 + b"bad \xff\n", "utf-8"),
        (b"PK\x03\x04 an archive\n", "utf-8"),
        (b"one line\nanother\n", "no-such"),
    ],
    ids=["utf-16", "utf-32", "gbk", "damaged", "zip", "unknown"],
)
def test_other_files_read_or_fail_as_they_do_without_workers(tmp_path, monkeypatch, data, encoding):
    monkeypatch.setattr("jiexi.cli.parts._PART_BYTES", len(data) // 3)
    (path := tmp_path / "in").write_bytes(data)
    found, expected = (numbered([path], encoding, for_workers=on) for on in (True, False))
    assert found == expected


def test_a_file_that_shrinks_or_goes_is_reported(tmp_path):
    (path := tmp_path / "in").write_text("one line\nanother line\n")
    last = chunks_of([path])[-1]
    for change in (lambda: path.write_text("one line\n"), path.unlink):
        change()
        with pytest.raises(InputError, match="changed while"):
            last.read()


def test_workers_that_read_for_themselves_give_the_same_output(tmp_path):
    lines = (f'{{"text": "第{i}行", "padding": "{"-" * 500}"}}\r\n' for i in range(3000))
    (path := tmp_path / "in.jsonl").write_text("".join(lines), "utf-8-sig", newline="")
    one, two = (command("cut", path, "-f", "conllu", "--jobs", n).stdout for n in (1, 2))
    assert one == two
    assert b"sent_id = 3000-1" in two
