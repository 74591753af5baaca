"""Give the facts that a facts network finds as relations, with offsets in the caller's texts."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice

from jiexi.bundle.stages import FactStage, Stage
from jiexi.document.doc import Doc
from jiexi.relations.examples import Pair, Span, checked_span
from jiexi.relations.facts import LONGEST, Fact, FactFinder, sentence_spans
from jiexi.relations.relation import Relation

NO_RELATION = "none"

_BATCH_SENTENCES = 4096  # no more than these are held at once


class FactModel:
    """Finds its own spans in raw text, and may give a pair several relations."""

    chinese = True
    segmenter = reader = ""  # it needs no other model
    null_label = NO_RELATION

    def __init__(self, name: str, stages: Mapping[str, Stage]) -> None:
        stage: Stage[FactStage] = stages["relate"]
        self._name, self.stages = name, stages
        self.labels = (*stage.config.labels, NO_RELATION)

    def extract(
        self,
        items: Sequence[str | Doc],
        spans: Iterable[Span] | None,
        nouns: bool,
        threshold: float,
    ) -> list[list[Relation]]:
        """The facts of each text or Doc. `spans` can be given only with a single item."""
        if nouns:
            raise ValueError(f"{self._name} finds its own spans, so nouns=True does nothing")
        texts = [item if isinstance(item, str) else item.text for item in items]
        if spans is not None:
            spans = sorted({checked_span(texts[0], s, f"span {i}") for i, s in enumerate(spans, 1)})
        found: list[list[Relation]] = [[] for _ in texts]
        places = ((i, *span) for i, text in enumerate(texts) for span in sentence_spans(text))
        if spans is None:
            worth_reading = self._finder.cues.may_hold_facts
            places = ((i, a, b) for i, a, b in places if worth_reading(texts[i][a:b]))
        while placed := list(islice(places, _BATCH_SENTENCES)):
            sentences = [texts[index][start:end] for index, start, end in placed]
            given = None if spans is None else [list(_within(spans, a, b)) for _, a, b in placed]
            facts = self._finder.find(sentences, threshold, given)
            for (index, start, _), sentence, own in zip(placed, sentences, facts, strict=True):
                found[index] += (self._relation(sentence, fact).shifted(start) for fact in own)
        return found

    def classify(self, pairs: Sequence[Pair]) -> list[Relation]:
        """Each pair's likeliest label. Spans that are too far apart to be read have none."""
        scores = [[0.0] * (len(self.labels) - 1) for _ in pairs]
        near = [(index, own) for index, pair in enumerate(pairs) if (own := _stretch(pair))]
        texts, given = [own.text for _, own in near], [[own.head, own.tail] for _, own in near]
        for index, _, chances in self._finder.score(texts, given):
            scores[near[index][0]] = chances[0, 1].tolist()
        relations = []
        for (text, head, tail), row in zip(pairs, scores, strict=True):
            label = row.index(max(row)) if max(row) >= 0.5 else len(row)
            relations.append(self._relation(text, Fact(head, tail, label, row)))
        return relations

    @cached_property
    def _finder(self) -> FactFinder:
        return FactFinder(self.stages["relate"])

    def _relation(self, text: str, fact: Fact) -> Relation:
        scores = dict(zip(self.labels, [*fact.scores, 1 - max(fact.scores)], strict=True))
        label, head, tail = self.labels[fact.label], fact.head, fact.tail
        return Relation(
            label, scores[label], head, tail, text[slice(*head)], text[slice(*tail)], scores
        )


def _within(spans: list[Span], start: int, end: int) -> Iterator[Span]:
    """Those of sorted spans that lie in a sentence, with offsets in it."""
    own = spans[bisect_left(spans, (start, 0)) : bisect_left(spans, (end, 0))]
    return ((a - start, b - start) for a, b in own if b <= end)


def _stretch(pair: Pair) -> Pair | None:
    """The pair in the sentences that hold it, or None if it is too wide to be read at once."""
    first, last = min(pair.head[0], pair.tail[0]), max(pair.head[1], pair.tail[1])
    if last - first > LONGEST:
        return None
    origin = max(first - LONGEST, 0)
    start, end = first, last
    for a, b in sentence_spans(pair.text[origin : last + LONGEST]):
        if origin + a < last and origin + b > first:
            start, end = min(start, origin + a), max(end, origin + b)
    head, tail = ((a - start, b - start) for a, b in (pair.head, pair.tail))
    return Pair(pair.text[start:end], head, tail)
