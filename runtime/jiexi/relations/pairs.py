"""Run a network that reads a sentence once for each pair of spans, and gives it one label."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import islice

import numpy as np

from jiexi.bundle.hardware import Hardware
from jiexi.bundle.loading import Bundle, shipped_models
from jiexi.bundle.stages import RelationStage, Stage
from jiexi.document.doc import Doc
from jiexi.features.hashing import Hasher
from jiexi.pipeline.pipeline import Pipeline
from jiexi.relations.candidates import candidate_pairs, candidate_spans, check_suits
from jiexi.relations.examples import Pair, Span, reverse_label
from jiexi.relations.features import Cutter, Featurizer
from jiexi.relations.nouns import ENGLISH_READER, linked_pairs
from jiexi.relations.relation import Relation
from jiexi.text.batch import batch_slices, code_points

_BATCH_CHARS = 4096
_BATCH_PAIRS = 1024  # `extract` holds no more than these at once


def with_segmenter(stages: Mapping[str, Stage], hardware: Hardware) -> Mapping[str, Stage]:
    """A relation model's stages. One of format 1 only names its segmenter, which is loaded."""
    name = stages["relate"].config.segmenter
    if "cut" in stages or not name:
        return stages
    return {"cut": named_segmenter(name).stage("cut", hardware), **stages}


def named_segmenter(name: str) -> Bundle:
    """The bundle that has the cut stage which a relation model of format 1 names.

    The `zh` of that time lives on in `zh-relations`, so such a model keeps its very words.
    """
    return Bundle("zh-relations" if name == "zh" else name)


def cutter(stage: Stage | None) -> Cutter | None:
    """What finds the words for every relation model. Without a cut stage, the rules alone do."""
    if stage is None:
        return None
    return partial(Pipeline("the segmenter", {"cut": stage}, grain="fine").columns, tasks=["cut"])


def in_text_order(pair: Pair) -> Pair:
    return pair if pair.head <= pair.tail else Pair(pair.text, pair.tail, pair.head)


class PairModel:
    """Classifies given pairs, and extracts by pairing the names or nouns that a pipeline finds."""

    def __init__(self, name: str, stages: Mapping[str, Stage], hardware: Hardware) -> None:
        stage: Stage[RelationStage] = stages["relate"]
        self._name, self._stage, self._hardware = name, stage, hardware
        self.stages = with_segmenter(stages, hardware)
        self.labels, self.null_label = stage.config.labels, stage.config.null_label
        self.segmenter = stage.config.segmenter
        # With labels that say a direction, the network always gets the spans in text order.
        self._directed: bool = stage.config.directed
        self._reversed = [self.labels.index(reverse_label(label)) for label in self.labels]

    @cached_property
    def chinese(self) -> bool:
        """Whether it has a Chinese segmenter, or else has learnt the commonest characters."""
        if self.segmenter:
            return True
        keys = Hasher(self._stage.arrays["folds"]).ngram_keys(code_points("的是在了"), [1])
        return bool(np.isin(keys, self._stage.arrays["chars"]).any())

    @property
    def reader(self) -> str:
        """The model that finds names and nouns. A bundle may have left its segmenter's behind."""
        name = self.segmenter if self.chinese else ENGLISH_READER
        return name if name in shipped_models() or os.path.isdir(name) else "zh"

    def extract(
        self,
        items: Sequence[str | Doc],
        spans: Iterable[Span] | None,
        nouns: bool,
        threshold: float,
    ) -> list[list[Relation]]:
        """The relations of each text or Doc. `spans` can be given only with a single item."""
        found: list[list[Relation]] = [[] for _ in items]
        by_tree = spans is None and not self.chinese  # English has no names, so nouns are paired
        candidates = (
            (index, shift, pair)
            for index, doc in enumerate(self._docs(items, spans is not None, nouns or by_tree))
            for shift, pair in (
                linked_pairs(doc)
                if by_tree and len(doc) and doc.sentences[0].is_parsed
                else candidate_pairs(doc, candidate_spans(doc, spans, nouns or by_tree))
            )
        )
        while placed := list(islice(candidates, _BATCH_PAIRS)):
            related = self._related([pair for _, _, pair in placed], threshold)
            for (index, shift, _), relation in zip(placed, related, strict=True):
                if relation:
                    found[index].append(relation.shifted(shift))
        return found

    def _docs(self, items: Sequence[str | Doc], given: bool, nouns: bool) -> Iterator[Doc]:
        """A Doc that suits the model for each item. `given` says that the caller has spans."""
        texts = [item for item in items if isinstance(item, str)]
        tasks = ["tag"] * nouns + ["entities" if self.chinese else "parse"] * (not given)
        analysed = iter(self._pipeline.pipe(texts, tasks=tasks) if texts else ())
        for item in items:
            doc = next(analysed) if isinstance(item, str) else item
            check_suits(doc, self._name, chinese=self.chinese, given=given)
            yield doc

    def _related(self, pairs: list[Pair], threshold: float) -> Iterator[Relation | None]:
        """Each pair's likeliest relation in either order, if it has one."""
        orders = [self.classify(pairs)]
        if not self._directed:
            orders.append(self.classify([Pair(text, tail, head) for text, head, tail in pairs]))
        for options in zip(*orders, strict=True):
            kept = [r for r in options if r.label != self.null_label and r.score >= threshold]
            yield max(kept, key=lambda relation: relation.score, default=None)

    @cached_property
    def _pipeline(self) -> Pipeline:
        return Pipeline(self.reader, Bundle(self.reader).stages(self._hardware))

    @cached_property
    def _featurizer(self) -> Featurizer:
        return Featurizer(dict(self._stage.arrays), cutter(self.stages.get("cut")))

    def classify(self, pairs: Sequence[Pair]) -> list[Relation]:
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
