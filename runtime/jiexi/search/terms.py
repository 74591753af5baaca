"""The strings to put in a search index, for documents and queries alike.

docs/search.md says what they are and why.
"""

import numpy as np

from jiexi.search.folding import Folder
from jiexi.text import shapes
from jiexi.text.batch import code_points
from jiexi.text.strings import shared_substrings

# Part of `terms_id`. Raise it with any change that may alter the terms of a text: here, in the
# folding, in the shapes and rules, in how a dictionary is applied, or in a decoder.
TERMS_VERSION = 1

# Question words are rare in documents, so BM25 would weigh their pairs as if they were the topic.
_ASKING = "么哪谁吗呢啥怎"
_LINKS = "-_.&'’，"  # as folded. The comma links only the thousands of a number
_END_LENGTH = 3

# The kinds of character. Letters and digits differ in the lowest bit alone.
_OTHER, _LONE, _PAIRING, _LETTER, _DIGIT = (np.array(k, np.uint8) for k in (0, 1, 2, 4, 5))
_KINDS = np.zeros(256, np.uint8)  # for each shape
_KINDS[[shapes.HAN, shapes.KANA, shapes.HANGUL]] = _PAIRING
_KINDS[list(shapes.LETTERS)], _KINDS[list(shapes.DIGITS)] = _LETTER, _DIGIT
_COMMA = np.array(ord("，"))
_END_OF_ALPHABETS = 0x2000  # marks before it are vowel signs and the like; later ones adorn emoji

# A span is one number, so that sorting puts spans in order: its start, and below that its length.
_START, _LENGTH = np.array(32), np.array((1 << 32) - 1)
_ONE, _TWO, _END = np.array(1), np.array(2), np.array(_END_LENGTH)


class Indexer:
    """Finds the terms of segmented text."""

    def __init__(self, folds: np.ndarray) -> None:
        self.folder = folder = Folder(folds)
        kinds = _KINDS.take(shapes.TABLE)
        kinds[(shapes.TABLE[:_END_OF_ALPHABETS] == shapes.EXTENDER).nonzero()] = _LETTER
        kinds[code_points(_ASKING)] = _LONE
        kinds[0x16FE2] = _OTHER  # the one punctuation mark that counts as Han
        self._folds, self._kinds = folder.table, kinds.take(folder.table)  # for each code point
        self._links = np.zeros(0x10000, bool)
        self._links[code_points(_LINKS)] = True

    def terms(
        self,
        codes: np.ndarray,
        boundaries: np.ndarray,
        fine: np.ndarray | None,
        entries: np.ndarray | None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The terms of a batch, as an array of strings, and where each starts, in that order.

        `fine` has the boundaries of the fine words, if these differ from `boundaries`. `entries`
        has the [2, n] spans of the dictionary's words.
        """
        kinds, folded = self._kinds.take(codes), self._folds.take(codes)
        words = boundaries if fine is None else fine
        spans = [_characters_and_pairs(kinds, words)]
        if np.count_nonzero(alphanumeric := kinds >= _LETTER):
            spans += self._alphanumeric(folded, kinds, alphanumeric, words)
        if entries is not None:
            spans.append(_entries(entries, kinds))
        keys = spans[0]
        if len(spans) > 1:
            keys = np.concatenate(spans)
            keys.sort(kind="stable")  # which merges sorted runs in linear time
            folded *= kinds > _OTHER  # a link or an entry may hold others
        starts = keys >> _START
        return shared_substrings(folded, starts, keys & _LENGTH, "\0"), starts

    def _alphanumeric(
        self, folded: np.ndarray, kinds: np.ndarray, alphanumeric: np.ndarray, words: np.ndarray
    ) -> list[np.ndarray]:
        """Runs of letters and digits, their parts, the ends of long parts, and linked runs.

        A run of one kind comes twice, as a run and as its only part. That gives it about the weight
        of a Chinese word, which yields three terms.
        """
        marked = kinds * alphanumeric
        edges = (marked[1:] != marked[:-1]).nonzero()[0] + _ONE
        own = alphanumeric.take(edges).nonzero()[0]
        starts, ends = edges.take(own), edges[1:].take(own)  # of the parts
        parts = _spans(starts, ends)
        long = (ends - starts > _END).nonzero()[0]
        found = [parts, starts.take(long) << _START | _END, ends.take(long) - _END << _START | _END]
        found += _mixed_pairs(starts, ends, kinds, words)
        distances = starts[1:] - ends[:-1]
        if not np.count_nonzero(distances <= _ONE):
            return [*found, parts]
        found.append(_spans(*_joined(starts, ends, distances == 0)))
        between = folded.take(ends[:-1])
        links = (distances == _ONE) & self._links.take(between, mode="clip")
        digits = kinds.take(starts) == _DIGIT
        links &= (between != _COMMA) | digits[:-1] & (digits & (ends - starts == 3))[1:]
        if np.count_nonzero(links):
            linked = _spans(*_joined(starts, ends, links | (distances == 0)))
            # A linked run that holds no link is one of the runs above.
            found.append(
                linked[found[-1].take(found[-1].searchsorted(linked), mode="clip") != linked]
            )
        return found


def _characters_and_pairs(kinds: np.ndarray, boundaries: np.ndarray) -> np.ndarray:
    """Every character, and each pair that lies in one word or is two words of one character."""
    wanted = np.zeros((len(kinds), 2), bool)  # for each start, the lengths 1 and 2
    pairing = kinds == _PAIRING
    np.logical_or(pairing, kinds == _LONE, wanted[:, 0])
    # The margin ends the batch, so no pair starts at one of its last two places.
    unbroken = boundaries[:-2] & boundaries[2:] >= boundaries[1:-1]
    np.logical_and(pairing[:-2] & pairing[1:-1], unbroken, wanted[:-2, 1])
    places = wanted.ravel().nonzero()[0]
    return (places >> _ONE << _START) + (places & _ONE) + _ONE


def _mixed_pairs(
    starts: np.ndarray, ends: np.ndarray, kinds: np.ndarray, words: np.ndarray
) -> list[np.ndarray]:
    """Each run of letters with the character beside it in its word, as in B站 and 卡拉OK."""
    joined = (kinds.take(starts) == _LETTER) > (words.take(starts) & words.take(ends))
    if not np.count_nonzero(joined):
        return []
    starts, ends = starts.compress(joined), ends.compress(joined)
    before = (kinds.take(starts - _ONE) == _PAIRING) > words.take(starts)
    after = (kinds.take(ends) == _PAIRING) > words.take(ends)
    return [_spans(starts - _ONE, ends)[before], _spans(starts, ends + _ONE)[after]]


def _entries(spans: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """Of the [2, n] spans of a dictionary's words, those that are more than a character or pair."""
    starts, ends = spans
    counts = (kinds > _OTHER).cumsum()
    pairs = (ends - starts == _TWO) & (kinds.take(starts) == _PAIRING)
    pairs &= kinds.take(ends - _ONE) == _PAIRING
    return _spans(starts, ends)[
        (counts.take(ends - _ONE) - counts.take(starts - _ONE) > _ONE) & ~pairs
    ]


def _joined(
    starts: np.ndarray, ends: np.ndarray, joins: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The spans that are left when each is joined to the next wherever `joins` says."""
    apart = np.ones(len(starts) + 1, bool)
    np.logical_not(joins, apart[1:-1])
    return starts[apart[:-1]], ends[apart[1:]]


def _spans(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    return starts << _START | ends - starts
