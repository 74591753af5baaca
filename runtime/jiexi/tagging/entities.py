"""Find the names of people, places and organisations: a lattice whose words are whole names."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from jiexi.analyser import Analyser, Words
from jiexi.batching import Pieces
from jiexi.bundle import Stage
from jiexi.text.batch import Batch
from jiexi.text.dictionary import Dictionary
from jiexi.text.rules import constraints
from jiexi.text.shapes import SPACE

if TYPE_CHECKING:
    from jiexi.doc import Doc

OUTSIDE = "O"


class _NameAnalyser(Analyser):
    """Segments with no boundary forced but at a line break, since a name may hold several words."""

    def segment(self, texts: Sequence[str]) -> Words:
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

    def annotate(self, docs: Sequence["Doc"]) -> None:
        """Set `entities` on each Doc."""
        pieces = Pieces([doc.text for doc in docs], self._analyser)
        columns = pieces.analyse({"tag"})
        assert columns.tags is not None
        names = (columns.tags != columns.tag_names.index(OUTSIDE)).nonzero()[0]
        spans = np.array([columns.starts, columns.ends, columns.tags])[:, names].T.tolist()
        bounds = names.searchsorted(columns.offsets).tolist()
        for doc, first, last in zip(docs, bounds, bounds[1:], strict=False):
            doc.set_entities([(a, b, columns.tag_names[tag]) for a, b, tag in spans[first:last]])
