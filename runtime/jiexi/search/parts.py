"""Search mode: each word, and before it the parts by which someone might look for it."""

from itertools import islice

import numpy as np

from jiexi.features.lexicon import WORD_LENGTHS, Lexicon
from jiexi.text import shapes
from jiexi.text.batch import Batch
from jiexi.text.dictionary import Dictionary
from jiexi.text.strings import UTF32, substrings

Found = list[tuple[str, int, int]]
_Spans = tuple[np.ndarray, np.ndarray]  # starts and lengths

# The kinds of character. Letters and digits differ in the lowest bit alone.
_OTHER, _HAN, _SYLLABLE, _LETTER, _DIGIT = (np.array(k, np.uint8) for k in (0, 2, 4, 6, 7))
_KINDS = np.zeros(256, np.uint8)  # for each shape
_KINDS[shapes.HAN], _KINDS[[shapes.KANA, shapes.HANGUL]] = _HAN, _SYLLABLE
_KINDS[[*shapes.LETTERS, shapes.EXTENDER]], _KINDS[list(shapes.DIGITS)] = _LETTER, _DIGIT
_LOWEST_BIT, _EXTENDER = np.array(1, np.uint8), np.array(shapes.EXTENDER, np.uint8)
_ONE, _TWO, _UPPER_HALF = np.array(1), np.array(2), np.array(1 << 32)


def search(
    batch: Batch,
    boundaries: np.ndarray,
    fine: np.ndarray | None,
    lexicon: Lexicon,
    dictionary: Dictionary,
    shifts: list[int],
) -> list[Found]:
    """Each text's words, each after its parts, with offsets moved by the text's shift.

    `fine` has the boundaries of the fine words, if these differ from `boundaries`.
    """
    starts, ends = batch.spans(boundaries)
    kinds = _KINDS.take(batch.shapes)
    parts = _pieces(batch, kinds, boundaries, fine)
    parts += _han_parts(batch.codes, kinds == _HAN, boundaries, fine, lexicon, dictionary)
    starts, lengths = _in_order(starts, ends - starts, parts)
    strings = substrings(batch.codes.astype(UTF32), starts, lengths)
    # Starts are out of order only within a word, so they can be searched for a text's start.
    firsts = starts.searchsorted(batch.offsets)
    counts = firsts[1:] - firsts[:-1]
    starts = starts + (np.array(shifts, np.int64) - batch.offsets[:-1]).repeat(counts)
    # Without lists of all the offsets and all the tuples, the garbage collector has less to read.
    found = zip(strings, starts.data, (starts + lengths).data, strict=True)
    return [list(islice(found, count)) for count in counts.tolist()]


def _pieces(
    batch: Batch, kinds: np.ndarray, boundaries: np.ndarray, fine: np.ndarray | None
) -> list[_Spans]:
    """The fine words in a word, and its runs of Han characters, letters, digits, or both of those.

    One Han character is no piece of a fine word: 年 says little about 2023年.
    """
    found = []
    if fine is not None:
        starts, lengths = _between(fine, boundaries)
        wanted = kinds.take(starts) != _OTHER
        found.append((starts[wanted], lengths[wanted]))
    words = boundaries if fine is None else fine
    changes = np.zeros(len(kinds), np.uint8)
    np.bitwise_xor(kinds[1:], kinds[:-1], changes[1:])
    if np.count_nonzero(changes * ~words):
        han = kinds == _HAN
        han[1:] ^= han[:-1]  # where Han starts or stops, which leaves 3.5 of 3.5万
        for edges in (changes > _OTHER, changes > _LOWEST_BIT, han):
            starts, lengths = _between(words | edges, words)
            own = kinds.take(starts)
            wanted = (own > _HAN) | (own == _HAN) & (lengths > _ONE)
            wanted &= batch.shapes.take(starts) != _EXTENDER
            found.append((starts[wanted], lengths[wanted]))
    return found


