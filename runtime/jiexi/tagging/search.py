"""Search mode: the shorter words inside long ones, for indexing."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from jiexi.batching import batch_slices
from jiexi.bundle import Stage
from jiexi.columns import Columns
from jiexi.tagging.features import UNKNOWN, Hasher, Vocabulary
from jiexi.text.batch import Batch
from jiexi.text.dictionary import Dictionary
from jiexi.text.shapes import HAN

INNER_LENGTHS = (2, 3, 4)


class Lexicon:
    """The short words of a model's training data."""

    def __init__(self, stage: Stage) -> None:
        self._hasher = Hasher(stage.arrays["folds"])
        self._vocabulary = Vocabulary(stage.arrays["lexicon"])

    def search(
        self, texts: list[str], columns: Columns, dictionary: Dictionary
    ) -> list[list[tuple[str, int, int]]]:
        results = []
        for run in batch_slices(texts, 1 << 16):
            offsets = columns.offsets[run.start : run.stop + 1]
            starts, ends = (a[offsets[0] : offsets[-1]] for a in (columns.starts, columns.ends))
            results += self._search(texts[run], offsets - offsets[0], starts, ends, dictionary)
        return results

    def _search(
        self,
        texts: Sequence[str],
        offsets: np.ndarray,
        starts: np.ndarray,
        ends: np.ndarray,
        dictionary: Dictionary,
    ) -> list[list[tuple[str, int, int]]]:
        batch = Batch(texts, 1)
        shifts = np.array(batch.offsets[:-1], np.int64).repeat(offsets[1:] - offsets[:-1])
        n_han = np.concatenate([[0], (batch.shapes == HAN).cumsum()])
        found = []  # [3, n] each: the word that holds it, its start, its end
        for length in INNER_LENGTHS:
            room = np.maximum(ends - starts - length + 1, 0) * (ends - starts > length)
            words = np.arange(len(starts)).repeat(room)
            inner = starts[words] + np.arange(len(words)) - (room.cumsum() - room)[words]
            at = inner + shifts[words]
            keys = self._hasher.word_keys(batch.codes, at, at + length, ["word"])
            known = self._vocabulary.rows(keys[:, 0]) != UNKNOWN
            if dictionary:
                known = dictionary.overrule(batch.codes, at, length, known)
            known &= n_han[at + length] - n_han[at] == length
            found.append(np.array([words, inner, inner + length])[:, known])
        spans = np.hstack([*found, np.array([np.arange(len(starts)), starts, ends])])
        spans = spans[:, spans[0].argsort(kind="stable")]
        pairs = list(zip(*spans[1:].tolist(), strict=True))
        bounds = pairwise(spans[0].searchsorted(offsets).tolist())
        return [
            [(text[start:end], start, end) for start, end in pairs[a:b]]
            for text, (a, b) in zip(texts, bounds, strict=True)
        ]
