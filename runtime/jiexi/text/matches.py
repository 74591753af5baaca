"""Choose among the dictionary entries found in a batch, and make the winners constraints."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from jiexi.text.rules import FORBIDDEN, FORCED

# An entry's value. From FIRST_TAG on, it tells the entry's tag.
ABSENT, SPLIT, UNTAGGED, FIRST_TAG = range(4)

Occurrences = list[tuple[int, np.ndarray, np.ndarray]]  # a length, its starts, their values


class Matches:
    """The entries that occur in a batch, the longest first."""

    __slots__ = ("_allowed", "_occurrences", "_winners", "to_split")

    def __init__(self, occurrences: Occurrences, allowed: np.ndarray | None) -> None:
        """`allowed` says where a winner may start or end. If None, every occurrence may win."""
        self._occurrences, self._allowed = occurrences, allowed
        self._winners: list[tuple[int, np.ndarray]] = []  # a length and its starts
        self.to_split: np.ndarray | None = None  # [2, n] spans of entries with frequency 0

    def constrain(self, gaps: np.ndarray) -> None:
        """Write the winners into the constraints `gaps`: the longest first, then the leftmost."""
        allowed = self._allowed
        taken = None  # [n]: the characters of the entries that have won
        to_split = []
        for length, starts, values in self._occurrences:
            if allowed is not None:
                if (split := values == SPLIT).any():
                    to_split.append((length, starts[split]))
                starts = starts[~split & allowed.take(starts) & allowed[length:].take(starts)]
            if taken is not None:  # a winner is longer, so it cannot overlap but at an end
                starts = starts.compress(~(taken.take(starts) | taken[length - 1 :].take(starts)))
            if not len(starts := leftmost(starts, length)):
                continue
            self._winners.append((length, starts))
            steps, one_word = _word_gaps(length)
            places = steps + starts  # [length + 1, n_starts]
            gaps[places] = one_word
            if length > self._occurrences[-1][0]:
                taken = np.zeros(len(gaps), bool) if taken is None else taken
                taken[places[:-1]] = True
        if to_split:
            self.to_split = _spans(to_split)

    def won(self) -> np.ndarray:
        """The [2, n] spans of the entries that `constrain` made words, the longest first."""
        return _spans(self._winners)

    def found(self) -> tuple[np.ndarray, np.ndarray]:
        """The [2, n] spans of all the entries, won or not, and the value of each."""
        spans = _spans([(length, starts) for length, starts, _ in self._occurrences])
        return spans, np.concatenate([values for _, _, values in self._occurrences])

    def tagged(self) -> tuple[np.ndarray, np.ndarray]:
        """The [2, n] spans that have a tag, won or not, and its index in `Dictionary.tags`."""
        spans, values = self.found()
        tags = values - FIRST_TAG
        return spans.compress(tags >= 0, axis=1), tags.compress(tags >= 0)


@cache
def _word_gaps(length: int) -> tuple[np.ndarray, np.ndarray]:
    """[length + 1, 1] each: how far a word's gaps lie from its start, and their constraints."""
    constraints = np.array([FORCED, *[FORBIDDEN] * (length - 1), FORCED])
    return np.arange(length + 1, dtype=np.intp)[:, None], constraints[:, None]


def _spans(groups: Sequence[tuple[int, np.ndarray]]) -> np.ndarray:
    """[2, n] spans, from lengths that each come with their starts."""
    if not groups:
        return np.zeros((2, 0), np.intp)
    lengths, starts = zip(*groups, strict=True)
    firsts = np.concatenate(starts)
    return np.array([firsts, firsts + np.array(lengths).repeat(list(map(len, starts)))])


def leftmost(starts: np.ndarray, length: int) -> np.ndarray:
    """Of sorted spans of one length, keep each that does not overlap the last one kept."""
    if len(starts) < 2 or not (overlaps := starts[1:] - starts[:-1] < length).any():
        return starts
    kept = np.concatenate([[True], ~overlaps, [True]])  # with a sentinel after the last span
    # Keeping a span keeps the first one after its end. Doubling that jump follows a chain of
    # any length in logarithmic time.
    jump = np.append(starts.searchsorted(starts + length), len(starts))
    while not kept.take(reached := jump.compress(kept)).all():
        kept[reached] = True
        jump = jump.take(jump)
    return starts.compress(kept[:-1])
