"""Teach that a Latin word seldom joins the Chinese next to it.

Edited text mostly has a space there, and the word lists show only the exceptions, such as T恤.
"""

import random
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from jiexi_training.corpora.examples import Example

_SHORTEST = 3  # letters; a shorter word may well join
_CONTEXT = 2  # words on either side
_STRIDE = 3


def _is_latin(word: str) -> bool:
    return len(word) >= _SHORTEST and word.isascii() and word.isalpha()


def _is_chinese(char: str) -> bool:
    return "\u3400" <= char <= "\u9fff"


def without_spaces(example: Example) -> Example:
    """The example with no space between a Latin word and Chinese."""
    if not (example.spaces and any(example.spaces[:-1])):
        return example
    spaces, words = list(example.spaces), example.words
    for index, (left, right) in enumerate(pairwise(words)):
        if spaces[index]:
            beside = _is_latin(left) and _is_chinese(right[0])
            spaces[index] = not (beside or (_is_chinese(left[-1]) and _is_latin(right)))
    return replace(example, spaces=spaces)


def beside_latin_words(fine: Sequence[Example], coarse: Sequence[Example]) -> list[Example]:
    """Snippets that are alike at both grains, with one of the Latin words put between two words."""
    latin = sorted({word for example in fine for word in example.words if _is_latin(word)})
    rng, made = random.Random(0), []
    for small, large in zip(fine[::_STRIDE], coarse[::_STRIDE], strict=True):
        if latin and len(words := small.words) == len(large.words):
            place = rng.randrange(len(words))
            before, after = words[:place][-_CONTEXT:], words[place:][:_CONTEXT]
            if not any(word.isascii() for word in before + after):
                made.append(Example([*before, rng.choice(latin), *after]))
    return made
