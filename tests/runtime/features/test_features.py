import numpy as np
import pytest

from jiexi.features.hashing import Hasher
from jiexi.features.vocabulary import FIRST_ROW, SLOT_BITS, UNKNOWN, Vocabulary, slots_of

PRIME, MASK = 0x9E3779B1, 2**32 - 1


def mix(code):
    x = (code + 1) * PRIME & MASK
    x = (x ^ x >> 15) * 0x85EBCA6B & MASK
    return x ^ x >> 13


@pytest.mark.parametrize("orders", [[1, 2, 3], [2], [1, 4], [3, 5]])
@pytest.mark.parametrize("length", [0, 1, 2, 9])
def test_ngram_keys_follow_the_specification(orders, length):
    codes = np.random.default_rng(0).integers(0x4E00, 0x9FFF, length)
    expected = np.zeros((2 + length + 1, len(orders)), np.uint32)
    for column, order in enumerate(orders):
        for start in range(length - order + 1):
            terms = enumerate(reversed(codes[start : start + order].tolist()))
            key = sum(mix(code) * PRIME**power for power, code in terms) & MASK
            expected[2 + start + (order - 1) // 2, column] = key
    keys = Hasher(np.zeros((0, 2), int)).ngram_keys(codes, orders, 2, 1)
    assert keys.tolist() == expected.tolist()


def test_a_vocabulary_finds_its_keys_and_no_near_ones():
    drawn = np.random.default_rng(0).integers(0, 2**32, 5000, np.uint32)
    keys = drawn[np.unique(slots_of(drawn), return_index=True)[1]]
    rows = {key: row for row, key in enumerate(keys.tolist(), FIRST_ROW)}
    empty_slots = np.arange(99, dtype=np.uint32) << np.uint32(32 - SLOT_BITS)
    asked = np.concatenate([keys, empty_slots, *(keys ^ np.uint32(1 << bit) for bit in range(32))])
    assert Vocabulary(keys).rows(asked).tolist() == [rows.get(k, UNKNOWN) for k in asked.tolist()]
