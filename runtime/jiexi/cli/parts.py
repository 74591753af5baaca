"""Mark out a plain UTF-8 file in runs of whole lines, which workers then read for themselves.

Decoding the lines in the parent, and sending them, would take a sixth of the workers' cores.
"""

import codecs
import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedIOBase
from typing import NamedTuple

import numpy as np

from jiexi.errors import InputError
from jiexi.text.compression import compressor_of
from jiexi.text.files import decode_line_batches

_PART_BYTES = 1 << 19
_OTHER_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, 2 * codecs.BOM_UTF8)


class Part(NamedTuple):
    path: str  # without links, since /dev/fd/3 means another file in another process
    status: os.stat_result
    start: int
    size: int
    n_lines: int

    def lines(self, name: str) -> list[str]:
        """As the ordinary reader gives them. Errors call the file `name`."""
        with suppress(FileNotFoundError), open(self.path, "rb") as file:
            file.seek(self.start)
            data = file.read(self.size)
            if len(data) == self.size and os.path.samestat(os.fstat(file.fileno()), self.status):
                try:
                    return _split(data.decode())
                except UnicodeDecodeError:  # the ordinary reader says where and why
                    file.seek(0)
                    deque(decode_line_batches(file, name, "utf-8"), maxlen=0)
        raise InputError(f"{name} changed while it was being read")


def can_be_parted(name: str, encoding: str) -> bool:
    """Whether this is a large, uncompressed file of UTF-8 text that can be opened again."""
    if compressor_of(name) or not os.path.isfile(os.path.realpath(name)):
        return False
    with open(name, "rb") as file:
        if os.path.getsize(name) <= _PART_BYTES or file.read(6).startswith(_OTHER_MARKS):
            return False
        file.seek(0)
        next(decode_line_batches(file, name, encoding), None)  # which refuses what is not text
    return codecs.lookup(encoding).name == "utf-8"


def find_parts(file: BufferedIOBase, name: str) -> Iterator[Part]:
    """Each part ends with a line. Only the line ends are looked at, to number the lines."""
    path, status = os.path.realpath(name), os.fstat(file.fileno())
    start = file.seek(3 if file.read(3) == codecs.BOM_UTF8 else 0)
    held = bytearray()
    while data := file.read(_PART_BYTES):
        searched = len(held)
        held += data
        # A carriage return at the very end may be the first half of a line end.
        if size := max(held.rfind(b"\n", searched), held.rfind(b"\r", searched, -1)) + 1:
            yield Part(path, status, start, size, _count_line_ends(held, size))
            start, held = start + size, held[size:]
    if held:
        n_lines = _count_line_ends(held, len(held)) + (not held.endswith(b"\r"))
        yield Part(path, status, start, len(held), n_lines)


def _count_line_ends(data: bytearray, size: int) -> int:
    codes = np.frombuffer(data, np.uint8, size)
    ends = codes == ord("\n")
    if b"\r" in data:
        returns = codes == ord("\r")
        ends[1:] &= ~returns[:-1]
        ends |= returns
    return int(np.count_nonzero(ends))


def _split(text: str) -> list[str]:
    lines = (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).split("\n")
    return lines if lines[-1] else lines[:-1]
