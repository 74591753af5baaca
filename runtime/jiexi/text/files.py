"""Read lines from text files, plain or compressed."""

import codecs
import importlib
import io
import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import webencodings

from jiexi.errors import InputError

StrPath = str | os.PathLike[str]

_COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_READ_SIZE = 1 << 18


def read_lines(path: StrPath, encoding: str = "utf-8") -> Iterator[str]:
    """Yield a file's lines without their line ends."""
    return chain.from_iterable(read_line_batches(path, encoding))


def read_line_batches(path: StrPath, encoding: str = "utf-8") -> Iterator[list[str]]:
    """Yield a file's lines, many at a time. The suffix tells how it is compressed."""
    with open(path, "rb") as file, through_compressor(file, path, "rb") as stream:
        yield from decode_line_batches(stream, os.fspath(path), encoding)


def through_compressor(file: io.BufferedIOBase, name: StrPath, mode: str) -> io.BufferedIOBase:
    """Wrap an open file in the compression that its name's suffix stands for, if any."""
    compressor = _COMPRESSORS.get(Path(name).suffix.lower())
    return importlib.import_module(compressor).open(file, mode) if compressor else file


def content_suffix(path: StrPath) -> str:
    """A file's suffix, in lower case, looking through that of its compression."""
    suffixes = [suffix.lower() for suffix in Path(path).suffixes]
    return next((suffix for suffix in reversed(suffixes) if suffix not in _COMPRESSORS), "")


def decode_line_batches(stream: io.BufferedIOBase, name: str, encoding: str) -> Iterator[list[str]]:
    """Yield the complete lines that each read brings, so that a live stream is never waited on.

    A UTF-8 or UTF-16 byte-order mark overrides `encoding`.
    """
    try:
        fallback = webencodings.Encoding(encoding, codecs.lookup(encoding))
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}; try utf-8, gb18030 or big5") from None
    decoder = webencodings.IncrementalDecoder(fallback, errors="strict")
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    n_bytes = n_lines = 0
    unfinished: list[str] = []
    while True:
        try:
            data = stream.read1(_READ_SIZE)
        except Exception as error:  # each decompressor has error classes of its own
            raise InputError(f"{name}: cannot be read: {error}") from error
        n_bytes += len(data)
        try:
            text = newlines.decode(decoder.decode(data, final=not data), final=not data)
        except UnicodeDecodeError as error:
            line = n_lines + error.object[: error.start].count(b"\n") + 1
            offset = n_bytes - len(error.object) + error.start
            raise InputError(
                f"{name}, line {line}, byte {offset}: not valid {error.encoding}. Save the file "
                "as UTF-8, or name its encoding: --encoding gb18030 or --encoding big5"
            ) from None
        *lines, rest = text.split("\n")
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            unfinished.clear()
            n_lines += len(lines)
            yield lines
        unfinished.append(rest)
        if not data:
            break
    if last := "".join(unfinished):
        yield [last]
