"""Read names from JSON Lines, where each line has a text and the offsets of its names."""

import json
from collections.abc import Iterator
from typing import Any

from jiexi.errors import InputError
from jiexi_training.corpora.examples import Example
from jiexi_training.corpora.names import Marked, Name, name_examples
from jiexi_training.corpora.tables import Lines, Spellings

# The keys that labelling tools and public corpora use for each thing.
_LISTS = ("entities", "spans", "entity_list", "ents", "labels", "label")
_STARTS = ("start", "begin", "start_offset", "start_idx")
_ENDS = ("end", "end_offset", "end_idx")
_LABELS = ("label", "type", "entity_type")
_TEXTS = ("text", "entity")


def read_spans(lines: Lines, name: str) -> list[Example]:
    marked, spellings = [], Spellings()
    for number, line in lines:
        if line.strip():
            try:
                marked.append(_marked(json.loads(line)))
                for _, _, label in marked[-1].names:
                    spellings.check(label)
            except json.JSONDecodeError as error:
                raise InputError(
                    f"{name}, line {number}: expected one JSON object a line: {error.msg}"
                ) from None
            except ValueError as error:
                raise InputError(f"{name}, line {number}: {error}") from None
    return name_examples(marked)


def _marked(record: Any) -> Marked:
    """Of names that nest, the outermost is kept."""
    text, spans = _field(record, ("text",)), _field(record, _LISTS)
    if not isinstance(text, str) or not isinstance(spans, list | dict):
        raise ValueError('expected "text", and "entities" as a list of [start, end, label]')
    found = {_checked(text, *fields) for fields in _spans(spans)}
    names: list[Name] = []
    for start, end, label in sorted(found, key=lambda name: (name[0], -name[1])):
        if not names or start >= names[-1][1]:
            names.append((start, end, label))
        elif end > names[-1][1] or (start, end) == names[-1][:2]:
            raise ValueError(f"the names {list(names[-1])} and {[start, end, label]} overlap")
    return Marked(text, names)


def _spans(spans: list[Any] | dict[str, Any]) -> Iterator[tuple[Any, Any, Any, Any]]:
    """Each name's start, end and label, and its text if that is given."""
    if isinstance(spans, dict):  # CLUENER's own form
        try:
            for label, places in spans.items():
                yield from ((a, b, label, text) for text, own in places.items() for a, b in own)
        except (AttributeError, TypeError, ValueError):
            raise ValueError("expected names as {label: {name: [[start, end]]}}") from None
        return
    for span in spans:
        if isinstance(span, dict):
            place = span.get("entity_index", span)
            start, end = _field(place, _STARTS), _field(place, _ENDS)
            yield start, end, _field(span, _LABELS), _field(span, _TEXTS)
        elif isinstance(span, list) and len(span) == 3:
            yield span[0], span[1], span[2], None
        else:
            raise ValueError(f"expected a name as [start, end, label], not {span!r}")


def _checked(text: str, start: Any, end: Any, label: Any, written: Any) -> Name:
    if not (type(start) is type(end) is int and isinstance(label, str) and label.strip()):
        raise ValueError(
            f"a name needs whole numbers for start and end, and a label, not {[start, end, label]}"
        )
    if written is not None and text[start:end] != written:
        if text[start : end + 1] != written:
            raise ValueError(f"the text from {start} to {end} is not {written!r}")
        end += 1  # this corpus counts the last character in
    if not 0 <= start < end <= len(text) or text[start:end].isspace():
        raise ValueError(f"the name {[start, end]} is empty, or beyond {len(text)} characters")
    return start, end, label.strip()


def _field(record: Any, keys: tuple[str, ...]) -> Any:
    """The value of the first of `keys` that a JSON object has, in any letter case."""
    fields = {k.lower(): v for k, v in record.items()} if isinstance(record, dict) else {}
    return next((fields[key] for key in keys if key in fields), None)
