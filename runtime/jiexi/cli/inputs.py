"""Read the input files as a stream of chunks, each of which can be worked on alone."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from typing import Any, NamedTuple

from jiexi.cli.parts import Part, can_be_parted, find_parts
from jiexi.cli.progress import Progress
from jiexi.errors import InputError
from jiexi.text.files import content_suffix, decode_line_batches

STDIN = "-"
_LAYOUT = "JSON Lines has one whole object on each line, with no array around them"
_WIRE = ("utf-16-le", "surrogatepass")


class Chunk(NamedTuple):
    lines: list[str]
    name: str
    first: int  # the first line's number in its file
    serial: int  # and in the whole input

    def __reduce__(self) -> tuple[Any, ...]:
        """For a worker: one UTF-16 string is several times faster to send than many in UTF-8."""
        return _unpack, ("\n".join([*self.lines, ""]).encode(*_WIRE), *self[1:])

    def error(self, index: int, problem: object) -> InputError:
        return InputError(f"{self.name}, line {self.first + index}: {problem}")

    def record(self, index: int) -> dict[str, Any]:
        """The JSON object on a line."""
        try:
            record = json.loads(self.lines[index])
        except json.JSONDecodeError as error:  # its own message would count lines from this one
            problem = f"not valid JSON at column {error.colno}: {error.msg}"
            raise self.error(index, f"{problem}. {_LAYOUT}") from None
        except (ValueError, RecursionError) as error:
            raise self.error(index, f"not valid JSON: {error}") from None
        if not isinstance(record, dict):
            raise self.error(index, f"expected a JSON object. {_LAYOUT}")
        return record


class UnreadChunk(NamedTuple):
    """A chunk whose lines are left in their file, for a worker to read."""

    part: Part
    name: str
    first: int
    serial: int

    def read(self) -> Chunk:
        return Chunk(self.part.lines(self.name), self.name, self.first, self.serial)


def _unpack(data: bytes, name: str, first: int, serial: int) -> Chunk:
    return Chunk(data.decode(*_WIRE).split("\n")[:-1], name, first, serial)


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
    files: list[str], encoding: str, *, blocks: bool, for_workers: bool, bar: Progress
) -> Iterator[Chunk | UnreadChunk]:
    """With `blocks`, a chunk ends only at a blank line."""
    serial = 1
    for path in files:
        name, first = "standard input" if path == STDIN else path, 1
        held: list[str] = []
        source = sys.stdin.fileno() if path == STDIN else path
        with open(source, "rb", closefd=path != STDIN) as file:
            if for_workers and not blocks and path != STDIN and can_be_parted(path, encoding):
                for part in find_parts(file, path):
                    yield UnreadChunk(part, name, first, serial)
                    first, serial = first + part.n_lines, serial + part.n_lines
                    bar.show(file, serial - 1)
            else:
                for lines in decode_line_batches(file, name, encoding):
                    if blocks:
                        lines, held = _whole_blocks(held, lines)
                    yield Chunk(lines, name, first, serial)
                    first, serial = first + len(lines), serial + len(lines)
                    bar.show(file, serial - 1)
                yield Chunk(held, name, first, serial)
                serial += len(held)
            bar.finish_file()


def _whole_blocks(held: list[str], lines: list[str]) -> tuple[list[str], list[str]]:
    """The lines up to the last blank one, and those to hold back for the next read."""
    held += lines
    for n_after, line in enumerate(reversed(lines)):
        if not line.strip():
            return held[: len(held) - n_after], held[len(held) - n_after :]
    return [], held
