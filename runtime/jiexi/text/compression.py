"""Compress and decompress files as their suffixes say."""

import importlib
import os
from collections.abc import Iterator
from functools import partial
from io import BufferedIOBase
from pathlib import Path

from jiexi.errors import InputError

COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_BLOCK_SIZE = 1 << 18


def compressor_of(name: str | os.PathLike[str]) -> str | None:
    """The module for the compression that a name's suffix stands for, if any."""
    return COMPRESSORS.get(Path(name).suffix.lower())


def compressing(file: BufferedIOBase, name: str | os.PathLike[str]) -> BufferedIOBase:
    """Wrap a file open for writing in the compression that `name` stands for, if any."""
    if (compressor := compressor_of(name)) is None:
        return file
    module = importlib.import_module(compressor)
    if compressor == "gzip":  # with no name or time in the header, equal texts give equal files
        return module.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0)
    return module.open(file, "wb")


def read_content(file: BufferedIOBase, name: str) -> Iterator[bytes]:
    """Yield a file's content as it arrives, decompressed if `name` says so. No block is empty."""
    blocks = iter(partial(file.read1, _BLOCK_SIZE), b"")
    compressor = compressor_of(name)
    try:
        yield from filter(None, _decompress(blocks, compressor)) if compressor else blocks
    except Exception as error:  # each decompressor has error classes of its own
        cause = f"it is damaged, or is not a {Path(name).suffix} file: " if compressor else ""
        raise InputError(f"{name}: cannot be read: {cause}{error}") from error


def _decompress(blocks: Iterator[bytes], compressor: str) -> Iterator[bytes]:
    """Decompress every stream of a file, with or without zero bytes between them.

    `bz2.open` and `lzma.open` would take a later stream that they cannot read for the end.
    """
    if compressor == "gzip":
        start = partial(importlib.import_module("zlib").decompressobj, 31)  # 31 asks for gzip
    else:
        start = getattr(importlib.import_module(compressor), f"{compressor.upper()}Decompressor")
    stream = start()
    for data in blocks:
        filled = False  # a full block of output may have more behind it
        while data or filled:
            if stream.eof:
                if not (data := data.lstrip(b"\0")):
                    break
                stream = start()
            yield (block := stream.decompress(data, _BLOCK_SIZE))
            filled = len(block) == _BLOCK_SIZE
            data = stream.unused_data if stream.eof else getattr(stream, "unconsumed_tail", b"")
    if not stream.eof:
        raise EOFError("it ends too early")
