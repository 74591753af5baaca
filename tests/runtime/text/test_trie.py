import random

import pytest

from jiexi.text.batch import code_points
from jiexi.text.trie import Trie

ALPHABET = "天地人和𠮷\x00a"


@pytest.mark.parametrize("n_chars", [100, 10**6], ids=["filtered", "unfiltered"])
@pytest.mark.parametrize("lengths", [(1, 6), (2, 6), (3, 4), (5, 7)])
def test_the_words_found_are_those_of_a_plain_search(n_chars, lengths):
    rng, trie, known = random.Random(0), Trie(n_chars), {}
    text = "".join(rng.choices(ALPHABET, k=2000)) + "\n"
    for _ in range(3):  # later rounds change some words and remove others
        words = {"".join(rng.choices(ALPHABET, k=rng.randint(*lengths))) for _ in range(900)}
        changed = {word: rng.randrange(4) for word in sorted(words)}
        trie.set(list(changed), list(changed.values()))
        known |= changed
        codes = code_points(text)
        found = {
            (start, length): trie.values[node]
            for length, starts, nodes in trie.find(codes, trie.candidates(codes))
            for start, node in zip(starts, nodes, strict=True)
        }
        spans = [(start, length) for start in range(len(text)) for length in range(1, 8)]
        assert found == {(a, n): v for a, n in spans if (v := known.get(text[a : a + n]))}
