"""Join tagged fine words into coarse ones: people's names, and the entries of a lexicon.

Only whole words are joined, so a join cannot harm a neighbour. A model that tags as it segments
does this for each text. The cascade learns from its results instead, which is faster to run.
"""

from collections.abc import Mapping, Sequence
from enum import IntEnum

import numpy as np

from jiexi.document.tagsets import upos_of
from jiexi.features.hashing import Hasher
from jiexi.text.matches import leftmost

_MOST_PARTS = 6
_LONGEST_GIVEN_NAME = 2


class Condition(IntEnum):
    """What an entry asks of the words that would make it."""

    BOTH_GRAINS = 0  # nothing, and it is one word at the fine grain too: T恤
    ANY_WORDS = 1  # nothing, since it is too long to occur by chance: an idiom
    CONTENT_WORDS = 2  # its first and last are nouns, verbs or adjectives: 扫/码, but not 个/人
    NOUN_LAST = 3  # the same, ending in a noun, but not a phrase such as 买/菜 or 好/书


class Joiner:
    """Runs a `join` stage, whose arrays list its entries in the order of their `keys`."""

    def __init__(self, arrays: Mapping[str, np.ndarray], tags: Sequence[str]) -> None:
        self._hasher, self._arrays = Hasher(arrays["folds"]), arrays
        universal = [_word_class(tag) for tag in tags]
        self._is_noun = np.isin(universal, ["NOUN", "PROPN", "PART"])
        self._is_verb = np.isin(universal, ["VERB"])
        self._is_content = self._is_noun | np.isin(universal, ["VERB", "ADJ", "X"])
        self._is_person = np.isin(tags, ["nr", "PROPN"])

    def join(
        self,
        codes: np.ndarray,
        starts: np.ndarray,
        ends: np.ndarray,
        tags: np.ndarray,
        breaks: np.ndarray,
        *,
        coarse: bool,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Which words still start a word, and the tags of those.

        `breaks` has the words that must go on starting one. Unless `coarse`, only the entries
        that are words at both grains are joined.
        """
        opens, tags = np.ones(len(starts), bool), tags.copy()
        taken = np.zeros(len(starts), bool)  # the words of the joins so far
        apart = breaks.copy()
        apart[1:] |= starts[1:] != ends[:-1]
        n_apart = apart.cumsum()

        def take(firsts: np.ndarray, n_parts: int) -> np.ndarray:
            """Join the runs of words that are still free, and return where they start."""
            lasts = firsts + n_parts - 1
            free = (n_apart[firsts] == n_apart[lasts]) & ~taken[firsts] & ~taken[lasts]
            firsts = leftmost(firsts[free], n_parts)
            taken[firsts] = True
            for part in range(1, n_parts):
                taken[firsts + part], opens[firsts + part] = True, False
            return firsts

        for n_parts in range(min(_MOST_PARTS, len(starts)), 1, -1):
            if coarse and n_parts == 2:
                take(self._names(codes, starts, ends, tags), 2)
            firsts, entries = self._entries(codes, starts, ends, tags, n_parts, coarse)
            joined = take(firsts, n_parts)
            tags[joined] = self._arrays["tags"][entries[firsts.searchsorted(joined)]]
        return opens, tags[opens]

    def _names(
        self, codes: np.ndarray, starts: np.ndarray, ends: np.ndarray, tags: np.ndarray
    ) -> np.ndarray:
        """The words that are a surname with a given name after it."""
        person = self._is_person[tags]
        firsts = (person[:-1] & (person & (ends - starts <= _LONGEST_GIVEN_NAME))[1:]).nonzero()[0]
        keys = self._hasher.word_keys(codes, starts[firsts], ends[firsts], ["word"])[:, 0]
        return firsts[np.isin(keys, self._arrays["surnames"])]

    def _entries(
        self,
        codes: np.ndarray,
        starts: np.ndarray,
        ends: np.ndarray,
        tags: np.ndarray,
        n_parts: int,
        coarse: bool,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The first word of each run of `n_parts` that may be joined, and the entry it spells."""
        known = self._arrays["keys"]
        keys = self._hasher.word_keys(codes, starts[: 1 - n_parts], ends[n_parts - 1 :], ["word"])
        entries = np.minimum(known.searchsorted(keys[:, 0]), len(known) - 1)
        lengths = ends[n_parts - 1 :] - starts[: 1 - n_parts]  # they rule out most equal hashes
        found = (known[entries] == keys[:, 0]) & (self._arrays["lengths"][entries] == lengths)
        firsts = found.nonzero()[0]
        entries, first, last = entries[firsts], tags[firsts], tags[firsts + n_parts - 1]
        content = self._is_content[first] & self._is_content[last]
        phrase = self._is_verb[first] & (ends[firsts] - starts[firsts] == 1)
        phrase |= ~self._is_noun[first] & (lengths[firsts] == 2)
        met = [True, coarse, coarse & content, coarse & content & self._is_noun[last] & ~phrase]
        allowed = np.choose(self._arrays["conditions"][entries], met)
        return firsts[allowed], entries[allowed]


def _word_class(tag: str) -> str:
    """The Universal tag, except that measure words are no nouns and only affixes are PART."""
    return "" if tag in ("q", "u", "y") else upos_of(tag)
