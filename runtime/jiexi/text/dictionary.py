"""A user's words, as constraints on the lattice."""

import threading
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from jiexi.text.entries import Entry
from jiexi.text.rules import FORBIDDEN, FORCED
from jiexi.text.trie import Trie

# A word's value in the trie. From _FIRST_TAG on, it tells the word's tag.
_ABSENT, _SPLIT, _UNTAGGED, _FIRST_TAG = range(4)
# The log-odds that a soft entry takes from a boundary inside it.
_SOFT_PULL = 2.0


class Matches(NamedTuple):
    """The spans, [2, n] each, that still matter once the constraints are set."""

    to_split: np.ndarray
    tagged: np.ndarray
    tags: np.ndarray  # [n_tagged] indices into `Dictionary.tags`


class Dictionary:
    """Entries that win over the model or, if `soft`, only lean on it."""

    def __init__(self, *, soft: bool = False) -> None:
        self.soft = soft
        self.tags: list[str] = []
        self._value_of_tag: dict[str | None, int] = {None: _UNTAGGED}
        self._values: dict[str, int] = {}
        self._changed: dict[str, int] = {}  # not yet in the trie
        self._trie: Trie | None = None
        self._lock = threading.Lock()

    def __bool__(self) -> bool:
        return bool(self._values)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_trie": None, "_changed": {}, "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    def add(self, entries: Iterable[Entry]) -> None:
        """Add all the entries or, if reading them fails, none."""
        with self._lock:
            known = self._value_of_tag
            values = {
                word: _SPLIT if split else known.get(tag) or self._new_tag(tag)
                for word, split, tag in entries
            }
            self._values.update(values)
            self._changed.update(values)

    def remove(self, word: str) -> None:
        with self._lock:
            del self._values[word]
            self._changed[word] = _ABSENT

    def trie(self) -> Trie:
        """The trie, brought up to date with the changes since it was last used."""
        with self._lock:
            if self._trie is None or self._changed:
                trie, changed = self._trie, self._changed
                if trie is None or sum(map(len, changed)) > trie.room:
                    trie, changed = Trie(sum(map(len, self._values))), self._values
                trie.set(list(changed), list(changed.values()))
                self._trie, self._changed = trie, {}
            return self._trie

    def constrain(self, codes: np.ndarray, gaps: np.ndarray) -> Matches:
        """Write the entries that occur in `codes` into the constraints `gaps`."""
        breakable = gaps != FORBIDDEN
        taken = np.zeros(len(gaps), bool)  # characters of the entries that have won
        favoured = np.zeros(len(gaps), bool)  # gaps inside soft entries
        n_forced = (gaps == FORCED).cumsum() if self.soft else None
        to_split, tagged = [np.empty((2, 0), np.intp)], [np.empty((3, 0), np.intp)]
        for length, starts, values in reversed(list(self._find(codes, breakable))):
            if (split := values == _SPLIT).any():
                to_split.append(starts[split] + np.array([[0], [length]]))
                starts, values = starts[~split], values[~split]
            if len(with_tag := (values >= _FIRST_TAG).nonzero()[0]):
                firsts = starts.take(with_tag)
                tagged.append(np.stack([firsts, firsts + length, values[with_tag] - _FIRST_TAG]))
            if n_forced is not None:
                for inside in range(1, length):
                    favoured[inside:][starts] = True
                # The model never joins across a space or a symbol, so such entries stay hard.
                starts = starts[n_forced[length - 1 :].take(starts) > n_forced.take(starts)]
            # An entry that has won is no shorter, so it cannot overlap without covering an end.
            starts = starts.compress(~(taken.take(starts) | taken[length - 1 :].take(starts)))
            starts = _leftmost(starts, length)
            taken[starts] = True
            gaps[starts] = gaps[length:][starts] = FORCED
            for inside in range(1, length):
                taken[inside:][starts] = True
                gaps[inside:][starts] = FORBIDDEN
        if self.soft:
            gaps -= favoured * np.float32(_SOFT_PULL)
        found = np.concatenate(tagged, axis=1)
        return Matches(np.concatenate(to_split, axis=1), found[:2], found[2])

    def overrule(
        self, codes: np.ndarray, starts: np.ndarray, length: int, are_words: np.ndarray
    ) -> np.ndarray:
        """Correct a guess at which spans, of one length and at sorted `starts`, are words."""
        are_words = are_words.copy()
        for found_length, found, values in self.trie().find(codes, starts):
            if found_length == length:
                are_words[starts.searchsorted(found)] = values != _SPLIT
        return are_words

    def _find(
        self, codes: np.ndarray, breakable: np.ndarray
    ) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """The occurrences that neither start nor end inside a span that the rules keep whole."""
        for length, starts, values in self.trie().find(codes, breakable.nonzero()[0]):
            whole = breakable[length:].take(starts).nonzero()[0]
            yield length, starts.take(whole), values.take(whole)

    def _new_tag(self, tag: str | None) -> int:
        self._value_of_tag[tag] = value = _FIRST_TAG + len(self.tags)
        self.tags.append(str(tag))
        return value


def _leftmost(starts: np.ndarray, length: int) -> np.ndarray:
    """Of sorted spans of one length, keep each that does not overlap the last one kept."""
    overlaps = starts[1:] - starts[:-1] < length
    if not overlaps.any():
        return starts
    kept = np.concatenate([[True], ~overlaps, [True]])  # with a sentinel after the last span
    # Keeping a span keeps the first one after its end. Doubling that jump follows a chain of
    # any length in logarithmic time.
    jump = np.append(starts.searchsorted(starts + length), len(starts))
    while not kept.take(reached := jump.compress(kept)).all():
        kept[reached] = True
        jump = jump.take(jump)
    return starts.compress(kept[:-1])
