"""Find in tagged text the compound nouns that word lists lag behind."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise

from jiexi_training.corpora.examples import Example

_HAN = re.compile("[\u3400-\u9fff]+")
_WITH_LETTER = re.compile(f"[a-z]{_HAN.pattern}|{_HAN.pattern}[a-z]")
_NOUNS = {"n", "vn", "NOUN"}
_HEADS = {*_NOUNS, "Ng", "k", "PART", "nx", "X"}  # with the suffixes and the letters
_RECURRING, _ESTABLISHED = 3, 8  # counts
# A pair's count, as a share of the geometric mean of its words' counts, or of the rarer word's.
_BOUND, _BOUND_IF_LISTED, _BOUND_ONE_WAY = 0.15, 0.04, 0.33


class NounPairs:
    """Counts the neighbouring words, with no space between, of which the second is a noun."""

    def __init__(self, examples: Iterable[Example]) -> None:
        self._words, self._pairs = Counter[str](), Counter[tuple[str, str]]()
        self._modified = Counter[tuple[str, str]]()  # those whose first word is a noun too
        for example in examples:
            self._words.update(example.words)
            tags = example.tags or []
            for index, pair in enumerate(pairwise(example.words)):
                if tags[index + 1] in _HEADS and not (example.spaces and example.spaces[index]):
                    self._pairs[pair] += 1
                    if tags[index] in _NOUNS or (tags[index] == "b" and len(pair[1]) > 1):
                        self._modified[pair] += 1

    def with_suffix(self, particles: str) -> Iterator[str]:
        """Nouns of two characters with one more after them: 直播/间."""
        for (stem, end), count in self._modified.items():
            fits = count >= _RECURRING and (len(stem), len(end)) == (2, 1) and end not in particles
            if fits and _HAN.fullmatch(stem + end):
                yield stem + end

    def compounds(self, terms: Collection[str]) -> Iterator[str]:
        """Two nouns that are seldom apart: 共享/单车. Less is asked of one of the `terms`."""
        for (first, last), count in self._modified.items():
            if count >= _ESTABLISHED and len(first) == len(last) == 2 and first != last:
                counts = self._words[first], self._words[last]
                share = count / (counts[0] * counts[1]) ** 0.5
                bound = share >= (_BOUND_IF_LISTED if first + last in terms else _BOUND)
                if (bound or count >= _BOUND_ONE_WAY * min(counts)) and _HAN.fullmatch(
                    first + last
                ):
                    yield first + last

    def with_letter(self, terms: Collection[str]) -> Iterator[str]:
        """A letter before one character, as in A/股, or in one of the `terms`, as in 维生素/C."""
        for (first, last), count in self._pairs.items():
            if count >= _RECURRING and _WITH_LETTER.fullmatch(word := first + last):
                one_script_each = first.isascii() or last.isascii()
                if one_script_each and (word in terms or (len(word) == 2 and first.isascii())):
                    yield word

    def crossing(self, entries: Collection[str]) -> list[tuple[str, str]]:
        """An entry with a suffix, and the entry, where a fine word has part of it: 知识/产权局."""
        return [
            (first + last, stem)
            for first, last in self._pairs
            if len(last) == 3 - first.isascii() and (stem := first + last[:-1]) in entries
            if len(first) == 2 or first.isascii()
        ]
