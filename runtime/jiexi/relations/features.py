"""Turn pairs into the word and character sequences that the network reads."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from jiexi.document.columns import Columns
from jiexi.features.hashing import Hasher
from jiexi.features.vocabulary import PADDING, Vocabulary
from jiexi.relations.examples import Pair
from jiexi.text.batch import Batch
from jiexi.text.rules import FORBIDDEN, constraints

N_MARKERS = 4  # before and after the head, then the tail; role 0 is an ordinary word or character
FARTHEST = 20  # distances in words are clipped to this, and shifted to start at 0

Cutter = Callable[[list[str]], Columns]


class Sequences(NamedTuple):
    """Sentences laid end to end."""

    word_lengths: np.ndarray
    words: np.ndarray  # [n, 4]: row, role, distance from the head, distance from the tail
    char_lengths: np.ndarray
    chars: np.ndarray  # [n, 2]: row, role


def find_words(pairs: Sequence[Pair], cut: Cutter | None) -> tuple[Batch, np.ndarray, np.ndarray]:
    """Cut by a model or else by the rules alone, and also at the edges of the two spans."""
    batch = Batch([pair.text for pair in pairs], 1)
    if cut is None:
        boundaries = constraints(batch.shapes) != FORBIDDEN
    else:
        columns = cut(list(batch.texts))
        shifts = batch.origins(columns.offsets)
        boundaries = np.zeros(len(batch.codes), bool)
        boundaries[columns.starts + shifts] = boundaries[columns.ends + shifts] = True
    boundaries[_edges(pairs, batch)] = True
    return batch, *batch.spans(boundaries)


def _edges(pairs: Sequence[Pair], batch: Batch) -> np.ndarray:
    """[n_pairs, 4]: where the markers go."""
    return np.array([(*p.head, *p.tail) for p in pairs]) + batch.offsets[:-1, None]


class Featurizer:
    def __init__(self, arrays: dict[str, np.ndarray], cut: Cutter | None) -> None:
        self._hasher, self._cut = Hasher(arrays["folds"]), cut
        self._words, self._chars = Vocabulary(arrays["keys"]), Vocabulary(arrays["chars"])

    def __call__(self, pairs: Sequence[Pair]) -> Sequences:
        batch, starts, ends = find_words(pairs, self._cut)
        edges = _edges(pairs, batch)
        rows = self._words.rows(self._hasher.word_keys(batch.codes, starts, ends, ["word"]))
        word_lengths, words, markers = _with_markers(rows[:, 0], starts, edges, batch)
        places = np.arange(len(words))[:, None]
        opened, closed = (markers[:, i::2].repeat(word_lengths, axis=0) for i in (0, 1))
        distances = np.minimum(places - opened, 0) + np.maximum(places - closed, 0)
        words = np.hstack([words, distances.clip(-FARTHEST, FARTHEST) + FARTHEST])
        inside = np.ones(len(batch.codes), bool)
        inside[batch.offsets - 1] = False
        rows = self._chars.rows(self._hasher.ngram_keys(batch.codes[inside], [1]))
        char_lengths, chars, _ = _with_markers(rows[:, 0], inside.nonzero()[0], edges, batch)
        return Sequences(word_lengths, words, char_lengths, chars)


def _with_markers(
    rows: np.ndarray, starts: np.ndarray, edges: np.ndarray, batch: Batch
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Merge the markers in among the items.

    Returns each sentence's length, the [n, 2] rows and roles, and where each marker went.
    At one offset a span closes first, then one opens, and then the item follows.
    """
    order = np.concatenate([(3 * edges + [1, 0, 1, 0]).ravel(), 3 * starts + 2]).argsort(
        kind="stable"
    )
    items = np.zeros((len(order), 2), np.int64)
    items[: edges.size, 0], items[edges.size :, 0] = PADDING, rows
    items[: edges.size, 1] = np.tile(np.arange(1, N_MARKERS + 1), len(edges))
    markers = np.empty(len(order), np.int64)
    markers[order] = np.arange(len(order))
    lengths = np.diff(starts.searchsorted(batch.offsets)) + N_MARKERS
    return lengths, items[order], markers[: edges.size].reshape(edges.shape)
