"""Find the names of people, places and organisations: a lattice whose words are whole names."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from jiexi.bundle.stages import Stage
from jiexi.document.doc import Doc, Entity
from jiexi.document.tagsets import OUTSIDE
from jiexi.pipeline.analyser import Analyser, Words
from jiexi.pipeline.portions import Portions
from jiexi.text.batch import Batch
from jiexi.text.dictionary import Dictionary
from jiexi.text.rules import constraints
from jiexi.text.shapes import SPACE


class _NameAnalyser(Analyser):
    """Segments with no boundary forced but at a line break, since a name may hold several words."""

    def segment(self, texts: Sequence[str], *, fine: bool = False) -> Words:
        batch = Batch(texts, self.segmenter.margin)
        gaps = np.minimum(constraints(batch.shapes), 0)
        scores = self.segmenter.score(batch, gaps)
        boundaries, tags = scores.decode(gaps)
        # Whitespace is part of a name when the next visible character goes on with it.
        visible = (batch.shapes != SPACE).nonzero()[0]
        following = np.append(boundaries[visible], True)
        boundaries = following[visible.searchsorted(np.arange(len(gaps)))]
        return Words(batch, gaps, boundaries, scores, tags)


class EntityFinder:
    """The `entities` stage of a bundle. It is set up when names are first asked for."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._analyser = _NameAnalyser({"cut": stage}, Dictionary())

    def __reduce__(self) -> tuple[Any, ...]:
        return EntityFinder, (self._stage,)

    def __call__(self, texts: list[str]) -> list[list[Entity]]:
        """The names of each text."""
        columns = Portions(texts, self._analyser).analyse({"tag"})
        assert columns.tags is not None
        labels = columns.tag_names
        names = (columns.tags != labels.index(OUTSIDE)).nonzero()[0]
        spans = np.array([columns.starts, columns.ends, columns.tags])[:, names].T.tolist()
        bounds = pairwise(names.searchsorted(columns.offsets).tolist())
        return [
            [Entity(text[a:b], a, b, labels[tag]) for a, b, tag in spans[first:last]]
            for text, (first, last) in zip(texts, bounds, strict=True)
        ]

    def annotate(self, docs: Sequence[Doc]) -> None:
        """Find the names of many Docs in one batch."""
        for doc, found in zip(docs, self([doc.text for doc in docs]), strict=True):
            doc.entities = found
