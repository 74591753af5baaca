"""Read lines from text files, plain or compressed."""

import codecs
import io
import os
import re
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import webencodings

from jiexi.errors import EncodingError, InputError
from jiexi.text.compression import COMPRESSORS, compressor_of, read_content

StrPath = str | os.PathLike[str]

# Files that go by these names are written in the wider encodings of Windows and the web.
_WIDER = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950"}

# How the files that are most often mistaken for text begin, and what to do with them.
_NOT_TEXT = {
    rb"\x1f\x8b\x08": "gzip data: unpack it with gzip -dc, or give a file named *.gz",
    rb"BZh[1-9]1AY&SY": "bzip2 data: unpack it with bzip2 -dc, or give a file named *.bz2",
    rb"\xfd7zXZ\x00": "xz data: unpack it with xz -dc, or give a file named *.xz",
    rb"\x28\xb5\x2f\xfd": "Zstandard data: unpack it with zstd -dc",
    rb"PK\x03\x04": "a ZIP archive, as .xlsx and .docx files are: unpack it, or save it as text",
    rb"Rar!\x1a\x07|7z\xbc\xaf|.{257}ustar[\x00 ][0 ][0\x00]": "an archive: unpack it",
    rb"\xd0\xcf\x11\xe0\xa1\xb1": "an .xls or .doc file: save it as text",
    rb"%PDF-[12]\.": "a PDF file: save it as text",
    rb"PAR1\x15": "a Parquet file: read it with jiexi.arrow, or save it as JSON Lines",
}
_UTF32_MARKS = (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)
_HEAD_SIZE = 265  # the longest of those beginnings
_BLOCKS_TO_CHECK = 256


def read_lines(path: StrPath, encoding: str = "utf-8") -> Iterator[str]:
    """Yield a file's lines without their line ends."""
    return chain.from_iterable(read_line_batches(path, encoding))


def read_line_batches(path: StrPath, encoding: str = "utf-8") -> Iterator[list[str]]:
    """Yield a file's lines, many at a time. The suffix tells how it is compressed."""
    with open(path, "rb") as file:
        yield from decode_line_batches(file, os.fspath(path), encoding)


def content_suffix(path: StrPath) -> str:
    """A file's suffix, in lower case, looking through that of its compression."""
    suffixes = [suffix.lower() for suffix in Path(path).suffixes]
    return next((suffix for suffix in reversed(suffixes) if suffix not in COMPRESSORS), "")


def decode_line_batches(file: io.BufferedIOBase, name: str, encoding: str) -> Iterator[list[str]]:
    """Yield the complete lines that each read brings, so that a live stream is never waited on.

    A UTF-8 or UTF-16 byte-order mark overrides `encoding`. No mark stays in the text.
    """
    codec = _codec(encoding)
    is_utf32 = codec.name.startswith("utf-32")  # the web has none, and takes its mark for UTF-16's
    decoder = (
        codec.incrementaldecoder()
        if is_utf32
        else webencodings.IncrementalDecoder(webencodings.Encoding(encoding, codec), "strict")
    )
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    blocks = read_content(file, name)
    head, n_bytes, n_lines, started = b"", 0, 0, False
    unfinished: list[str] = []
    for data in chain(blocks, [b""]):
        if n_bytes < _HEAD_SIZE and not is_utf32:
            _require_text(head := head + data[:_HEAD_SIZE], name)
        n_bytes += len(data)
        try:
            text = newlines.decode(decoder.decode(data, final=not data), final=not data)
        except UnicodeError as error:
            if not isinstance(error, UnicodeDecodeError):
                raise EncodingError(f"{name}: not valid {encoding}: {error}") from None
            before = error.object[: error.start].decode(error.encoding, "replace")
            line = n_lines + newlines.decode(before, final=True).count("\n") + 1
            offset = n_bytes - len(error.object) + error.start
            problem = f"{name}, line {line}, byte {offset}: not valid {error.encoding}"
            raise EncodingError(problem + _doubt_of_damage(blocks, name)) from None
        if text and not started:
            text, started = text.removeprefix("\ufeff"), True
        *lines, rest = text.split("\n")
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            unfinished.clear()
            n_lines += len(lines)
            yield lines
        unfinished.append(rest)
    if last := "".join(unfinished):
        yield [last]


def _codec(encoding: str) -> codecs.CodecInfo:
    try:
        "".encode(encoding)  # unlike `lookup`, this refuses codecs that are not for text
        name = codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise InputError(f"unknown encoding {encoding!r}; try utf-8, gb18030 or big5") from None
    return codecs.lookup(_WIDER.get(name, name))


def _require_text(head: bytes, name: str) -> None:
    if head.startswith(_UTF32_MARKS):
        raise EncodingError(f"{name} is UTF-32", likely=["utf-32"])
    for beginning, kind in _NOT_TEXT.items():
        if re.match(beginning, head, re.DOTALL):
            raise InputError(f"{name} is not text but {kind}")


def _doubt_of_damage(blocks: Iterator[bytes], name: str) -> str:
    """Damage to a compressed file shows as bad text before its checksum is reached, so read on."""
    if not compressor_of(name):
        return ""
    deque(islice(blocks, _BLOCKS_TO_CHECK), maxlen=0)
    return ", or the file is damaged" if next(blocks, None) else ""
