"""Describe each candidate to the ranker, by its text's use of it and by a corpus's.

Sums over words are of integers, so no feature depends on what else is in the batch.
"""

import numpy as np

from jiexi.search.keywords import words as role
from jiexi.search.keywords.candidates import MOST_WORDS, Candidates
from jiexi.search.keywords.frequencies import Frequencies
from jiexi.search.keywords.keys import shortened
from jiexi.search.keywords.words import Words, after, before

N_FEATURES = 77
N_TEMPLATES = 4  # the phrase, its first word, its last word and its last character

# A ranker learns from short texts, so a long one is described as if it were no longer than these.
_MOST_REPEATS, _MOST_TEXT_WORDS = 12, 400
_MOST_TITLE_WORDS = 40
_RAREST = 11  # the highest inverse document frequency that is told apart
_SALTS = np.array([0, 0x85EBCA6B, 0xC2B2AE35, 0x27D4EB2F], np.uint32)[:, None]
_ROLES = np.arange(role.PREFIX + 1, dtype=np.uint8)[:, None]
_SIZES = np.arange(1, 7, dtype=np.uint8)[:, None]
_REAL = np.float32
_REPEAT_GAIN, _FRAGMENT_LOSS = _REAL(0.08), _REAL(1.5)  # chosen on news, reviews and manuals


