"""What a names network reads at each character: itself, its n-grams and the listed words."""

from collections.abc import Mapping

import numpy as np

from jiexi.bundle.stages import FIRST_ROW
from jiexi.features.hashing import Hasher
from jiexi.features.vocabulary import Vocabulary
from jiexi.text import shapes as s
from jiexi.text.batch import Batch
from jiexi.text.rules import FORBIDDEN

WORD_LENGTHS = (2, 3, 4, 5, 6)
ORDERS = (1, *WORD_LENGTHS)
N_GRAMS = 2  # the n-grams of the first so many of those lengths have embeddings too
N_SHAPES = 16  # the table of marks has these rows first, then one for each class of word
# The columns of the rows for each of the tables: characters, n-grams and marks.
COLUMNS = (slice(0, 1), slice(1, 3), slice(3, 10))


def _shape_marks() -> np.ndarray:
    """[256]: an even row for each shape. The next row is for the same shape inside a Latin word."""
    marks = np.full(256, 2, np.int32)
    groups = [[s.SPACE], [s.HAN], s.DIGITS, s.LETTERS, range(0x41, 0x5B), [s.HANGUL, s.KANA]]
    for index, group in enumerate(groups, 2):
        marks[list(group)] = 2 * index
    return marks


_SHAPE_MARKS = _shape_marks()
_IS_ALNUM = np.isin(np.arange(256), list(s.DIGITS + s.LETTERS))


def places_read(batch: Batch) -> np.ndarray:
    """The positions that the network reads: all but each lone space beside a letter or a digit.

    So `Steve Jobs` or `2024 年` can be one entity, and any other whitespace ends one.
    """
    read = batch.codes != 0x20
    if not read.all():
        spaces = (~read).nonzero()[0]
        left, right = batch.shapes.take(spaces - 1), batch.shapes.take(spaces + 1)
        read[spaces] = (
            ~(_IS_ALNUM[left] | _IS_ALNUM[right]) | (left == s.SPACE) | (right == s.SPACE)
        )
    return read.nonzero()[0]


def shape_rows(batch: Batch, gaps: np.ndarray) -> np.ndarray:
    """[n]: each character's kind, and whether the rules join it to the one before."""
    return _SHAPE_MARKS.take(batch.shapes) + (gaps == FORBIDDEN)


class NameFeatures:
    """The array `words` has the keys of the listed words class by class, the shortest first."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._hasher = Hasher(arrays["folds"])
        self._characters, self._grams, self._words = (
            Vocabulary(arrays[name]) for name in ("characters", "keys", "words")
        )
        sizes = arrays["class_sizes"]
        marks = np.arange(N_SHAPES, N_SHAPES + len(sizes)).repeat(sizes.astype(np.intp))
        self._marks = np.concatenate([np.zeros(FIRST_ROW, int), marks]).astype(np.uint16)

    def rows(self, codes: np.ndarray, shapes: np.ndarray) -> np.ndarray:
        """[n] code points and their `shape_rows` -> [n, 10] rows, as in COLUMNS.

        After the shape come the classes of the listed words that start at the character and of
        those that end at it: with two characters, with three, and the longest with more.
        """
        n = len(codes)
        keys = self._hasher.ngram_keys(codes, ORDERS, 3, 3).T  # [order, 3 + n + 3], centred
        rows = np.empty((COLUMNS[-1].stop, n), np.int32)
        rows[0] = self._characters.rows(keys[0, 3:-3])
        rows[1:3] = self._grams.rows(keys[1 : 1 + N_GRAMS, 3:-3])
        rows[3] = shapes
        two, three, four, five, six = self._marks.take(self._words.rows(keys[1:]))
        rows[4], rows[5] = two[3 : n + 3], two[2 : n + 2]
        rows[6], rows[7] = three[4 : n + 4], three[2 : n + 2]
        # A longer word's class has a higher row.
        np.maximum(four[4 : n + 4], np.maximum(five, six)[5 : n + 5], out=rows[8])
        np.maximum(np.maximum(four, five)[1 : n + 1], six[:n], out=rows[9])
        return np.ascontiguousarray(rows.T)
