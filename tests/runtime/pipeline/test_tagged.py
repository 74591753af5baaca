"""Pairs that a large batch shares are those that it would have made one by one."""

from random import Random

import pytest

import jiexi
from helpers import odd_texts
from jiexi.pipeline import tagged


@pytest.mark.parametrize("slot_bits", [16, 2])  # with four slots, nearly all words collide
def test_shared_pairs_equal_plain_ones(monkeypatch, slot_bits):
    nlp = jiexi.load("zh", threads=1, user_dict=["青禾 own", "New York ns", "哈哈 e", "𠮷野 nr"])
    rng, pieces = Random(0), [*"哈会在说的𠮷野 。", "青禾", "New York", "哈哈哈", "開會", "开会"]
    texts = odd_texts(200) + ["".join(rng.choices(pieces, k=20)) for _ in range(200)]
    monkeypatch.setattr(tagged, "_SLOT_BITS", slot_bits)
    shared = nlp.tag_batch(texts)
    pairs = [pair for own in shared for pair in own]
    assert len(set(map(id, pairs))) < len(pairs)
    monkeypatch.setattr(tagged, "_FEW", len(pairs) + 1)
    assert nlp.tag_batch(texts) == shared