class Features:
    """Pools what it can over a batch at once, and then describes its candidates block by block."""

    def __init__(self, candidates: Candidates, frequencies: Frequencies) -> None:
        self._candidates = candidates
        words, groups = candidates.words, candidates.groups
        firsts, lasts = candidates.firsts, candidates.lasts
        leads, titles = _leads_and_titles(words)
        self._leads, self._titled = leads, np.bincount(words.texts, titles, len(words.offsets)) > 0
        self._most = np.ones(len(words.offsets), np.int64)  # each text's highest count
        np.maximum.at(self._most, groups.texts, groups.counts)
        damping = np.log(_MOST_REPEATS) / np.log(self._most.clip(_MOST_REPEATS))
        self._damping = damping.astype(_REAL)  # [n_texts]: what log counts are multiplied by

        left, right = ~words.joins.take(firsts), ~after(words.joins).take(lasts)  # it cannot go on
        titled = titles.take(firsts)
        previous, following = before(words.roles).take(firsts), after(words.roles).take(lasts)
        previous[firsts == words.offsets.take(words.texts.take(firsts))] = role.FULL_STOP
        following[lasts + 1 == words.offsets[1:].take(words.texts.take(lasts))] = role.FULL_STOP
        marks = [
            *(left, right, left & right),
            *(titled, titled & left, titled & right, titled & left & right),
            (previous == role.OPENER) & (following == role.CLOSER),
            *(following == role.BRACKET, previous == role.BRACKET),
            (previous == role.LIST_MARK) | (following == role.LIST_MARK),
        ]
        self._marks = np.array([groups.count(marked) for marked in marks], _REAL)
        self._latest = groups.highest(lasts)

        # [n_words of a phrase, its first word]: how often the text has it
        counts = self._counts = np.zeros((MOST_WORDS + 2, len(words.roles) + 1), np.int32)
        counts[1, :-1] = words.groups.counts.take(words.groups.of_item)
        places = (lasts - firsts + 1) * counts.shape[1] + firsts
        counts.ravel()[places] = groups.counts.take(groups.of_item)
        self._longer = np.array(  # the counts of its commonest extension to each side
            [groups.highest(counts.take(places + counts.shape[1] - back)) for back in (1, 0)], _REAL
        )

        self.idfs = frequencies.idf(groups.keys).clip(0, _RAREST)  # [n_candidates]
        # [5, n_words] out of 255: how rare, how often repeated, whether in a title, the product of
        # the first two, and whether a verb.
        rarity = frequencies.idf(words.groups.keys).clip(0, _RAREST) * _REAL(255 / _RAREST)
        repeats = np.log(words.groups.counts.astype(_REAL)) * self._damping.take(words.groups.texts)
        repeats = (repeats * 85).clip(0, 255)
        of_groups = [
            rarity,
            repeats,
            words.groups.count(titles).clip(0, 1) * 255,
            (repeats + 85) * rarity / 340,
        ]
        self._of_words = np.empty((5, len(words.roles)), np.uint8)
        self._of_words[:4] = np.array(of_groups).astype(np.uint8).take(words.groups.of_item, 1)
        self._of_words[4] = (words.roles == role.VERB) * 255
        self._sums = np.zeros((5, len(words.roles) + 1), np.uint16)  # only differences are read
        self._of_words.cumsum(1, np.uint16, self._sums[:, 1:])

    def leanings(self) -> np.ndarray:
        """[n_candidates] log-odds to add to those of a ranker that has seen only abstracts.

        In other prose, a rare phrase that is repeated counts for more. And a repeated phrase that
        always stands inside the same longer one is more often a fragment of a name.
        """
        groups = self._candidates.groups
        repeats = np.log(groups.counts.astype(_REAL)) * self._damping.take(groups.texts)
        bound = self._longer.max(0) == groups.counts
        return repeats * (_REPEAT_GAIN * (self.idfs + 2) - _FRAGMENT_LOSS * bound)

    def numbers(self, block: slice, width: int) -> np.ndarray:
        """[N_FEATURES, width] float32, for a block of the candidates and then zeros."""
        words, groups = self._candidates.words, self._candidates.groups
        first, last = self._candidates.ends(block)
        texts, counts = groups.texts[block], groups.counts[block].astype(_REAL)
        damping, origins = self._damping.take(texts), words.offsets.take(texts)
        text_words = (words.offsets.take(texts + 1) - origins).astype(_REAL)
        n_words = last - first + 1
        n_chars = np.minimum(words.ends.take(last) - words.starts.take(first), 16).astype(np.uint8)
        marks, longer = self._marks[:, block], self._longer[:, block]
        shorter = (n_words - 1) * self._counts.shape[1] + first
        few_words = n_words.astype(np.uint8)
        parts = [
            # How often and where the text has it.
            np.log(counts) * damping,
            counts > 1,
            counts / self._most.take(texts).astype(_REAL),
            np.log(text_words.clip(50, _MOST_TEXT_WORDS)) - 5,
            (first - origins).astype(_REAL) / text_words,
            (self._latest[block] - last).astype(_REAL) / text_words,
            self._leads.take(first),
            self._titled.take(texts),
            marks[3:7] > 0,
            # Whether it is a whole: what stands around it, and how its parts and extensions fare.
            marks[:3] / counts,
            np.log1p(marks[:3]) * damping,
            np.sqrt(marks[7:] / counts),
            longer / counts,
            np.log1p(longer) * damping,
            counts / np.maximum(self._counts.take([shorter, shorter + 1]).astype(_REAL), counts),
            # Its rarity, its size, and its words.
            self.idfs[block] * _REAL(2 / _RAREST),
            np.log(n_chars.astype(_REAL)),
            n_chars == _SIZES[1:],
            few_words == _SIZES[:4],
            words.ends.take(first) - words.starts.take(first) == 1,
            words.ends.take(last) - words.starts.take(last) == 1,
            words.roles.take(first) == _ROLES,
            words.roles.take(last) == _ROLES[:-1],
        ]
        sums = self._sums.take(last + 1, 1) - self._sums.take(first, 1)
        in_bytes = [
            self._of_words[:3].take(first, 1),
            self._of_words[:3].take(last, 1),
            sums / few_words.astype(_REAL),
        ]
        numbers = np.zeros((N_FEATURES, width), _REAL)
        own = numbers[:, : len(first)]
        np.concatenate([np.atleast_2d(part) for part in parts + in_bytes], out=own)
        own[-sum(map(len, in_bytes)) :] *= _REAL(1 / 128)
        return numbers

    def template_keys(self, block: slice) -> np.ndarray:
        """[N_TEMPLATES, n] 32-bit keys, for which the ranker may have learnt a bias."""
        words, (first, last) = self._candidates.words, self._candidates.ends(block)
        ends = words.ends.take(last)
        keys = [
            self._candidates.groups.keys[block],
            words.groups.keys.take(words.groups.of_item.take(first)),
            words.groups.keys.take(words.groups.of_item.take(last)),
            words.span_keys(ends - 1, ends),
        ]
        return shortened(np.array(keys)) ^ _SALTS


def _leads_and_titles(words: Words) -> tuple[np.ndarray, np.ndarray]:
    """Whether each word is in its text's first sentence, and whether it is in a title.

    A title is a short first or last sentence that has no full stop and is set off by whitespace.
    """
    lines = (words.batch.codes == ord("\n")).nonzero()[0]
    opens = np.append(before(words.roles == role.FULL_STOP), True)
    opens[words.starts.searchsorted(lines)] = True
    edges = opens.nonzero()[0]
    heads, sizes = edges[:-1], edges[1:] - edges[:-1]
    texts = words.texts.take(heads)
    leads, closes = heads == words.offsets.take(texts), edges[1:] == words.offsets.take(texts + 1)
    apart = words.starts.take(heads) > before(words.ends).take(heads)
    titles = (leads | (closes & apart)) & (sizes <= _MOST_TITLE_WORDS)
    titles &= words.roles.take(edges[1:] - 1) != role.FULL_STOP
    return leads.repeat(sizes), titles.repeat(sizes)
