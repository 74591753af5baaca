"""What a facts network reads, and which of the spans that it scores go on to be paired."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from jiexi.features.hashing import Hasher
from jiexi.features.vocabulary import FIRST_ROW, Vocabulary
from jiexi.text.batch import Batch

WORD_LENGTHS = (2, 3, 4, 5, 6)  # of the listed words that are looked up
N_CLASSES = 32  # a listed word's class is below this, and 0 is for a string that is not listed
WIDEST = 32  # characters in a span
MOST_SPANS = 24  # of one sentence
LEAST_ODDS = -3.0  # a span with lower log-odds is not paired


class Proposals(NamedTuple):
    """The candidate spans of a batch's sentences, with each sentence's likeliest first."""

    counts: np.ndarray  # [n_sentences]
    spans: np.ndarray  # [n_sentences, most, 2]: the first and the last character; then zeros

    @staticmethod
    def of(given: Sequence[Sequence[tuple[int, int]]]) -> "Proposals":
        """From each sentence's (start, end) spans."""
        counts = np.array([len(own) for own in given])
        spans = np.zeros((len(given), counts.max(), 2), np.int64)
        flat = [(start, end - 1) for own in given for start, end in own]
        spans[np.arange(counts.max()) < counts[:, None]] = np.reshape(flat, (-1, 2))
        return Proposals(counts, spans)

    def groups(self, sizes: Sequence[int] | np.ndarray) -> Iterator[tuple[np.ndarray, int]]:
        """The sentences that have a pair, in groups of at most each size, and their most spans."""
        classes = np.searchsorted(sizes, self.counts)
        for own in np.unique(classes[self.counts > 1]):
            members = ((classes == own) & (self.counts > 1)).nonzero()[0]
            yield members, int(self.counts[members].max())


class CharacterFeatures:
    """Gives each character its row, and the classes of the listed words at either side of it."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._hasher = Hasher(arrays["folds"])
        self._chars, self._words = Vocabulary(arrays["keys"]), Vocabulary(arrays["words"])
        self._classes = np.concatenate([np.zeros(FIRST_ROW, np.int64), arrays["classes"]])

    def __call__(self, sentences: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """[n_sentences] lengths, and [n_sentences, padded, 1 + 2 * len(WORD_LENGTHS)] rows.

        After a character's own row come, for each length, those of the word that starts at it and
        of the word that ends at it. A short sentence is padded with whatever follows it.
        """
        batch = Batch(sentences, max(WORD_LENGTHS))
        keys = self._hasher.ngram_keys(batch.codes, [1, *WORD_LENGTHS])
        centred = self._classes.take(self._words.rows(keys[:, 1:]))
        columns = [self._chars.rows(keys[:, 0])]
        for index, length in enumerate(WORD_LENGTHS):
            for shift in (-((length - 1) // 2), length // 2):
                columns.append(np.roll(centred[:, index], shift) + (len(columns) - 1) * N_CLASSES)
        lengths = np.array([len(sentence) for sentence in sentences])
        places = batch.offsets[:-1, None] + np.arange(padded_length(lengths.max()))
        return lengths, np.stack(columns, axis=1).take(places, axis=0, mode="clip")


def padded_length(length: int) -> int:
    """Sentences are padded to a few lengths, so that those of one length can fill a batch."""
    step = 8 if length <= 96 else 16 if length <= 192 else 32
    return length + -length % step


def propose(odds: np.ndarray) -> Proposals:
    """Choose from [n_sentences, longest, WIDEST] log-odds, by first character and length."""
    owners, firsts, extents = (odds > LEAST_ODDS).nonzero()
    order = np.lexsort([-odds[owners, firsts, extents], owners])
    ranks = np.arange(len(owners)) - owners.searchsorted(owners)
    kept, ranks = order[ranks < MOST_SPANS], ranks[ranks < MOST_SPANS]
    spans = np.zeros((len(odds), MOST_SPANS, 2), np.int64)
    spans[owners[kept], ranks] = np.stack([firsts[kept], (firsts + extents)[kept]], axis=1)
    return Proposals(np.bincount(owners[kept], minlength=len(odds)), spans)
