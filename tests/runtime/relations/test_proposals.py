"""The parts of fact finding that need no network, each against a plain way of doing the same."""

import itertools

import numpy as np

from helpers import odd_texts
from jiexi.features.hashing import Hasher
from jiexi.relations.facts import LONGEST, choose, sentence_spans
from jiexi.relations.proposals import (
    LEAST_ODDS,
    MOST_SPANS,
    N_CLASSES,
    WORD_LENGTHS,
    CharacterFeatures,
    propose,
)
from jiexi_training.systems.facts.vocabulary import listed_words


def test_each_character_knows_the_listed_words_that_start_and_end_at_it():
    words = ["北京", "北京市", "北京大学", "大学图书馆", "北京大学图书"]
    folds = np.zeros((0, 2), np.uint32)
    arrays = listed_words([f"{word} ns 5" for word in words], Hasher(folds))
    texts = ["在北京大学图书馆", "北", "京市北京市"]
    features = CharacterFeatures({"folds": folds, "keys": np.zeros(0, np.uint32), **arrays})
    for text, rows in zip(texts, features(texts)[1], strict=True):
        for i in range(len(text)):
            around = [(n, start) for n in WORD_LENGTHS for start in (i, i + 1 - n)]
            expected = [0 <= a <= len(text) - n and text[a : a + n] in words for n, a in around]
            assert (rows[i, 1:] % N_CLASSES > 0).tolist() == expected


def test_the_likeliest_spans_of_each_sentence_are_proposed():
    odds = np.random.default_rng(0).normal(size=(6, 9, 5)) + np.arange(-7, -1)[:, None, None]
    counts, spans = propose(odds)
    assert (counts.min(), counts.max()) == (0, MOST_SPANS)
    for own, count, found in zip(odds, counts, spans, strict=True):
        ranked = sorted(np.ndindex(own.shape), key=lambda place, own=own: -own[place])
        expected = [[a, a + n] for a, n in ranked if own[a, n] > LEAST_ODDS][:MOST_SPANS]
        assert found[:count].tolist() == expected


def test_a_fact_is_kept_unless_it_repeats_a_likelier_one():
    rng, text = np.random.default_rng(0), "甲乙甲丙乙甲乙丁"

    def alike(a, b):
        return text[slice(*a)] == text[slice(*b)] or (a[0] < b[1] and b[0] < a[1])

    for _ in range(30):
        spans = [(int(a), int(a + rng.integers(1, 3))) for a in rng.permutation(7)[:5]]
        scores, kept = rng.random((5, 5, 2)), []
        for h, t, label in sorted(np.ndindex(5, 5, 2), key=lambda p, scores=scores: -scores[p]):
            head, tail = spans[h], spans[t]
            repeats = any(alike(head, a) and alike(tail, b) and label == c for a, b, c in kept)
            distinct = text[slice(*head)] != text[slice(*tail)]
            if scores[h, t, label] >= 0.5 and distinct and not repeats:
                kept.append((head, tail, label))
        found = choose(text, np.array(spans) - [0, 1], scores, 0.5)
        assert [fact[:3] for fact in found] == sorted(kept)


def test_all_of_a_text_is_read_in_stretches_of_bounded_length():
    for text in [*odd_texts(60), "长" * 1000, "一二三四五六，" * 200]:
        spans = list(sentence_spans(text))
        assert all(0 < end - start <= LONGEST for start, end in spans)
        edges = [0, *itertools.chain(*spans), len(text)]
        assert edges == sorted(edges)
        between = "".join(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        assert not between.replace("。", "").strip()
    assert {text[end - 1] for _, end in spans} == {"，"}
