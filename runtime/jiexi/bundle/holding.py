"""Hold a bundle's files open, so that they can be read after their folder is replaced or removed.

A graph is read on first use, and again in each forked child. An open file costs no memory.
"""

import hashlib
import mmap
import os
import weakref
from pathlib import Path

from jiexi.errors import ModelError
from jiexi.forking import guard

# Pipelines of the same model share its files, since a process may open only so many.
_HELD: "weakref.WeakValueDictionary[tuple[object, ...], HeldFile]" = weakref.WeakValueDictionary()


class HeldFile:
    """An open file, and the SHA-256 of what it held when it was opened. Get one from `hold`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = path.open("rb", buffering=0)
        weakref.finalize(self, self._file.close).atexit = False
        self.state = _state(os.fstat(self._file.fileno()))
        digest = hashlib.sha256()
        while block := self._file.read(1 << 18):
            digest.update(block)
        self.checksum = digest.hexdigest()

    def is_in_place(self) -> bool:
        """Whether its path still leads to it, unchanged."""
        try:
            return _state(self.path.stat()) == self.state
        except OSError:
            return False

    def read(self, start: int = 0, end: int | None = None) -> bytes:
        """Its bytes as they were. A map has no position, which threads and forks would share."""
        try:
            with mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                untouched = _state(os.fstat(self._file.fileno())) == self.state
                if untouched or hashlib.sha256(content).hexdigest() == self.checksum:
                    return content[start:end]
        except ValueError:  # it is empty now
            pass
        raise ModelError(f"{self.path} was overwritten after it was loaded: load the model again")


def hold(path: Path) -> HeldFile:
    file = HeldFile(path)
    with guard:
        return _HELD.setdefault((path, file.state, file.checksum), file)


def _state(status: os.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
