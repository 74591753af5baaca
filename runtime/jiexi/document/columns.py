"""The analysis of many texts as flat arrays, with no Python object for a token."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

_PER_TOKEN = ("starts", "ends", "tags", "heads", "deprels", "sentence_starts", "entry_tags")


@dataclass(slots=True)
class Columns:
    """The tokens of many texts as flat NumPy arrays. Get one from `Pipeline.columns`.

    Text `i` has the tokens from `offsets[i]` to `offsets[i + 1]`, as in an Arrow list array. The
    other arrays have an item for each token, and one that was not computed is None. `len` gives
    the number of texts.

    >>> import jiexi
    >>> columns = jiexi.load("zh").columns(["喜欢音乐", "好"])
    >>> columns.offsets.tolist(), columns.starts.tolist(), columns.ends.tolist()
    ([0, 2, 3], [0, 2, 0], [2, 4, 1])
    >>> [columns.tag_names[tag] for tag in columns.tags]
    ['v', 'n', 'a']

    Attributes:
        starts, ends: Where each token lies in its own text, in characters.
        tags: Indices into `tag_names`.
        heads: The number of each token's head in its sentence, counted from 1. The root has 0.
        deprels: Indices into `deprel_names`, for each token's relation to its head.
        sentence_starts: Whether each token is the first of its sentence. A parser gives these.
        entry_tags: Indices into `entry_tag_names` for the tokens that the user's dictionary
            tagged, and -1 for the others.
    """

    offsets: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    tags: np.ndarray | None = None
    heads: np.ndarray | None = None
    deprels: np.ndarray | None = None
    sentence_starts: np.ndarray | None = None
    tag_names: Sequence[str] = ()
    deprel_names: Sequence[str] = ()
    entry_tags: np.ndarray | None = None
    entry_tag_names: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def of_tokens(self, own: slice) -> "Columns":
        """A view of some tokens, as one text."""
        columns = {n: v[own] for n in _PER_TOKEN if (v := getattr(self, n)) is not None}
        return replace(self, offsets=np.array([0, own.stop - own.start]), **columns)

    @staticmethod
    def concatenate(parts: Sequence["Columns"]) -> "Columns":
        """The texts of all the parts, in order. The parts must have the same columns."""
        if len(parts) == 1:
            return parts[0]
        counts = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
        joined = replace(parts[-1], offsets=counts.cumsum())
        for name in _PER_TOKEN:
            if getattr(joined, name) is not None:
                setattr(joined, name, np.concatenate([getattr(part, name) for part in parts]))
        return joined

    def join_texts(self, shifts: Sequence[int], firsts: Sequence[int]) -> "Columns":
        """Make the texts from each of `firsts` to the next into one, each moved by its shift."""
        moves = np.array(shifts, np.int64).repeat(np.diff(self.offsets))
        return replace(
            self, offsets=self.offsets[firsts], starts=self.starts + moves, ends=self.ends + moves
        )
