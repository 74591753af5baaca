"""How many of a corpus's documents hold each word or phrase."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from jiexi.search.keywords.candidates import Candidates
from jiexi.search.keywords.keys import find, shortened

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

    @staticmethod
    def saved_in(arrays: Mapping[str, np.ndarray]) -> "Frequencies":
        """Those of a stage."""
        return Frequencies(arrays["counted"], arrays["idfs"] * np.float32(IDF_STEP))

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
    """The sorted keys of all candidates and words, how many texts hold each, and the texts' number.

    Counts are merged as they come, so that memory follows the number of distinct keys.
    """
    keys, counts = np.zeros(0, np.uint64), np.zeros(0, np.int64)
    waiting: list[np.ndarray] = []  # a key for each text that holds it
    n_texts = 0
    for candidates in batches:
        words, firsts = candidates.words, candidates.firsts
        n_texts += int(np.count_nonzero(np.diff(words.offsets)))
        proposed = words.groups.of_item[firsts[firsts == candidates.lasts]]
        waiting += [candidates.groups.keys, np.delete(words.groups.keys, proposed)]
        if sum(map(len, waiting)) > max(_MERGE_ROWS, len(keys)):
            (keys, counts), waiting = _merged(keys, counts, waiting), []
    return *_merged(keys, counts, waiting), n_texts


def _merged(
    keys: np.ndarray, counts: np.ndarray, more: list[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    distinct, sums = np.unique(np.concatenate([keys, *more]), return_counts=True)
    sums[distinct.searchsorted(keys)] += counts - 1
    return distinct, sums
