"""A user's words, kept up to date in a trie and looked up in a batch."""

from codecs import utf_32_le_decode
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np

from jiexi.forking import guard
from jiexi.text.batch import code_points
from jiexi.text.entries import Entry
from jiexi.text.matches import ABSENT, FIRST_TAG, SPLIT, UNTAGGED, Matches
from jiexi.text.rules import FORBIDDEN
from jiexi.text.sentences import LINE_BREAKS
from jiexi.text.shapes import TABLE
from jiexi.text.trie import Trie

# The models take these for spaces, but a space in an entry must not match them.
_NEVER_FOLDED = code_points(LINE_BREAKS + "\t\x1f")
_NEVER = np.array(FORBIDDEN)


class Dictionary:
    """Entries that win unless they cut through a word that the model is sure of.

    With `force`, they win even then.
    """

    def __init__(self, *, force: bool = False) -> None:
        self.force = force
        self.tags: list[str] = []
        # The (from, to) code points that the model sees as one. Its analyser sets these two.
        self.folds = np.zeros((0, 2), np.uint32)
        # An entry wins only where the log-odds of a boundary are above this at both of its ends.
        self.veto = _NEVER
        self._value_of_tag: dict[str | None, int] = {None: UNTAGGED}
        self._values: dict[str, int] = {}  # by folded word
        self._changed: dict[str, int] = {}  # not yet in the trie
        self._trie: Trie | None = None
        self._splits = False  # whether any entry has ever forced a split

    def __bool__(self) -> bool:
        return bool(self._values)

    def __getstate__(self) -> dict[str, Any]:
        with guard:
            state = {**vars(self), "_values": dict(self._values), "tags": list(self.tags)}
        for table in ("_fold_table", "_low_fold_table"):
            state.pop(table, None)
        return {**state, "folds": self.folds[:0], "_trie": None, "_changed": {}}

    def add(self, entries: Iterable[Entry]) -> None:
        """Add all the entries or, if reading them fails, none."""
        # Reading may run the caller's code, which may use this dictionary, so it holds no lock.
        entries = list(entries)
        words = self._folded([word for word, _, _ in entries])
        with guard:
            known = self._value_of_tag
            values = {
                word: SPLIT if split else known.get(tag) or self._new_tag(tag)
                for word, (_, split, tag) in zip(words, entries, strict=False)
            }
            self._splits = self._splits or SPLIT in values.values()
            self._values.update(values)
            self._changed.update(values)

    def remove(self, word: str) -> None:
        folded = "\n".join(self._folded([word]))
        with guard:
            if self._values.pop(folded, None) is None:
                raise KeyError(word)
            self._changed[folded] = ABSENT

    def boundary_effects(self) -> list[tuple[str, bool]]:
        """Each folded entry, in order, and whether it forces a split."""
        with guard:
            return sorted((word, value == SPLIT) for word, value in self._values.items())

    def find(
        self,
        codes: np.ndarray,
        gaps: np.ndarray,
        leanings: Callable[[int], np.ndarray] | None = None,
    ) -> Matches | None:
        """The entries in `codes` that neither start nor end where `gaps` forbids a boundary.

        `leanings(n)` gives the model's log-odds of a boundary before each character. An entry that
        they veto takes no part in the choice of winners, and so blocks no rival.
        """
        if not self._values:
            return None
        trie = self._current_trie()
        if not len(candidates := trie.candidates(self._low_fold_table.take(codes))):
            return None
        if leanings is None or self.force:
            allowed = gaps > _NEVER
        else:
            allowed = leanings(len(gaps)) + gaps > self.veto
        # Splitting one word may make another of a span that the model vetoed, so keep those then.
        splits, found = self._splits, []
        breakable = gaps > _NEVER if splits else allowed
        candidates = candidates.compress(breakable.take(candidates))
        for length, starts, nodes in trie.find(self._fold_table.take(codes), candidates):
            if len(whole := breakable[length:].take(starts).nonzero()[0]):
                found.append((length, starts.take(whole), trie.values.take(nodes.take(whole))))
        return Matches(found[::-1], allowed if splits else None) if found else None

    def overrule(
        self, codes: np.ndarray, starts: np.ndarray, length: int, are_words: np.ndarray
    ) -> np.ndarray:
        """Correct a guess at which spans, of one length and at sorted `starts`, are words."""
        are_words = are_words.copy()
        trie = self._current_trie()
        for found_length, found, nodes in trie.find(self._fold_table.take(codes), starts):
            if found_length == length:
                are_words[starts.searchsorted(found)] = trie.values[nodes] != SPLIT
        return are_words

    @cached_property
    def _fold_table(self) -> np.ndarray:
        """[0x110000]: each code point with its script, width and case folded."""
        table = np.arange(len(TABLE), dtype="<u4")
        table[self.folds[:, 0]] = self.folds[:, 1]
        table[_NEVER_FOLDED] = _NEVER_FOLDED
        return table

    @cached_property
    def _low_fold_table(self) -> np.ndarray:
        """The low 16 bits, which are all that the trie's filter reads."""
        return self._fold_table.astype("<u2")

    def _folded(self, words: list[str]) -> list[str]:
        codes = self._fold_table.take(code_points("\n".join(words)))
        return utf_32_le_decode(codes.tobytes(), "surrogatepass")[0].split("\n")

    def _current_trie(self) -> Trie:
        """The trie, brought up to date with the changes since it was last used."""
        if not self._changed and self._trie is not None:
            return self._trie
        with guard:
            if self._trie is None or self._changed:
                trie, changed = self._trie, self._changed
                if trie is None or sum(map(len, changed)) > trie.room:
                    trie, changed = Trie(sum(map(len, self._values))), self._values
                trie.set(list(changed), list(changed.values()))
                self._trie, self._changed = trie, {}
            return self._trie

    def _new_tag(self, tag: str | None) -> int:
        self._value_of_tag[tag] = value = FIRST_TAG + len(self.tags)
        self.tags.append(str(tag))
        return value
