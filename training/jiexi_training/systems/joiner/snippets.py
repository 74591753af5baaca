"""Teach listed words that the text seldom has, by putting each in the places of similar ones."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from jiexi_training.corpora.examples import Example

_CONTEXT = 3  # words on either side
_FEWEST_PLACES = 5  # for words that end alike to be taken as a model
_TRIES = 8


class _Place(NamedTuple):
    """Where a coarse word stands: a run of an example's fine words."""

    example: Example
    first: int
    end: int

    def parts_of(self, word: str) -> list[str]:
        """Another word of the same length, cut as this one is."""
        cuts = accumulate(map(len, self.example.words[self.first : self.end]), initial=0)
        return [word[a:b] for a, b in pairwise(cuts)]


def snippets(
    fine: Sequence[Example],
    coarse: Sequence[Example],
    wanted: Mapping[str, tuple[str, int]],
    known: Collection[str],
    surnames: Collection[str],
) -> list[Example]:
    """Fine examples in which each `wanted` word, with its tag, stands as often as it asks.

    No list says how the fine standard cuts a word, so it takes the cuts and tags of the word that
    it replaces, which has its tag, its length and if possible its last character. Cuts that leave
    `known` words are preferred, and so are those that the text itself gives the word.
    """
    places: dict[tuple[object, ...], list[_Place]] = defaultdict(list)
    counts, own_parts = Counter[str](), {}

    def groups(word: str, tag: str) -> list[tuple[object, ...]]:
        family = tag in ("nr", "PROPN") and word[0] in surnames and len(word) <= 3
        return [(tag, len(word), family, word[-1]), (tag, len(word), family), (len(word),)]

    for small, large in zip(fine, coarse, strict=True):
        end = 0
        for word, tag in zip(large.words, large.tags or [], strict=True):
            first, end = end, end + 1
            while sum(map(len, small.words[first:end])) < len(word):
                end += 1
            counts[word] += 1
            # Rare words stand where other rare ones do, so a common one adds few places.
            if len(word) > 1 and counts[word] <= 3 and word.isalpha() and not word.isascii():
                own_parts[word] = small.words[first:end]
                for group in groups(word, tag):
                    places[group].append(_Place(small, first, end))
    rng, made = random.Random(0), []
    for word, (tag, copies) in wanted.items():
        alike = [own for group in groups(word, tag) if len(own := places[group]) >= _FEWEST_PLACES]
        for copy in range(counts[word], copies if alike else 0):
            for attempt in range(_TRIES):
                place = rng.choice(alike[min((copy + attempt) % 2, len(alike) - 1)])
                parts = place.parts_of(word)
                if word in own_parts:
                    if parts == own_parts[word]:
                        break
                elif len(parts) == 1 or all(len(p) == 1 or p in known for p in parts):
                    break
            made.append(_replaced(place, parts))
    return made


def _replaced(place: _Place, parts: list[str]) -> Example:
    example, first, end = place
    around = slice(max(first - _CONTEXT, 0), end + _CONTEXT)
    words = [*example.words[around.start : first], *parts, *example.words[end : around.stop]]
    return Example(words, (example.tags or [])[around], example.spaces and example.spaces[around])
