"""Compress and decompress files as their suffixes say."""

import importlib
import os
from io import BufferedIOBase
from pathlib import Path

COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}


def compressing(file: BufferedIOBase, name: str | os.PathLike[str]) -> BufferedIOBase:
    """Wrap a file open for writing in the compression that `name` stands for, if any."""
    compressor = COMPRESSORS.get(Path(name).suffix.lower())
    if compressor is None:
        return file
    module = importlib.import_module(compressor)
    if compressor == "gzip":  # with no name or time in the header, equal texts give equal files
        return module.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0)
    return module.open(file, "wb")
