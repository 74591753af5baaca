"""Show on the terminal how much of the input has been read."""

import os
import stat
import sys
import time
from io import BufferedIOBase
from typing import Any

_DELAY = 0.5  # seconds; a shorter run shows no bar, and does not pay for importing tqdm


class Progress:
    """Counts bytes if every input is a file of known size, and lines otherwise."""

    def __init__(self, inputs: list[os.stat_result], wanted: bool) -> None:
        self._sizes = [own.st_size for own in inputs]
        self._in_bytes = all(stat.S_ISREG(own.st_mode) for own in inputs)
        self._n_finished = self._bytes_before = 0
        self._due = time.monotonic() + _DELAY if wanted and sys.stderr.isatty() else float("inf")
        self._bar: Any = None

    def show(self, file: BufferedIOBase, n_lines: int) -> None:
        if time.monotonic() < self._due:
            return
        done = self._bytes_before + file.tell() if self._in_bytes else n_lines
        if self._bar is None:
            from tqdm import tqdm

            total, unit = (sum(self._sizes), "B") if self._in_bytes else (None, " lines")
            self._bar = tqdm(total=total, initial=done, unit=unit, unit_scale=True, leave=False)
        self._bar.update(done - self._bar.n)

    def finish_file(self) -> None:
        self._bytes_before += self._sizes[self._n_finished]
        self._n_finished += 1

    def close(self) -> None:
        self._due = float("inf")  # with several jobs, a thread may still be reading
        if self._bar is not None:
            self._bar.close()
