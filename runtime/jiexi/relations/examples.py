"""A text with two spans: checked, read from markers, or read from JSON."""

import operator
import re
from typing import Any, NamedTuple

Span = tuple[int, int]

_MARKER = re.compile(r"</?[eE][12]>")
_MARKERS = ("<e1>", "</e1>", "<e2>", "</e2>")
_DIRECTION = re.compile(r"\((e[12]),(e[12])\)\Z")


class Pair(NamedTuple):
    text: str
    head: Span
    tail: Span


def checked(text: Any, head: Any, tail: Any) -> Pair:
    """Raise TypeError or ValueError unless both spans hold visible characters of the text."""
    if not isinstance(text, str):
        raise TypeError(f"text must be a str, not {type(text).__name__}")
    return Pair(text, checked_span(text, head, "head"), checked_span(text, tail, "tail"))


def checked_span(text: str, span: Any, name: str) -> Span:
    try:
        start, end = map(operator.index, span)
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be (start, end), not {span!r}") from None
    if start < 0 or end > len(text):
        raise ValueError(f"{name} {(start, end)} is out of range for {len(text)} characters")
    if start >= end or text[start:end].isspace():
        raise ValueError(f"{name} {(start, end)} is empty")
    return start, end


def has_markers(line: str) -> bool:
    return bool(_MARKER.search(line))


def from_markers(line: str) -> Pair:
    """Read `<e1>head</e1>` and `<e2>tail</e2>`, which may nest or overlap."""
    found = [(match.group().lower(), match.start()) for match in _MARKER.finditer(line)]
    places, removed = {}, 0
    for marker, start in found:
        if marker in places:
            raise ValueError(f"{marker} occurs more than once")
        places[marker] = start - removed
        removed += len(marker)
    if missing := [marker for marker in _MARKERS if marker not in places]:
        raise ValueError(f"missing {' and '.join(missing)}: mark <e1>..</e1> and <e2>..</e2>")
    a, b, c, d = (places[marker] for marker in _MARKERS)
    if a > b or c > d:
        raise ValueError("a closing marker comes before its opening one")
    return checked(_MARKER.sub("", line), (a, b), (c, d))


def from_record(record: dict[str, Any], field: str = "text") -> Pair:
    """Read `{"text": ..., "head": [start, end], "tail": [start, end]}`."""
    if missing := [key for key in (field, "head", "tail") if key not in record]:
        raise ValueError(f"there is no field {missing[0]!r}")
    return checked(record[field], record["head"], record["tail"])


def reverse_label(label: str) -> str:
    """The label of the same relation with head and tail exchanged, if labels say a direction."""
    return _DIRECTION.sub(r"(\2,\1)", label)


def relation_type(label: str) -> str:
    return _DIRECTION.sub("", label)
