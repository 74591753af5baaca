"""Read relation corpora: the SemEval format, `head, tail, label, text` TSV, and JSON Lines."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

from jiexi.errors import InputError
from jiexi.relations.examples import Pair, Span, checked, from_markers, from_record
from jiexi.text.files import StrPath, read_lines

_SEMEVAL_ROW = re.compile(r'\s*\d+\s+"(.*)"\s*')
_TSV_HEADER = ["head", "tail", "label", "text"]
_MOST_OCCURRENCES = 50

Rows = Iterator[tuple[int, str]]


class RelationExample(NamedTuple):
    pair: Pair
    label: str


def read_relations(
    path: StrPath, format: str | None = None, encoding: str = "utf-8"
) -> list[RelationExample]:
    """Read a corpus. Unless `format` names one of `READERS`, its first line decides."""
    numbered = [row for row in enumerate(read_lines(path, encoding), 1) if row[1].strip()]
    if not numbered:
        raise InputError(f"{path}: the corpus is empty")
    first = numbered[0][1].lstrip()
    format = format or (
        "jsonl" if first[0] == "{" else "semeval" if _SEMEVAL_ROW.fullmatch(first) else "tsv"
    )
    if format not in READERS:
        raise InputError(f"unknown corpus format {format!r}; the formats are {', '.join(READERS)}")
    examples, rows = [], iter(numbered)
    spellings: dict[str, str] = {}
    for number, line in rows:
        try:
            if example := READERS[format](line, rows):
                spelling = spellings.setdefault(example.label.lower(), example.label)
                if spelling != example.label:
                    raise ValueError(f"{example.label!r} is spelt {spelling!r} on an earlier line")
                examples.append(example)
        except (TypeError, ValueError) as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    return examples


def _semeval(line: str, rows: Rows) -> RelationExample | None:
    if line.lstrip().lower().startswith("comment"):
        return None
    if not (row := _SEMEVAL_ROW.fullmatch(line)):
        raise ValueError("expected a number, a tab and a sentence in double quotes")
    label = next(rows, (0, ""))[1].strip()
    if len(label.split()) != 1 or label.lower().startswith("comment:"):
        raise ValueError("the next line must be this sentence's label")
    return RelationExample(from_markers(row[1]), label)


def _tsv(line: str, rows: Rows) -> RelationExample | None:
    fields = [field.strip() for field in line.split("\t", 3)]
    if len(fields) != 4 or not all(fields):
        raise ValueError("expected head, tail, label and text, separated by tabs")
    if [field.lower() for field in fields] == _TSV_HEADER:
        return None
    head, tail, label, text = fields
    return RelationExample(checked(text, *locate(text, head, tail)), label)


def _jsonl(line: str, rows: Rows) -> RelationExample:
    record = json.loads(line)
    if not isinstance(record, dict) or not isinstance(record.get("label"), str):
        raise ValueError('expected an object with "text", "head", "tail" and a "label" string')
    return RelationExample(from_record(record), record["label"])


def locate(text: str, head: str, tail: str) -> tuple[Span, Span]:
    """Of all occurrences, the closest two that do not overlap; failing that, the first that do."""
    occurrences = []
    for name in (head, tail):
        starts = [match.start() for match in re.finditer(f"(?={re.escape(name)})", text)]
        if not starts:
            raise ValueError(f"{name!r} does not occur in the text")
        occurrences.append([(start, start + len(name)) for start in starts[:_MOST_OCCURRENCES]])

    def remoteness(spans: tuple[Span, ...]) -> tuple[bool, int]:
        distance = max(span[0] for span in spans) - min(span[1] for span in spans)
        return distance < 0, max(distance, 0)

    best = min(product(*occurrences), key=remoteness)
    return best[0], best[1]


READERS: dict[str, Callable[[str, Rows], RelationExample | None]] = {
    "semeval": _semeval,
    "tsv": _tsv,
    "jsonl": _jsonl,
}
