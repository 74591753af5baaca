"""Find the entities of texts that are cut already: the best path that suits their tokens."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from jiexi.bundle.stages import Stage
from jiexi.document.columns import Columns
from jiexi.document.doc import Doc, Entity
from jiexi.document.tagsets import NAME_OF_TAG, OUTSIDE, QUANTITIES
from jiexi.pipeline.analyser import Analyser
from jiexi.pipeline.runners import runner
from jiexi.tagging import lattice
from jiexi.tagging.scores import LatticeScores
from jiexi.text.batch import Batch, batch_slices, ranges
from jiexi.text.dictionary import Dictionary
from jiexi.text.rules import FORBIDDEN, constraints

_BATCH_CHARS = 32768
_INSIDE_TOKEN = 2.0  # what an entity pays, in log-odds, for each of its ends that cuts a token
_NEVER = 1e4  # finite, so that a lane always has a path
_OTHER_SPELLINGS = {"PERSON": "PER", "GPE": "LOC"}
_COMMON_NOUNS = ("n", "NN", "NOUN")
_NO_OPINION = -1


class EntityFinder:
    """The `entities` stage of a bundle. It is set up when names are first asked for."""

    def __init__(self, stages: Mapping[str, Stage], analyser: Analyser | None = None) -> None:
        """A stage that reads an encoder's vectors gets them from the `analyser`'s segmenter."""
        self._tags = stages["entities"].config.tags
        self.labels = tuple(tag for tag in self._tags if tag != OUTSIDE)
        self._outside = self._tags.index(OUTSIDE) if OUTSIDE in self._tags else _NO_OPINION
        self._stages, self._analyser = {"entities": stages["entities"]}, None
        if getattr(stages["entities"].config, "vector_width", 0):
            self._stages["cut"] = stages["cut"]
            self._analyser = analyser or Analyser(stages, Dictionary())

    def __reduce__(self) -> tuple[Any, ...]:
        return EntityFinder, (self._stages,)

    def __call__(self, texts: list[str], columns: Columns) -> list[list[Entity]]:
        """The entities of each text, whose tokens are in `columns`."""
        if len(texts) == 1:
            return self._find(texts, columns, columns.offsets)
        runs = batch_slices(texts, _BATCH_CHARS)
        parts = (self._find(texts[r], columns, columns.offsets[r.start : r.stop + 1]) for r in runs)
        return [entities for part in parts for entities in part]

    @cached_property
    def _scorer(self) -> Any:
        return runner(self._stages, "entities")

    def _find(self, texts: list[str], columns: Columns, firsts: np.ndarray) -> list[list[Entity]]:
        """`firsts` has the index in `columns` of each text's first token, then of the next one."""
        if firsts[0] == firsts[-1]:
            return [[] for _ in texts]
        batch, own = Batch(texts, self._scorer.margin), slice(firsts[0], firsts[-1])
        gaps = constraints(batch.shapes)
        vectors = [self._analyser.segmenter.vectors(texts)] if self._analyser else []  # type: ignore[attr-defined]
        scores = self._scorer.score(batch, gaps, *vectors)
        origins = batch.origins(firsts)
        starts, ends = columns.starts[own] + origins, columns.ends[own] + origins
        costs = np.where(gaps == FORBIDDEN, np.float32(_NEVER), np.float32(_INSIDE_TOKEN))  # [n]
        costs[starts] = costs[ends] = 0
        if columns.entry_tags is None:
            spans = self._decode(scores, costs)
        else:
            opinions = _opinions(tuple(columns.entry_tag_names), self._tags)
            entries = np.array([starts, ends, opinions.take(columns.entry_tags[own])])
            spans = self._decode_around(entries[:, entries[2] != _NO_OPINION], scores, costs)
        bounds = spans[0].searchsorted(batch.offsets)
        spans[:2] -= batch.origins(bounds)
        found, tags = spans.T.tolist(), self._tags
        return [
            [Entity(text[a:b], a, b, tags[tag]) for a, b, tag in found[first:last]]
            for text, (first, last) in zip(texts, pairwise(bounds.tolist()), strict=True)
        ]

    def _decode(
        self, scores: LatticeScores, costs: np.ndarray, taken: np.ndarray | None = None
    ) -> np.ndarray:
        """[3, n_entities] starts, ends and tags.

        An entity pays `costs` for the gaps at its two ends, and cannot hold a `taken` character.
        """
        places, firsts = scores.lanes
        if not len(places):
            return np.zeros((3, 0), np.intp)
        paid = np.zeros((len(places), 2, 2, 1), np.float32)  # [character, begins, ends, tag]
        paid[:, 1] += costs.take(places)[:, None, None]
        paid[:, :, 1] += costs.take(places + 1)[:, None, None]
        if taken is not None:
            paid[taken.take(places)] = _NEVER
        n_tags = len(self._tags)
        paid = (paid * (np.arange(n_tags) != self._outside)).reshape(len(places), -1)
        path = lattice.best_path(scores.scores - paid, scores.transitions, firsts)
        positions, tags = np.divmod(path, n_tags)
        named = tags != self._outside
        begins, ends = named & (positions >= lattice.B), named & (positions % 2 == 1)
        return np.array([places[begins], places[ends] + 1, tags[begins]])

    def _decode_around(
        self, entries: np.ndarray, scores: LatticeScores, costs: np.ndarray
    ) -> np.ndarray:
        """The same, where the tokens in the [3, n] `entries` are entities or common nouns."""
        named = entries[2] != self._outside
        taken = np.zeros(len(costs), bool)
        taken[ranges(entries[0, named], entries[1, named] - entries[0, named])[0]] = True
        spans = self._decode(scores, costs, taken)
        noun_ends = np.zeros(len(costs), np.intp)
        noun_ends[entries[0, ~named]] = entries[1, ~named]
        is_quantity = np.array([tag in QUANTITIES for tag in self._tags])
        kept = (noun_ends[spans[0]] != spans[1]) | is_quantity[spans[2]]
        spans = np.hstack([spans[:, kept], entries[:, named]])
        return spans[:, spans[0].argsort()]


def with_entities(doc: Doc, entities: list[Entity]) -> Doc:
    doc.entities = entities
    return doc


@lru_cache(maxsize=8)
def _opinions(entry_tags: Sequence[str], tags: Sequence[str]) -> np.ndarray:
    """For each of a dictionary's tags, and last for none, the stage's tag that it stands for."""

    def opinion(tag: str) -> int:
        # A finer tag extends a coarser one: nrf is a kind of nr, and ntc of nt.
        coarser = NAME_OF_TAG.get(tag[:2]) if len(tag) <= 4 else None
        meant = OUTSIDE if tag in _COMMON_NOUNS else _OTHER_SPELLINGS.get(tag.upper(), coarser)
        spelt = None if tag.upper() == OUTSIDE else tag.upper()  # o is a part of speech
        return next((tags.index(own) for own in (tag, spelt, meant) if own in tags), _NO_OPINION)

    return np.array([*map(opinion, entry_tags), _NO_OPINION])
