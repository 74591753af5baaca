"""Choose which spans of a document to pair up, with bounded work for each sentence."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator

from jiexi.document.doc import Doc
from jiexi.relations.examples import Pair, Span, checked_span

MAX_PAIRS = 100  # in one sentence; the closest are kept
MAX_DISTANCE = 150  # characters from the start of the first span to the end of the second
CONTEXT = 100  # characters of the sentence that are read on either side of a pair


def candidate_spans(doc: Doc, spans: Iterable[Span] | None, nouns: bool) -> list[Span]:
    """The caller's spans or else the names, and with `nouns` the nouns outside those."""
    if spans is None:
        found = {(entity.start, entity.end) for entity in doc.entities}
    else:
        found = {checked_span(doc.text, span, f"span {i}") for i, span in enumerate(spans, 1)}
    if nouns:
        if len(doc) and doc[0].pos is None:
            raise ValueError("nouns=True needs a Doc with tags")
        covered = {position for start, end in found for position in range(start, end)}
        found |= {
            (token.start, token.end)
            for token in doc
            if token.upos in ("NOUN", "PROPN") and token.pos not in ("q", "t", "Tg")
            if token.start not in covered and token.end - 1 not in covered
        }
    return sorted(found)


def candidate_pairs(doc: Doc, spans: list[Span]) -> Iterator[tuple[int, Pair]]:
    """Yield pairs in text order, each with the offset in the document of its stretch of text."""
    starts = [sentence.start for sentence in doc.sentences]
    by_sentence: dict[int, list[Span]] = {}
    for span in spans:
        by_sentence.setdefault(max(bisect_right(starts, span[0]) - 1, 0), []).append(span)
    for index, own in by_sentence.items():
        sentence = doc.sentences[index]
        reach = max(2 * MAX_PAIRS // len(own), 1) + 1 if len(own) > 14 else len(own)
        pairs = [
            (a, b)
            for i, a in enumerate(own)
            for b in own[i + 1 : i + 1 + reach]
            if max(a[1], b[1]) - a[0] <= MAX_DISTANCE
        ]
        for a, b in sorted(sorted(pairs, key=lambda pair: pair[1][0] - pair[0][1])[:MAX_PAIRS]):
            last = max(a[1], b[1])
            start = min(max(sentence.start, a[0] - CONTEXT), a[0])
            end = max(min(sentence.end, last + CONTEXT), last)
            head, tail = (a[0] - start, a[1] - start), (b[0] - start, b[1] - start)
            yield start, Pair(doc.text[start:end], head, tail)
