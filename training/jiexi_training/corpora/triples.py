"""Read sentences with their facts, given as strings: DuIE's JSON Lines, and DeepKE's CSV."""

import csv
import json
from typing import Any, NamedTuple

from jiexi.errors import InputError
from jiexi.text.files import StrPath, read_lines

_LAYOUTS = 'duie (JSON Lines with "text" and "spo_list") and deepke (CSV with a header row)'
_DEEPKE_COLUMNS = (
    ("sentence", "head", "relation", "tail"),
    ("sentence", "entity", "attribute", "attribute_value"),
)


class Triple(NamedTuple):
    head: str
    label: str
    tail: str


class FactExample(NamedTuple):
    text: str
    triples: tuple[Triple, ...]
    complete: bool = True  # whether the sentence's other facts are known to be absent


def read_with_layout(
    path: StrPath, format: str | None = None, encoding: str = "utf-8"
) -> tuple[str, list[FactExample]]:
    """The layout that a corpus was read in, and its examples."""
    lines = enumerate(read_lines(path, encoding), 1)
    numbered = [(number, line.strip()) for number, line in lines if line.strip(",;").strip()]
    if not numbered:
        raise InputError(f"{path}: the corpus is empty")
    format = format or ("duie" if numbered[0][1].startswith(("{", "[")) else "deepke")
    if format not in ("duie", "deepke"):
        raise InputError(f"unknown corpus format {format!r}; the layouts of facts are {_LAYOUTS}")
    examples, places = [], None
    for number, line in numbered:
        try:
            if format == "duie":
                examples.append(_duie(json.loads(line)))
            elif places is None:
                separator = max(",\t;", key=line.count)
                header = [cell.strip().lower() for cell in _cells(line, separator)]
                places = _places(header)
            else:
                examples.append(_deepke(_cells(line, separator), places, len(header)))
        except json.JSONDecodeError as error:
            problem = f"each line must be one JSON object ({error.msg})"
            raise InputError(f"{path}, line {number}: {problem}") from None
        except (ValueError, csv.Error) as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    if not examples:
        raise InputError(f"{path}: the corpus is empty")
    return format, examples


def _duie(record: Any) -> FactExample:
    if not (
        isinstance(record, dict)
        and isinstance(record.get("text"), str)
        and isinstance(record.get("spo_list"), list)
    ):
        raise ValueError('expected an object with a "text" string and a list "spo_list"')
    triples = []
    for item in record["spo_list"]:
        own = item if isinstance(item, dict) else {}
        tail = own.get("object")
        tail = tail.get("@value") if isinstance(tail, dict) else tail
        fields = own.get("subject"), own.get("predicate"), tail
        if not all(isinstance(field, str) for field in fields):
            raise ValueError('each item of "spo_list" needs a "subject", "predicate" and "object"')
        triples.append(Triple(*(str(field).strip() for field in fields)))
    return FactExample(record["text"], tuple(dict.fromkeys(triples)))


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator))


def _places(header: list[str]) -> list[int]:
    for columns in _DEEPKE_COLUMNS:
        if set(columns) <= set(header):
            return [header.index(name) for name in columns]
    raise ValueError(
        f"expected a header with {', '.join(_DEEPKE_COLUMNS[0])}. The layouts of facts are "
        + _LAYOUTS
    )


def _deepke(row: list[str], places: list[int], width: int) -> FactExample:
    if len(row) != width:
        raise ValueError(f"this row has {len(row)} columns where {width} are due")
    text, *triple = (row[place].strip() for place in places)
    if not (text and all(triple)):
        raise ValueError("a row needs a sentence, a subject, a relation and an object")
    return FactExample(text, (Triple(*triple),), complete=False)
