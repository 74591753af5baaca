"""Lay many texts end to end in one array, and cut words back out of it."""

from codecs import utf_32_le_decode, utf_32_le_encode
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from jiexi.text.shapes import SPACE, TABLE

TEXT_OVERHEAD = 4  # about a margin, so that even empty texts fill a batch

# A short text feels each conversion of a scalar, a type or a codec's name, so they are made once.
_UTF32, _INDEX, _BOOL = np.dtype("<u4"), np.dtype(np.int64), np.dtype(bool)
_SPACE = np.array(SPACE, np.uint8)
_UPPER_HALF, _NEWLINE, _BLANK = np.array(1 << 32), np.array(10), np.array(32)


def code_points(text: str) -> np.ndarray:
    """[len(text)] int64, which can index a table as it is. Lone surrogates are included."""
    return np.ndarray(len(text), _UTF32, utf_32_le_encode(text, "surrogatepass")[0]).astype(_INDEX)


def totals(texts: Sequence[str], margin: int, first: int = 0) -> np.ndarray:
    """[len(texts) + 1]: `first`, and then the running total of each length plus `margin`."""
    sizes = np.fromiter(chain([first - margin], map(len, texts)), np.int64, len(texts) + 1)
    return (sizes + margin).cumsum()


def batch_slices(texts: list[str], n_chars: int) -> Iterator[slice]:
    """Runs of texts with about `n_chars` characters each. No texts make one empty run."""
    sizes = totals(texts, TEXT_OVERHEAD)
    first = 0
    while True:
        last = max(int(sizes.searchsorted(sizes[first] + n_chars, "right")) - 1, first + 1)
        yield slice(first, last)
        if (first := last) >= len(texts):
            return


def ranges(starts: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every `range(start, start + count)`, end to end, and the range that each number is from."""
    owners = np.arange(len(starts)).repeat(counts)
    return np.arange(len(owners)) + (starts - counts.cumsum() + counts)[owners], owners


class Batch:
    """Texts with `margin` line breaks before, between and after them.

    With a margin as wide as a network's reach, no text is seen from another.
    """

    __slots__ = ("_margin", "_offsets", "codes", "shapes", "texts")

    def __init__(self, texts: Sequence[str], margin: int) -> None:
        self.texts, self._margin = texts, margin
        blank = "\n" * margin
        self.codes = code_points(blank + blank.join(texts) + blank)  # [n]
        self.shapes = TABLE.take(self.codes, None, None, "wrap")  # [n]
        self._offsets: np.ndarray | None = None

    @property
    def offsets(self) -> np.ndarray:
        """[n_texts + 1]: where each text starts, then n."""
        if self._offsets is None:
            self._offsets = totals(self.texts, self._margin, self._margin)
        return self._offsets

    def origins(self, firsts: np.ndarray) -> np.ndarray:
        """Where each item's text starts. `firsts` has each text's first item, then their number."""
        return self.offsets[:-1].repeat(firsts[1:] - firsts[:-1])

    def spans(self, boundaries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The start and end of each word, given whether a boundary precedes each character."""
        edges = boundaries.nonzero()[0]
        words = (self.shapes.take(edges) != _SPACE).nonzero()[0]
        return edges.take(words), edges.take(words + 1)  # the last margin closes the last word

    def strings(self, boundaries: np.ndarray) -> list[str]:
        """All the words.

        A line break, which no word can hold, is put before each word, so that one `decode` and
        one `split` make every string.
        """
        words = self._marked(boundaries, _NEWLINE, None).split("\n")
        del words[0]
        return words

    def lines(self, boundaries: np.ndarray) -> list[str]:
        """For each text, its words with a space before each."""
        return self._marked(boundaries, _BLANK, self.offsets[1:] - 1).split("\n")[:-1]

    def _marked(self, boundaries: np.ndarray, mark: np.ndarray, breaks: np.ndarray | None) -> str:
        """The words, each after a `mark`, and of the whitespace around them only `breaks`."""
        slots = (self.codes * _UPPER_HALF + mark).view(_UTF32)  # [2n]: mark, character, ...
        visible, kept = self.shapes != _SPACE, np.empty(len(slots), _BOOL)
        np.logical_and(visible, boundaries, kept[::2])
        np.greater_equal(visible, boundaries, kept[1::2])  # spaces stay inside a word
        if breaks is not None:
            kept[1::2][breaks] = True
        chars = slots.take(kept.nonzero()[0], None, None, "wrap")
        return utf_32_le_decode(chars.tobytes(), "surrogatepass")[0]

    def word_offsets(self, boundaries: np.ndarray) -> list[int]:
        """The index of each text's first word, then the number of words."""
        starts = (boundaries & (self.shapes != _SPACE)).nonzero()[0]
        return starts.searchsorted(self.offsets).tolist()
