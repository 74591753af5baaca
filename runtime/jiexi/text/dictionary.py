"""A user's words, as constraints on the lattice."""

import threading
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from jiexi.text.entries import Entry
from jiexi.text.rules import FORBIDDEN, FORCED
from jiexi.text.trie import Trie

# A word's value in the trie. From _FIRST_TAG on, it tells the word's tag.
_ABSENT, _SPLIT, _UNTAGGED, _FIRST_TAG = range(4)
# The log-odds that a soft entry takes from a boundary inside it.
_SOFT_PULL = 2.0
_NEVER = np.array(FORBIDDEN)

_Occurrences = list[tuple[int, np.ndarray, np.ndarray]]  # a length, its starts, their trie nodes


class Matches(NamedTuple):
    """The entries that occur in a batch, the longest first."""

    occurrences: _Occurrences
    values: np.ndarray  # of the trie's nodes
    to_split: np.ndarray | None  # [2, n] spans

    def tagged(self) -> tuple[np.ndarray, np.ndarray]:
        """The [2, n] spans that have a tag, and its index in `Dictionary.tags`."""
        lengths, starts, nodes = zip(*self.occurrences, strict=True)
        tags = self.values.take(np.concatenate(nodes)) - _FIRST_TAG
        firsts = np.concatenate(starts)
        spans = np.array([firsts, firsts + np.repeat(lengths, list(map(len, starts)))])
        return spans.compress(tags >= 0, axis=1), tags.compress(tags >= 0)


class Dictionary:
    """Entries that win over the model or, if `soft`, only lean on it."""

    def __init__(self, *, soft: bool = False) -> None:
        self.soft = soft
        self.tags: list[str] = []
        self._value_of_tag: dict[str | None, int] = {None: _UNTAGGED}
        self._values: dict[str, int] = {}
        self._changed: dict[str, int] = {}  # not yet in the trie
        self._trie: Trie | None = None
        self._splits = False  # whether any entry has ever forced a split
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
            self._splits = self._splits or _SPLIT in values.values()
            self._values.update(values)
            self._changed.update(values)

    def remove(self, word: str) -> None:
        with self._lock:
            del self._values[word]
            self._changed[word] = _ABSENT

    def trie(self) -> Trie:
        """The trie, brought up to date with the changes since it was last used."""
        if not self._changed and self._trie is not None:
            return self._trie
        with self._lock:
            if self._trie is None or self._changed:
                trie, changed = self._trie, self._changed
                if trie is None or sum(map(len, changed)) > trie.room:
                    trie, changed = Trie(sum(map(len, self._values))), self._values
                trie.set(list(changed), list(changed.values()))
                self._trie, self._changed = trie, {}
            return self._trie

    def constrain(self, codes: np.ndarray, gaps: np.ndarray) -> Matches | None:
        """Write the entries that occur in `codes`, if any do, into the constraints `gaps`."""
        if not self._values:
            return None
        trie = self.trie()
        if not len(candidates := trie.candidates(codes)):
            return None
        if not (occurrences := _whole(trie, codes, candidates, gaps > _NEVER)):
            return None
        taken = np.zeros(len(gaps), bool)  # characters of the entries that have won
        favoured = np.zeros(len(gaps), bool)  # gaps inside soft entries
        n_forced = (gaps == FORCED).cumsum() if self.soft else None
        to_split = []
        for rank, (length, starts, nodes) in enumerate(occurrences):
            if self._splits and (split := trie.values.take(nodes) == _SPLIT).any():
                to_split.append(starts[split] + np.array([[0], [length]]))
                starts = starts[~split]
            if n_forced is not None:
                for inside in range(1, length):
                    favoured[inside:][starts] = True
                # The model never joins across a space or a symbol, so such entries stay hard.
                starts = starts[n_forced[length - 1 :].take(starts) > n_forced.take(starts)]
            if rank:  # a winner is longer, so it cannot overlap without covering an end
                starts = starts.compress(~(taken.take(starts) | taken[length - 1 :].take(starts)))
            starts = _leftmost(starts, length)
            taken[starts] = True
            gaps[starts] = gaps[length:][starts] = FORCED
            for inside in range(1, length):
                taken[inside:][starts] = True
                gaps[inside:][starts] = FORBIDDEN
        if self.soft:
            gaps -= favoured * np.float32(_SOFT_PULL)
        return Matches(occurrences, trie.values, np.hstack(to_split) if to_split else None)

    def overrule(
        self, codes: np.ndarray, starts: np.ndarray, length: int, are_words: np.ndarray
    ) -> np.ndarray:
        """Correct a guess at which spans, of one length and at sorted `starts`, are words."""
        are_words = are_words.copy()
        trie = self.trie()
        for found_length, found, nodes in trie.find(codes, starts):
            if found_length == length:
                are_words[starts.searchsorted(found)] = trie.values[nodes] != _SPLIT
        return are_words

    def _new_tag(self, tag: str | None) -> int:
        self._value_of_tag[tag] = value = _FIRST_TAG + len(self.tags)
        self.tags.append(str(tag))
        return value


def _whole(
    trie: Trie, codes: np.ndarray, candidates: np.ndarray, breakable: np.ndarray
) -> _Occurrences:
    """The occurrences that neither start nor end inside a span that the rules keep whole."""
    found = []
    for length, starts, nodes in trie.find(codes, candidates.compress(breakable.take(candidates))):
        whole = breakable[length:].take(starts).nonzero()[0]
        found.append((length, starts.take(whole), nodes.take(whole)))
    return found[::-1]


def _leftmost(starts: np.ndarray, length: int) -> np.ndarray:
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
