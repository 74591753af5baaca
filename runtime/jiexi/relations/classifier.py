"""A loaded relation model: the calls that users make."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice
from typing import Any

import numpy as np

from jiexi.bundle.hardware import Hardware
from jiexi.bundle.loading import Bundle
from jiexi.bundle.stages import RelationStage, Stage
from jiexi.document.doc import Doc
from jiexi.features.hashing import Hasher
from jiexi.pipeline.pipeline import Pipeline
from jiexi.relations.candidates import candidate_pairs, candidate_spans, check_suits
from jiexi.relations.examples import Pair, Span, checked, reverse_label
from jiexi.relations.features import Cutter, Featurizer
from jiexi.text.batch import batch_slices, code_points

_BATCH_CHARS = 4096
_BATCH_PAIRS = 1024  # `extract` holds no more than these at once


@dataclass(frozen=True)
class Relation:
    """The likeliest label for two spans. In a label with a direction, e1 is `head`."""

    label: str
    score: float
    head: Span
    tail: Span
    head_text: str
    tail_text: str
    scores: dict[str, float] = field(repr=False, hash=False)  # a probability for every label


def with_segmenter(stages: Mapping[str, Stage], hardware: Hardware) -> Mapping[str, Stage]:
    """A relation model's stages. One of format 1 only names its segmenter, which is loaded."""
    name = stages["relate"].config.segmenter
    if "cut" in stages or not name:
        return stages
    return {"cut": Bundle(name).stages(hardware)["cut"], **stages}


def cutter(stage: Stage | None) -> Cutter | None:
    """What finds the words for every relation model. Without a cut stage, the rules alone do."""
    if stage is None:
        return None
    return partial(Pipeline("the segmenter", {"cut": stage}).columns, tasks=["cut"])


def in_text_order(pair: Pair) -> Pair:
    return pair if pair.head <= pair.tail else Pair(pair.text, pair.tail, pair.head)


class RelationClassifier:
    """`jiexi.load_relations` makes it."""

    def __init__(self, name: str, stages: Mapping[str, Stage], hardware: Hardware) -> None:
        stage: Stage[RelationStage] = stages["relate"]
        self.name, self._stage, self._hardware = name, stage, hardware
        self._stages = with_segmenter(stages, hardware)
        self.labels: tuple[str, ...] = stage.config.labels
        self.null_label: str | None = stage.config.null_label  # "there is no relation"
        # With labels that say a direction, the network always gets the spans in text order.
        self._directed: bool = stage.config.directed
        self._reversed = [self.labels.index(reverse_label(label)) for label in self.labels]

    def __reduce__(self) -> tuple[Any, ...]:
        return RelationClassifier, (self.name, self._stages, self._hardware)

    def __repr__(self) -> str:
        return f"<RelationClassifier {self.name}: {len(self.labels)} labels>"

    @property
    def segmenter(self) -> str:
        """The model that this one's segmenter came from; empty if spaces and punctuation cut."""
        return self._stage.config.segmenter

    def classify(self, text: str, head: Span, tail: Span) -> Relation:
        """The relation between two spans of a text, each given as (start, end)."""
        return self._relations([checked(text, head, tail)])[0]

    def classify_batch(self, examples: Iterable[tuple[str, Span, Span]]) -> list[Relation]:
        """`classify` for many (text, head, tail) tuples."""
        pairs = []
        for index, example in enumerate(examples):
            try:
                if not isinstance(example, tuple | list) or len(example) != 3:
                    raise TypeError("expected (text, head, tail)")
                pairs.append(checked(*example))
            except (TypeError, ValueError) as error:
                raise type(error)(f"examples[{index}]: {error}") from None
        return self._relations(pairs)

    def extract(
        self,
        doc: Doc,
        *,
        spans: Iterable[Span] | None = None,
        nouns: bool = False,
        threshold: float = 0.5,
    ) -> list[Relation]:
        """The relations between a document's names, or `spans`, within each sentence.

        `nouns` adds the nouns. Offsets are the document's.
        """
        if not isinstance(doc, Doc):
            raise TypeError(f"expected a Doc, as nlp(text) gives, not {type(doc).__name__}")
        if not 0 <= threshold <= 1:
            raise ValueError(f"threshold must be between 0 and 1, not {threshold}")
        check_suits(doc, self.name, chinese=self._chinese, given=spans is not None, nouns=nouns)
        candidates, found = candidate_pairs(doc, candidate_spans(doc, spans, nouns)), []
        while placed := list(islice(candidates, _BATCH_PAIRS)):
            found += self._related(placed, threshold)
        return found

    def _related(self, placed: list[tuple[int, Pair]], threshold: float) -> list[Relation]:
        """The related ones of pairs that each come with their offset in a document."""
        pairs = [pair for _, pair in placed]
        orders = [self._relations(pairs)]
        if not self._directed:
            orders.append(self._relations([Pair(text, tail, head) for text, head, tail in pairs]))
        found = []
        for (shift, _), *options in zip(placed, *orders, strict=True):
            options = [r for r in options if r.label != self.null_label and r.score >= threshold]
            if options:
                r = max(options, key=lambda relation: relation.score)
                head, tail = ((start + shift, end + shift) for start, end in (r.head, r.tail))
                found.append(
                    Relation(r.label, r.score, head, tail, r.head_text, r.tail_text, r.scores)
                )
        return found

    @cached_property
    def _chinese(self) -> bool:
        """Whether it has a Chinese segmenter, or else has learnt the commonest characters."""
        if self.segmenter:
            return True
        keys = Hasher(self._stage.arrays["folds"]).ngram_keys(code_points("的是在了"), [1])
        return bool(np.isin(keys, self._stage.arrays["chars"]).any())

    @cached_property
    def _featurizer(self) -> Featurizer:
        return Featurizer(dict(self._stage.arrays), cutter(self._stages.get("cut")))

    def _relations(self, pairs: Sequence[Pair]) -> list[Relation]:
        scores = self._probabilities(pairs)
        return [
            Relation(
                self.labels[best],
                row[best],
                head,
                tail,
                text[head[0] : head[1]],
                text[tail[0] : tail[1]],
                dict(zip(self.labels, row, strict=True)),
            )
            for (text, head, tail), best, row in zip(
                pairs, scores.argmax(axis=1).tolist(), scores.tolist(), strict=True
            )
        ]

    def _probabilities(self, pairs: Sequence[Pair]) -> np.ndarray:
        scores = np.empty((len(pairs), len(self.labels)))
        if not pairs:
            return scores
        ordered = list(map(in_text_order, pairs)) if self._directed else pairs
        by_length = sorted(range(len(pairs)), key=lambda i: len(pairs[i].text))
        size = _BATCH_CHARS * self._stage.call_size
        for run in batch_slices([pairs[i].text for i in by_length], size):
            sequences = self._featurizer([ordered[i] for i in by_length[run]])
            inputs = (getattr(sequences, name) for name in self._stage.config.inputs)
            scores[by_length[run]] = self._stage.graphs["network"](*inputs)[0]
        swapped = [i for i, pair in enumerate(pairs) if pair is not ordered[i]]
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        odds[swapped] = odds[swapped][:, self._reversed]
        return odds
