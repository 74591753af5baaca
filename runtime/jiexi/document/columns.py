"""The analysis of many texts as flat arrays, with no Python object for a token."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

_PER_TOKEN = ("starts", "ends", "tags", "heads", "deprels", "sentence_starts", "entry_tags")


@dataclass(slots=True)
class Columns:
    """Text `i` has the tokens from `offsets[i]` to `offsets[i + 1]`, as in an Arrow list array.

    A column that was not computed is None.
    """

    offsets: np.ndarray
    starts: np.ndarray  # in characters, within the token's own text
    ends: np.ndarray
    tags: np.ndarray | None = None  # indices into `tag_names`
    heads: np.ndarray | None = None  # CoNLL-U numbers within the sentence: 0 is the root
    deprels: np.ndarray | None = None  # indices into `deprel_names`
    sentence_starts: np.ndarray | None = None  # whether each token is its sentence's first
    tag_names: Sequence[str] = ()
    deprel_names: Sequence[str] = ()
    entry_tags: np.ndarray | None = None  # indices into `entry_tag_names`, or -1
    entry_tag_names: Sequence[str] = ()  # the tags of the user's dictionary

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def of_tokens(self, own: slice) -> "Columns":
        """A view of some tokens, as one text."""
        columns = {n: v[own] for n in _PER_TOKEN if (v := getattr(self, n)) is not None}
        return replace(self, offsets=np.array([0, own.stop - own.start]), **columns)

    @staticmethod
    def concatenate(parts: Sequence["Columns"]) -> "Columns":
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
