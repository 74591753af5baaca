"""Choose which spans of a document to pair up, and tell when a document cannot suit a model."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

from jiexi.document.doc import Doc
from jiexi.document.tagsets import QUANTITIES
from jiexi.errors import ModelError
from jiexi.relations.examples import Pair, Span, checked_span
from jiexi.text.sentences import HAN

MAX_DISTANCE = 150  # characters from the start of the first span to the end of the second
CONTEXT = 100  # characters of the sentence that are read on either side of a pair
_NOT_PAIRED = ("WORK", *QUANTITIES)  # unless the caller passes them as spans


def is_chinese(text: str) -> bool | None:
    """True of Chinese prose and False of prose with spaces. None if it is too short or mixed."""
    if not (n_han := sum(map(len, re.findall(f"[{HAN}]+", text)))):
        return False if re.search(r"[^\W\d] [^\W\d]+,? [^\W\d]", text) else None
    return n_han > 2 * len(text.split()) or None


def check_language(text: str, model: str, *, chinese: bool) -> None:
    """Raise ModelError if a text is clearly not in the model's language."""
    if is_chinese(text) is (not chinese):
        reads, other = ("reads", "en-relations") if chinese else ("does not read", "zh-relations")
        raise ModelError(
            f"{model} {reads} Chinese, and this text is {'not ' * chinese}in Chinese; "
            f"use a model for its language, such as {other}"
        )


def check_suits(doc: Doc, model: str, *, chinese: bool, given: bool) -> None:
    """Raise ModelError if the model could find nothing in a Doc like this one, and say why.

    `chinese` is the model's language, and `given` says whether the caller names the spans.
    """
    if chinese or given or not len(doc):
        return
    if is_chinese(doc.text) is False and all(t.upos == "X" for t in doc if t.text.isalpha()):
        raise ModelError(
            "this Doc's model took every word for a foreign one, so it has no nouns: "
            "pass the text itself, a Doc from en-ud, or spans="
        )


def candidate_spans(doc: Doc, spans: Iterable[Span] | None, nouns: bool) -> list[Span]:
    """The caller's spans or else the names, and with `nouns` the nouns outside those."""
    if spans is None:
        try:
            found = {
                (entity.start, entity.end)
                for entity in doc.entities
                if entity.label not in _NOT_PAIRED
            }
        except ModelError:
            if not nouns:
                raise
            found = set()  # the Doc's model finds no names, and its nouns will do
    else:
        found = {checked_span(doc.text, span, f"span {i}") for i, span in enumerate(spans, 1)}
    if nouns:
        if len(doc) and doc[0].pos is None:
            raise ValueError("pairing nouns needs a Doc with tags")
        covered = {position for start, end in found for position in range(start, end)}
        found |= {
            (token.start, token.end)
            for token in doc
            if token.upos in ("NOUN", "PROPN") and token.pos not in ("q", "t", "Tg")
            if token.start not in covered and token.end - 1 not in covered
        }
    return sorted(found)


def candidate_pairs(doc: Doc, spans: list[Span]) -> Iterator[tuple[int, Pair]]:
    """Yield, in text order, every pair of one sentence's sorted spans within MAX_DISTANCE.

    Each comes with the offset in the document of its stretch of text.
    """
    starts = [sentence.start for sentence in doc.sentences]
    by_sentence: dict[int, list[Span]] = {}
    for span in spans:
        by_sentence.setdefault(max(bisect_right(starts, span[0]) - 1, 0), []).append(span)
    for index, own in by_sentence.items():
        sentence = doc.sentences[index]
        own_starts = [start for start, _ in own]
        pairs = (
            (a, b)
            for i, a in enumerate(own)
            for b in own[i + 1 : bisect_left(own_starts, a[0] + MAX_DISTANCE)]
            if max(a[1], b[1]) - a[0] <= MAX_DISTANCE
        )
        for a, b in pairs:
            last = max(a[1], b[1])
            start = min(max(sentence.start, a[0] - CONTEXT), a[0])
            end = max(min(sentence.end, last + CONTEXT), last)
            head, tail = (a[0] - start, a[1] - start), (b[0] - start, b[1] - start)
            yield start, Pair(doc.text[start:end], head, tail)
