"""Search mode: the shorter words inside long ones, for indexing."""

from itertools import pairwise

import numpy as np

from jiexi.features.lexicon import WORD_LENGTHS, Lexicon
from jiexi.text.batch import Batch, ranges
from jiexi.text.dictionary import Dictionary
from jiexi.text.shapes import HAN

Found = list[tuple[str, int, int]]


def search(
    batch: Batch,
    boundaries: np.ndarray,
    lexicon: Lexicon,
    dictionary: Dictionary,
    shifts: list[int],
) -> list[Found]:
    """Each text's words, each after the known ones inside it, with offsets moved by its shift."""
    starts, ends = batch.spans(boundaries)
    n_han = np.concatenate([[0], (batch.shapes == HAN).cumsum()])
    found = []  # [3, n] each: the word that holds it, its start, its end
    for length in WORD_LENGTHS:
        room = (ends - starts - length + 1) * (ends - starts > length)
        inner, holders = ranges(starts, room)
        known = lexicon.knows(batch.codes, inner, inner + length)
        if dictionary:
            known = dictionary.overrule(batch.codes, inner, length, known)
        known &= n_han[inner + length] - n_han[inner] == length
        found.append(np.array([holders, inner, inner + length])[:, known])
    spans = np.hstack([*found, np.array([np.arange(len(starts)), starts, ends])])
    spans = spans[:, spans[0].argsort(kind="stable")]
    bounds = spans[0].searchsorted(starts.searchsorted(batch.offsets))
    within = spans[1:] - batch.origins(bounds)
    pairs = list(zip(*within.tolist(), strict=True))
    return [
        [(text[start:end], start + shift, end + shift) for start, end in pairs[a:b]]
        for text, shift, (a, b) in zip(batch.texts, shifts, pairwise(bounds.tolist()), strict=False)
    ]
