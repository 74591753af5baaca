"""The one kind of example that every corpus of words, tags, trees or names is read into."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from jiexi.text.sentences import sentence_ends


@dataclass
class Example:
    """A line or sentence with its words and whatever else the corpus says of them."""

    words: list[str]
    tags: list[str] | None = None
    spaces: list[bool] | None = None  # whether a space follows each word; none do by default
    heads: list[int] | None = None  # CoNLL-U numbers: 0 is the root
    deprels: list[str] | None = None
    marks_names: bool = False  # each name is then one word, tagged with its label; see names.py

    @cached_property
    def text(self) -> str:
        if self.spaces is None:
            return "".join(self.words)
        return "".join(w + " " * s for w, s in zip(self.words, self.spaces, strict=True)).rstrip()

    @cached_property
    def spans(self) -> np.ndarray:
        """[2, n_words]: where each word starts and ends in `text`."""
        lengths = np.array([len(word) for word in self.words], np.int64)
        steps = lengths + np.array(self.spaces or False)
        starts = steps.cumsum() - steps
        return np.stack([starts, starts + lengths])

    def sentences(self) -> list["Example"]:
        """Split a paragraph as the runtime would. A tree is one sentence already."""
        if self.heads is not None or len(ends := sentence_ends(self.text)) == 1:
            return [self]
        last_words = np.flatnonzero(np.isin(self.spans[1], ends))
        return [
            Example(
                self.words[a:b],
                self.tags and self.tags[a:b],
                self.spaces and self.spaces[a:b],
                marks_names=self.marks_names,
            )
            for a, b in pairwise([0, *(last_words + 1).tolist()])
        ]


def is_tree(heads: Sequence[int]) -> bool:
    """Whether exactly one word hangs from the root, and every word leads up to it."""
    ancestors = np.array([0, *heads])
    for _ in range(len(heads).bit_length()):
        ancestors = ancestors[ancestors]
    return list(heads).count(0) == 1 and not ancestors.any()
