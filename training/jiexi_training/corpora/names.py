"""Turn names, however a corpus marks them, into the same examples."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from jiexi.document.tagsets import OUTSIDE
from jiexi.text.batch import Batch
from jiexi.text.rules import FORBIDDEN, constraints
from jiexi.text.shapes import SPACE
from jiexi_training.corpora.examples import Example

Name = tuple[int, int, str]  # start, end and label

_PLACE_FIRST = re.compile(r"(?i)([BIMES]|[LU](?=.))(?:[-_](\S+))?")
_PLACE_LAST = re.compile(r"(\S+)[-_]([BIMES])")
_PLACES = {"M": "I", "L": "E", "U": "S"}
_UNTYPED = "NAME"


class Marked(NamedTuple):
    """A text and its names, which are in order and do not overlap."""

    text: str
    names: list[Name]


@lru_cache(maxsize=4096)
def split_label(label: str) -> tuple[str, str] | None:
    """The place (B, I, E, S or O) and the type in a label such as B-PER, if it is one."""
    if label.upper() == OUTSIDE:
        return OUTSIDE, ""
    if match := _PLACE_FIRST.fullmatch(label):
        place, kind = match[1].upper(), match[2] or ""
    elif match := _PLACE_LAST.fullmatch(label):
        kind, place = match.groups()
    else:
        return None
    return (OUTSIDE, "") if kind == OUTSIDE else (_PLACES.get(place, place), kind)


def from_places(tokens: Sequence[str], labels: Iterable[tuple[str, str]]) -> Marked:
    """Read BIO, BMES or BIOES. As in the CoNLL scorer, an I that continues nothing opens a name."""
    names: list[Name] = []
    unfinished = None
    edges = pairwise(accumulate(map(len, tokens), initial=0))
    for (start, end), (place, kind) in zip(edges, labels, strict=True):
        if place in "IE" and kind == unfinished:
            start = names.pop()[0]
        if place != OUTSIDE:
            names.append((start, end, kind or _UNTYPED))
        unfinished = kind if place in "BI" else None
    return Marked("".join(tokens), names)


def from_tags(example: Example, labels: Mapping[str, str], *, join: bool) -> Marked:
    """Take the words whose tags are in `labels`. With `join`, alike neighbours are one name."""
    names: list[Name] = []
    for (start, end), tag in zip(example.spans.T.tolist(), example.tags or [], strict=True):
        if (label := labels.get(tag, OUTSIDE)) != OUTSIDE:
            if join and names and names[-1][1:] == (start, label):
                start = names.pop()[0]
            names.append((start, end, label))
    return Marked(example.text, names)


def name_examples(marked: Iterable[Marked]) -> list[Example]:
    """Make each name a word, and split the text between names wherever the rules allow.

    So a corpus's own words leave no trace, and a number or a Latin word, which the runtime never
    splits, is learnt whole as being outside.
    """
    marked = [item for item in marked if item.text.strip()]
    batch = Batch([item.text for item in marked], 1)
    visible = batch.shapes != SPACE  # [n_chars]
    may_start = visible & (constraints(batch.shapes) != FORBIDDEN)
    may_start[1:] |= visible[1:] & ~visible[:-1]
    examples = []
    for (text, names), offset in zip(marked, batch.offsets.tolist(), strict=False):
        own = slice(offset, offset + len(text))
        is_start = np.append(may_start[own], True)
        label_at = {}
        for start, end, label in names:
            if text[start:end].strip():
                start = end - len(text[start:end].lstrip())
                is_start[start:end] = False
                is_start[start] = True
                is_start[end] |= visible[offset + end]
                label_at[start] = label
        starts = is_start.nonzero()[0].tolist()
        pieces = [text[a:b] for a, b in pairwise(starts)]
        spaces = [piece[-1].isspace() for piece in pieces[:-1]] + [False]
        words = [" ".join(piece.split()) for piece in pieces]
        tags = [label_at.get(start, OUTSIDE) for start in starts[:-1]]
        examples.append(Example(words, tags, spaces if any(spaces) else None, marks_names=True))
    return examples
