"""How many of a corpus's documents hold each word or phrase, and how they use it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from jiexi.search.keywords.candidates import Candidates
from jiexi.search.keywords.keys import find, shortened
from jiexi.search.keywords.words import after

IDF_STEP = 1 / 16  # a bundle stores an inverse document frequency as a byte, in steps of this size
_PRIOR_DOCUMENTS = 20  # how much a model's frequencies weigh beside a user's corpus
_MERGE_ROWS = 1 << 21


@dataclass(frozen=True)
class Frequencies:
    """Inverse document frequencies: minus the log of the share of documents that hold a key."""

    keys: np.ndarray  # [n] shortened, and sorted
    idfs: np.ndarray  # [n + 1] float32; the last is for any other key

    @staticmethod
    def of(keys: np.ndarray, idfs: np.ndarray, other: float) -> "Frequencies":
        """From 64-bit keys in any order. Of equal keys, the first counts."""
        short, firsts = np.unique(shortened(keys), return_index=True)
        return Frequencies(short, np.append(idfs[firsts], other).astype(np.float32))

    def idf(self, keys: np.ndarray) -> np.ndarray:
        return self.idfs.take(find(self.keys, shortened(keys)))

    def refitted(self, keys: np.ndarray, counts: np.ndarray, n_documents: int) -> "Frequencies":
        """The frequencies of another corpus, in which `counts` documents hold each of the keys.

        One document of each count is left out, since a keyword's own text is usually among them.
        These frequencies stay as a prior, which decides among the words that the corpus lacks.
        """
        repeated = counts > 1
        short = shortened(keys[repeated])
        merged = np.union1d(self.keys, short)
        prior = np.exp(-self.idfs.take(np.append(find(self.keys, merged), -1)).astype(float))
        holders = _PRIOR_DOCUMENTS * prior
        holders[merged.searchsorted(short)] += counts[repeated] - 1
        idfs = np.log((n_documents - 1 + _PRIOR_DOCUMENTS) / holders)
        return Frequencies(merged, idfs.astype(np.float32))


def count_documents(batches: Iterable[Candidates]) -> tuple[np.ndarray, np.ndarray, int]:
    """The sorted keys of all candidates and words, their tallies, and the number of texts.

    The [5, n] tallies are the texts that hold a key, those that repeat it, its occurrences, those
    that start a run of words, and those that end one.
    """
    keys, tallies, n_texts = [np.zeros(0, np.uint64)], [np.zeros((5, 0), np.int32)], 0
    waiting = 0
    for candidates in batches:
        words = candidates.words
        n_texts += int(np.count_nonzero(np.diff(words.offsets)))
        proposed = np.zeros(len(words.groups.keys), bool)
        proposed[words.groups.of_item[candidates.firsts[candidates.firsts == candidates.lasts]]] = 1
        for groups, edges, kept in [
            (candidates.groups, candidates.edges(), candidates.groups.counts > 0),
            (words.groups, (~words.joins, ~after(words.joins)), ~proposed),
        ]:
            own = [groups.counts > 0, groups.counts > 1, groups.counts, *map(groups.count, edges)]
            keys.append(groups.keys[kept])
            tallies.append(np.array(own, np.int32)[:, kept])
            waiting += len(keys[-1])
        if waiting > max(_MERGE_ROWS, len(keys[0])):  # so memory follows the distinct keys
            keys, tallies = ([own] for own in _merged(keys, tallies))
            waiting = 0
    return *_merged(keys, tallies), n_texts


def _merged(keys: list[np.ndarray], tallies: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    distinct, places = np.unique(np.concatenate(keys), return_inverse=True)
    sums = [np.bincount(places, row, len(distinct)) for row in np.hstack(tallies)]
    return distinct, np.array(sums, np.int32)
