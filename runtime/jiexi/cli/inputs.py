"""Read the input files as a stream of chunks, each of which can be worked on alone."""

import json
import os
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any, NamedTuple

from jiexi.errors import InputError
from jiexi.text.files import content_suffix, decode_line_batches, through_compressor

STDIN = "-"


class Chunk(NamedTuple):
    lines: list[str]
    name: str
    first: int  # the first line's number in its file
    serial: int  # and in the whole input

    def __reduce__(self) -> tuple[Any, ...]:
        """For a worker: one UTF-16 string is several times faster to send than many in UTF-8."""
        return _unpack, ("\n".join([*self.lines, ""]).encode("utf-16-le"), *self[1:])

    def error(self, index: int, problem: object) -> InputError:
        return InputError(f"{self.name}, line {self.first + index}: {problem}")

    def record(self, index: int) -> dict[str, Any]:
        """The JSON object on a line."""
        try:
            record = json.loads(self.lines[index])
        except (ValueError, RecursionError) as error:
            raise self.error(index, f"not valid JSON: {error}") from None
        if not isinstance(record, dict):
            raise self.error(index, "expected a JSON object")
        return record


def _unpack(data: bytes, name: str, first: int, serial: int) -> Chunk:
    return Chunk(data.decode("utf-16-le").split("\n")[:-1], name, first, serial)


def input_format(args: Namespace) -> str:
    """As the options say, or else as the files' suffixes do."""
    if args.field and args.input not in (None, "jsonl"):
        raise InputError("--field is for JSON Lines input")
    if args.input or args.field:
        return args.input or "jsonl"
    by_suffix = {".jsonl": "jsonl", ".ndjson": "jsonl", ".conllu": "conllu"}
    formats = {by_suffix.get(content_suffix(name), "text") for name in args.files or [STDIN]}
    if len(formats) > 1:
        raise InputError(
            f"the files are of several kinds ({', '.join(sorted(formats))}): pass --input"
        )
    return formats.pop()


def read_chunks(
    files: list[str], encoding: str, *, blocks: bool, progress: bool
) -> Iterator[Chunk]:
    """With `blocks`, a chunk ends only at a blank line."""
    bar = _Progress(sum(os.stat(name).st_size for name in files if name != STDIN), progress)
    serial = 1
    try:
        for path in files:
            name, first = "standard input" if path == STDIN else path, 1
            held: list[str] = []
            with ExitStack() as stack:
                source = sys.stdin.fileno() if path == STDIN else path
                file = stack.enter_context(open(source, "rb", closefd=path != STDIN))
                stream = stack.enter_context(through_compressor(file, path, "rb"))
                for lines in decode_line_batches(stream, name, encoding):
                    if blocks:
                        lines, held = _whole_blocks(held, lines)
                    yield Chunk(lines, name, first, serial)
                    first, serial = first + len(lines), serial + len(lines)
                    bar.show(file.tell() if path != STDIN and file.seekable() else 0, serial - 1)
                yield Chunk(held, name, first, serial)
                serial += len(held)
                bar.finish_file()
    finally:
        bar.clear()


def _whole_blocks(held: list[str], lines: list[str]) -> tuple[list[str], list[str]]:
    """The lines up to the last blank one, and those to hold back for the next read."""
    held += lines
    for n_after, line in enumerate(reversed(lines)):
        if not line.strip():
            return held[: len(held) - n_after], held[len(held) - n_after :]
    return [], held


class _Progress:
    """A one-line bar on standard error, for runs that last."""

    def __init__(self, total: int, wanted: bool) -> None:
        self._total, self._before, self._position = total, 0, 0
        self._wanted, self._shown = wanted and sys.stderr.isatty(), False
        self._next = time.monotonic() + 0.5

    def show(self, position: int, n_lines: int) -> None:
        self._position = position
        if self._wanted and time.monotonic() > self._next:
            self._shown, self._next = True, time.monotonic() + 0.2
            share = min((self._before + position) / self._total, 1) if self._total else None
            bar = "" if share is None else f"[{'#' * round(30 * share):<30}] {share:4.0%}  "
            print(f"\r{bar}{n_lines:,} lines", end="", file=sys.stderr, flush=True)

    def finish_file(self) -> None:
        self._before += self._position

    def clear(self) -> None:
        if self._shown:
            print(f"\r{' ' * 64}\r", end="", file=sys.stderr, flush=True)
