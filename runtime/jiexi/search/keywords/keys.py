"""Stand 64-bit keys in for strings, so that a batch's words and phrases are counted by sorting."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from jiexi.text.batch import Batch
from jiexi.text.shapes import SPACE

_N_CODES = 0x20000  # later code points are not folded
_BASE = 0x9E3779B97F4A7C15
_USUAL_LENGTH = 1 << 17
_TEXT_BITS, _HALF = np.uint64(16), np.uint64(32)


class Keys:
    """Makes keys that are equal for strings that differ only in script, width, case or spaces."""

    def __init__(self, folds: np.ndarray) -> None:
        self._folded = np.arange(_N_CODES, dtype=np.int32)
        self._folded[folds[:, 0]] = folds[:, 1]

    def fold(self, codes: np.ndarray) -> np.ndarray:
        return np.where(codes < _N_CODES, self._folded.take(codes, mode="clip"), codes)

    def of_strings(self, strings: Iterable[str]) -> np.ndarray:
        batch = Batch(list(strings), 1)
        spans = SpanKeys(self.fold(batch.codes), batch.shapes)
        return spans(batch.offsets[:-1], batch.offsets[1:] - 1)


class SpanKeys:
    """The key of any span of one array of folded characters, in constant time.

    With running sums of character * base^position, a span's polynomial is one subtraction, and the
    inverse power of its start makes it the same wherever it stands. Spaces take no position.
    """

    def __init__(self, folded: np.ndarray, shapes: np.ndarray) -> None:
        visible = shapes != SPACE
        positions = visible.cumsum() - visible
        fits = len(folded) <= _USUAL_LENGTH
        powers, inverses = _usual_powers() if fits else _powers(len(folded))
        self._sums = np.zeros(len(folded) + 1, np.uint64)
        weighted = ((folded + 1) * visible).view(np.uint64) * powers.take(positions)
        weighted.cumsum(out=self._sums[1:])
        self._inverses = inverses.take(positions)

    def __call__(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        return (self._sums.take(ends) - self._sums.take(starts)) * self._inverses.take(starts)


def _powers(n: int) -> tuple[np.ndarray, np.ndarray]:
    """The base's are one higher, so that even a lone character reaches a key's upper bits."""
    powers, inverses = (np.full(n, b, np.uint64).cumprod() for b in (_BASE, pow(_BASE, -1, 2**64)))
    return powers * np.uint64(_BASE), inverses


@lru_cache(maxsize=1)
def _usual_powers() -> tuple[np.ndarray, np.ndarray]:
    return _powers(_USUAL_LENGTH)


def shortened(keys: np.ndarray) -> np.ndarray:
    """The upper 32 bits, which are what a table stores."""
    return (keys >> _HALF).astype(np.uint32)


def find(table: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Where each key is in a sorted table, or -1. It is fastest when the keys are sorted too."""
    if not len(table):
        return np.full(len(keys), -1)
    places = table.searchsorted(keys)
    return np.where(table.take(places, mode="clip") == keys, places, -1)


class Groups:
    """Items that have the same key in the same text. The groups are in order of key."""

    def __init__(self, keys: np.ndarray, texts: np.ndarray) -> None:
        # A label has 16 bits for its text, which is more texts than a batch can hold.
        labels = keys >> _TEXT_BITS << _TEXT_BITS | texts.view(np.uint64)
        order = labels.argsort()
        labels = labels.take(order)
        new = np.ones(len(labels), bool)
        new[1:] = labels[1:] != labels[:-1]
        self.of_item = np.empty(len(labels), np.int64)  # [n_items]: each one's group
        self.of_item[order] = new.cumsum() - 1
        self.counts = np.bincount(self.of_item)  # [n_groups], as are the rest
        self.firsts = np.full(len(self.counts), len(labels))  # the earliest item
        np.minimum.at(self.firsts, self.of_item, np.arange(len(labels)))
        self.keys, self.texts = keys.take(self.firsts), texts.take(self.firsts)

    def count(self, marked: np.ndarray) -> np.ndarray:
        """How many of each group's items are marked."""
        return np.bincount(self.of_item.compress(marked), minlength=len(self.counts))

    def highest(self, values: np.ndarray) -> np.ndarray:
        """The highest of each group's values, none of which is negative."""
        highest = np.zeros(len(self.counts), values.dtype)
        np.maximum.at(highest, self.of_item, values)
        return highest
