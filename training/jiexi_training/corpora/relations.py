"""Read relation corpora: the SemEval format, `head, tail, label, text` TSV, and JSON Lines."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

from jiexi.errors import InputError
from jiexi.relations.examples import Pair, Span, checked, from_markers, from_record
from jiexi.text.files import StrPath, read_lines
from jiexi_training.corpora.tables import Spellings, cells, find_separator, most

_SEMEVAL_ROW = re.compile(r'\s*\d+\s+"(.*)"\s*')
_COLUMNS = ("head", "tail", "label", "text")
_SYNONYMS = {"relation": "label", "sentence": "text"}
_SEPARATORS = "\t,;"
_LAYOUTS = "semeval, tsv (head, tail, label and text, separated by tabs) and jsonl"
_N_SAMPLE_LINES = 200
_MOST_OCCURRENCES = 50

Rows = Iterator[tuple[int, str]]


class RelationExample(NamedTuple):
    pair: Pair
    label: str
    teacher_scores: dict[str, float] | None = None  # a student learns these in place of the label


def read_relations(
    path: StrPath, format: str | None = None, encoding: str = "utf-8"
) -> list[RelationExample]:
    """Read a corpus. Unless `format` names one of `READERS`, its first lines decide."""
    return read_with_layout(path, format, encoding)[1]


def read_with_layout(
    path: StrPath, format: str | None = None, encoding: str = "utf-8"
) -> tuple[str, list[RelationExample]]:
    """The layout that a corpus was read in, and its examples."""
    lines = enumerate(read_lines(path, encoding), 1)
    numbered = [(number, line) for number, line in lines if line.strip(",;").strip()]
    if not numbered:
        raise InputError(f"{path}: the corpus is empty")
    sample = [line for _, line in numbered[:_N_SAMPLE_LINES]]
    format = format or _recognise(sample, f"{path}, line {numbered[0][0]}")
    if format not in READERS:
        raise InputError(f"unknown corpus format {format!r}; the layouts are {_LAYOUTS}")
    read, examples, rows, spellings = READERS[format](sample), [], iter(numbered), Spellings()
    for number, line in rows:
        try:
            if example := read(line, rows):
                spellings.check(example.label)
                examples.append(example)
        except (TypeError, ValueError) as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    if not examples:
        raise InputError(f"{path}: the corpus is empty")
    return format, examples


def _recognise(lines: list[str], where: str) -> str:
    if most([line.lstrip().startswith("{") for line in lines]):
        return "jsonl"
    if any(_SEMEVAL_ROW.fullmatch(line) for line in lines[:3]):
        return "semeval"
    separator = find_separator(lines, _SEPARATORS, len(_COLUMNS))
    if any(len(cells(line, separator)) >= len(_COLUMNS) for line in lines):
        return "tsv"
    raise InputError(f"{where}: {lines[0][:60]!r} is in none of the relation layouts: {_LAYOUTS}")


def _semeval(line: str, rows: Rows) -> RelationExample | None:
    if line.lstrip().lower().startswith("comment"):
        return None
    if not (row := _SEMEVAL_ROW.fullmatch(line)):
        raise ValueError("expected a number, a tab and a sentence in double quotes")
    label = next(rows, (0, ""))[1].strip()
    if len(label.split()) != 1 or label.lower().startswith("comment:"):
        raise ValueError("the next line must be this sentence's label")
    return RelationExample(from_markers(row[1]), label)


class _Table:
    """Reads rows of head, tail, label and text, or of the columns that a header names.

    Other columns are left out. A row that is wider than the header, or than most rows, may have a
    separator inside its text, so it is refused.
    """

    def __init__(self, sample: list[str]) -> None:
        self.separator = find_separator(sample, _SEPARATORS, len(_COLUMNS))
        widths = [len(cells(line, self.separator)) for line in sample]
        # Commas are common in text, so only a header vouches for more than four such columns.
        usual = max(sorted(set(widths)), key=widths.count) if self.separator == "\t" else 0
        self.width = max(usual, len(_COLUMNS))
        self.places = list(range(len(_COLUMNS)))

    def __call__(self, line: str, rows: Rows) -> RelationExample | None:
        row = cells(line, self.separator)
        headings = [_SYNONYMS.get(cell.lower(), cell.lower()) for cell in row]
        if set(headings) >= set(_COLUMNS):
            self.width, self.places = len(row), [headings.index(name) for name in _COLUMNS]
            return None
        if len(row) > self.width:
            raise ValueError(
                f"this row has {len(row)} columns where {self.width} are due: put a text with "
                f"{self.separator!r} in double quotes, or name every column in a header row"
            )
        if len(row) <= max(self.places) or not all(row[i] for i in self.places):
            raise ValueError(
                f"expected head, tail, label and text, separated by {self.separator!r}"
            )
        head, tail, label, text = (row[i] for i in self.places)
        return RelationExample(checked(text, *locate(text, head, tail)), label)


def _jsonl(line: str, rows: Rows) -> RelationExample:
    record = json.loads(line)
    label = record.get("label") if isinstance(record, dict) else None
    if not isinstance(label, str) or not label.strip():
        raise ValueError('expected an object with "text", "head", "tail" and a "label" string')
    if (scores := record.get("teacher_scores")) is not None:
        values = list(scores.values()) if isinstance(scores, dict) else []
        if not (all(isinstance(p, int | float) and 0 <= p <= 1 for p in values) and any(values)):
            raise ValueError('"teacher_scores" must give labels their probabilities, not all zero')
    return RelationExample(from_record(record), label.strip(), scores)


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


# Each makes, from a file's first lines, the function that reads one example.
READERS: dict[str, Callable[[list[str]], Callable[[str, Rows], RelationExample | None]]] = {
    "semeval": lambda sample: _semeval,
    "tsv": _Table,
    "jsonl": lambda sample: _jsonl,
}
