"""Teach rare set phrases, such as idioms, by putting each in the places of others."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterable

from jiexi_training.corpora.examples import Example

_SHORTEST = 3  # characters
_CONTEXT = 3  # words on either side


def transplant(examples: Iterable[Example], tags: Collection[str], copies: int) -> list[Example]:
    """`copies` snippets for each distinct long word with one of the tags.

    Most idioms occur once, which is too seldom to earn a row of the table or to train one. Each
    snippet has the word where another of its tag stood.
    """
    places: dict[str, list[tuple[Example, int]]] = defaultdict(list)
    tag_of: dict[str, str] = {}
    for example in examples:
        for index, tag in enumerate(example.tags or []):
            if tag in tags and len(word := example.words[index]) >= _SHORTEST:
                places[tag].append((example, index))
                tag_of.setdefault(word, tag)
    rng, snippets = random.Random(0), []
    for word, tag in tag_of.items():
        for example, index in rng.choices(places[tag], k=copies):
            first, end = max(index - _CONTEXT, 0), index + 1 + _CONTEXT
            words = [*example.words[first:index], word, *example.words[index + 1 : end]]
            own_tags, spaces = (own and own[first:end] for own in (example.tags, example.spaces))
            snippets.append(Example(words, own_tags, spaces))  # type: ignore[arg-type]
    return snippets