def _between(edges: np.ndarray, words: np.ndarray) -> _Spans:
    """The spans from one of `edges` to the next, less those that run between two of `words`."""
    places = edges.nonzero()[0]
    inner = ~words.take(places)
    kept = (inner[:-1] | inner[1:]).nonzero()[0]
    starts = places.take(kept)
    return starts, places[1:].take(kept) - starts


def _han_parts(
    codes: np.ndarray,
    han: np.ndarray,
    boundaries: np.ndarray,
    fine: np.ndarray | None,
    lexicon: Lexicon,
    dictionary: Dictionary,
) -> list[_Spans]:
    """The known words inside words, and guessed parts where those are not enough.

    A query may cut an unknown word in another way. So one of two characters gives both of them,
    and a longer one gives each pair of characters that known words do not cover.
    """
    # [n_lengths, n]: whether the span of each length and start is Han and lies in one word
    inside = np.zeros((len(WORD_LENGTHS), len(codes)), bool)
    pairs = inside[0, :-1]
    np.greater(han[:-1] & han[1:], boundaries[1:], pairs)
    for row in range(1, len(WORD_LENGTHS)):
        np.logical_and(inside[row - 1, :-1], inside[row - 1, 1:], inside[row, :-1])
    places = inside.ravel().nonzero()[0]
    rows = places // len(codes)  # several times faster than `nonzero` in two dimensions
    starts, lengths = places - rows * len(codes), rows + _TWO
    ends = starts + lengths
    known = lexicon.knows(codes, starts, ends)
    if dictionary:
        for row, length in enumerate(WORD_LENGTHS):
            own = slice(*rows.searchsorted([row, row + 1]))
            known[own] = dictionary.overrule(codes, starts[own], length, known[own])
    inner = (known > (boundaries.take(starts) & boundaries.take(ends))).nonzero()[0]
    found = [(starts.take(inner), lengths.take(inner))]

    words = boundaries if fine is None else fine
    covered = _covered(starts.compress(known), ends.compress(known), words)
    unknown_pairs = pairs > (covered[:-1] & covered[1:] | words[1:])
    if len(starts := unknown_pairs.nonzero()[0]):
        if dictionary:  # which may forbid some
            starts = starts[dictionary.overrule(codes, starts, 2, np.ones(len(starts), bool))]
        alone = starts[words.take(starts) & words[2:].take(starts)]
        guesses = np.concatenate([starts, alone, alone + _ONE])
        found.append((guesses, (np.arange(len(guesses)) < len(starts)) + _ONE))
    return found


def _covered(starts: np.ndarray, ends: np.ndarray, words: np.ndarray) -> np.ndarray:
    """[n]: the characters of the known spans.

    A whole word of three or four counts only if it has a known part, since otherwise nothing
    shorter would find it.
    """
    covered = np.zeros(len(words), bool)
    whole = words.take(starts) & words.take(ends) & (ends - starts > _TWO)

    def cover(chosen: np.ndarray) -> None:
        firsts, lasts = starts.compress(chosen), ends.compress(chosen) - _ONE
        # Two characters from each end cover a word of up to four.
        covered[firsts] = covered[1:][firsts] = covered[lasts - _ONE] = covered[lasts] = True

    cover(~whole)
    cover(whole & (covered.take(starts) | covered.take(ends - _ONE)))
    return covered


def _in_order(starts: np.ndarray, lengths: np.ndarray, parts: list[_Spans]) -> _Spans:
    """The words and their parts, each once. A word's go from short to long, then left to right."""
    part_starts, part_lengths = map(np.concatenate, zip(*parts, strict=True))
    if not len(part_starts):
        return starts, lengths
    holders = np.concatenate(
        [starts, starts.take(starts.searchsorted(part_starts, "right") - _ONE)]
    )
    starts, lengths = np.concatenate([starts, part_starts]), np.concatenate([lengths, part_lengths])
    # No part is longer than its word, so the word's start plus a length stays short of the next.
    keys = (holders + lengths) * _UPPER_HALF + starts
    order = keys.argsort(kind="stable")
    keys = keys.take(order)
    new = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], new[1:])
    order = order.compress(new)
    return starts.take(order), lengths.take(order)
