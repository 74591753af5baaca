"""Lay many texts end to end in one array, and cut words back out of it."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from jiexi.text.shapes import SPACE, shape_table

_NEWLINE = np.uint32(10)


def code_points(text: str) -> np.ndarray:
    """[len(text)] uint32, lone surrogates included."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def ranges(starts: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every `range(start, start + count)`, end to end, and the range that each number is from."""
    owners = np.arange(len(starts)).repeat(counts)
    return np.arange(len(owners)) + (starts - counts.cumsum() + counts)[owners], owners


class Batch:
    """Texts with `margin` line breaks before, between and after them.

    With a margin as wide as a network's reach, no text is seen from another.
    """

    __slots__ = ("codes", "offsets", "shapes", "texts")

    def __init__(self, texts: Sequence[str], margin: int) -> None:
        self.texts = texts
        self.codes = code_points(("\n" * margin).join(["", *(texts or [""]), ""]))  # [n]
        self.shapes = shape_table().take(self.codes)  # [n]
        # [n_texts + 1]: where each text starts, then n
        self.offsets = list(accumulate([len(text) + margin for text in texts], initial=margin))

    def origins(self, firsts: np.ndarray) -> np.ndarray:
        """Where each item's text starts. `firsts` has each text's first item, then their number."""
        return np.array(self.offsets)[:-1].repeat(firsts[1:] - firsts[:-1])

    def spans(self, boundaries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The start and end of each word, given whether a boundary precedes each character."""
        edges = boundaries.nonzero()[0]
        words = (self.shapes.take(edges) != SPACE).nonzero()[0]
        return edges.take(words), edges.take(words + 1)  # the last margin closes the last word

    def strings(self, boundaries: np.ndarray) -> list[str]:
        """All the words.

        A line break, which no word can hold, is put before each word, so that one `decode` and
        one `split` make every string.
        """
        visible = self.shapes != SPACE
        kept = np.empty((len(visible), 2), bool)
        np.logical_and(visible, boundaries, out=kept[:, 0])
        np.greater_equal(visible, boundaries, out=kept[:, 1])  # spaces stay inside a word
        slots = np.empty((len(visible), 2), "<u4")
        slots[:, 0] = _NEWLINE
        slots[:, 1] = self.codes
        places = kept.ravel().nonzero()[0]
        if not len(places):
            return []
        return str(slots.take(places[1:]).data, "utf-32-le", "surrogatepass").split("\n")

    def word_offsets(self, boundaries: np.ndarray) -> list[int]:
        """The index of each text's first word, then the number of words."""
        starts = (boundaries & (self.shapes != SPACE)).nonzero()[0]
        return starts.searchsorted(self.offsets).tolist()
