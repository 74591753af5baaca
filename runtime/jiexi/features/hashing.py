"""Turn characters and words into keys, by hashing.

All arithmetic is on uint32 and wraps around. docs/bundles.md specifies it.
"""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from jiexi.bundle.stages import WORD_TEMPLATES
from jiexi.text import shapes

# The part of a word that each template reads: at most so far from its start, and from its end.
_ALL = 1 << 40
_PARTS = {
    "word": (_ALL, _ALL),
    "first": (1, _ALL),
    "last": (_ALL, 1),
    "prefix2": (2, _ALL),
    "suffix2": (_ALL, 2),
    "suffix3": (_ALL, 3),
    "shape": (1, _ALL),  # the first character's kind, and the length
    "suffix4": (_ALL, 4),
    "case": (1, _ALL),  # which of the first, second and last characters are capitals, and so on
}

_USUAL_BITS = 16  # of a batch's length
N_CODES = 0x20000  # later code points share the last one's hash
LONGEST_SHAPE = 5  # longer words have the shape of one this long
_KEY, _ONE = np.dtype(np.uint32), np.array(1)
BASE = np.array(0x9E3779B1, np.uint32)
INVERSE_BASE = np.uint32(pow(int(BASE), -1, 1 << 32))


def mix(values: np.ndarray) -> np.ndarray:
    """A portable export runs this on a graph's values, so it uses only operators."""
    mixed = (values.astype(np.uint32) + np.uint32(1)) * BASE
    mixed = (mixed ^ mixed >> np.uint32(15)) * np.uint32(0x85EBCA6B)
    return mixed ^ mixed >> np.uint32(13)


def _kind_hashes() -> np.ndarray:
    """[256]: for each shape, whether it is a symbol, space, Han character, digit or letter."""
    kinds = np.zeros(256, np.uint32)
    kinds[shapes.SPACE], kinds[shapes.HAN], kinds[list(shapes.DIGITS)] = 1, 2, 3
    kinds[[*shapes.LETTERS, shapes.HANGUL, shapes.KANA]] = 4
    return mix(kinds + np.uint32(N_CODES))


KINDS = _kind_hashes()
CASES = np.zeros(256, np.uint32)  # by shape: 1 for A to Z, 2 for any other letter, 3 for a digit
CASES[list(shapes.LETTERS)], CASES[ord("A") : ord("Z") + 1] = 2, 1
CASES[list(shapes.DIGITS)] = 3


def folded_codes(folds: np.ndarray) -> np.ndarray:
    """[N_CODES]: the code point that each one is hashed as."""
    codes = np.arange(N_CODES, dtype=np.uint32)
    codes[folds[:, 0]] = folds[:, 1]
    codes[(codes >= ord("0")) & (codes <= ord("9"))] = ord("0")
    return codes


class Hasher:
    """Makes keys that are equal for texts that differ only in script, width, case or digits."""

    def __init__(self, folds: np.ndarray) -> None:
        self._hashes = mix(folded_codes(folds))

    def ngram_keys(
        self, codes: np.ndarray, orders: Sequence[int], left: int = 0, right: int = 0
    ) -> np.ndarray:
        """[n] code points -> [left + n + right, n_orders] keys of the n-grams centred on each.

        Order 0 is the character's kind. N-grams that run off the array have the key 0. Each
        order's keys lie together in memory.
        """
        hashes = grams = self._hashes.take(codes, None, None, "clip")
        keys = np.zeros((len(orders), left + len(codes) + right), _KEY)
        order = 1
        for row, wanted in enumerate(orders):
            if wanted < 2:
                own = hashes if wanted else KINDS.take(shapes.TABLE.take(codes))
                keys[row, left : left + len(codes)] = own
            while order < wanted:
                first, grams = left + order // 2, grams[:-1] * BASE
                own = keys[row, first : first + len(grams)] if order + 1 == wanted else grams
                grams = np.add(grams, hashes[order:], own)
                order += 1
        return keys.T

    def word_keys(
        self, codes: np.ndarray, starts: np.ndarray, ends: np.ndarray, templates: Sequence[str]
    ) -> np.ndarray:
        """[n_words, n_templates] keys of the words, or of the parts that the templates name."""
        hashes = self._hashes.take(codes, None, None, "clip")
        # With prefix sums of hash * base^position, a span's polynomial is one subtraction,
        # and the inverse power of its start makes it the same wherever it stands.
        powers, inverses = _powers(max(len(codes).bit_length(), _USUAL_BITS))
        sums = np.zeros(len(codes) + 1, _KEY)
        np.add.accumulate(hashes * powers[: len(codes)], 0, _KEY, sums[1:])
        from_starts, from_ends, salts = template_arrays(tuple(templates))  # [n_templates, 1]
        keys = np.empty((len(templates), len(starts)), _KEY)
        for row, template in enumerate(templates):
            if template in ("first", "last"):
                keys[row] = hashes.take(starts if template == "first" else ends - _ONE)
            elif template == "shape":
                kinds = KINDS.take(shapes.TABLE.take(codes.take(starts)))
                keys[row] = kinds * np.minimum(ends - starts, LONGEST_SHAPE)
            elif template == "case":
                places = [starts, np.minimum(starts + 1, ends - 1), ends - 1]
                first, second, last = CASES.take(shapes.TABLE.take(codes.take(places)))
                keys[row] = mix(first << 4 | second << 2 | last)
            else:
                firsts, lasts = starts, ends
                if template != "word":
                    firsts = np.maximum(starts, ends - from_ends[row])
                    lasts = np.minimum(ends, starts + from_starts[row])
                np.multiply(sums.take(lasts) - sums.take(firsts), inverses.take(firsts), keys[row])
        keys += salts
        return keys.T


@lru_cache(maxsize=1)
def _powers(bits: int) -> list[np.ndarray]:
    return [np.full(1 << bits, base).cumprod(dtype=np.uint32) for base in (BASE, INVERSE_BASE)]


@cache
def template_arrays(templates: tuple[str, ...]) -> list[np.ndarray]:
    from_start, from_end = np.array([_PARTS[template] for template in templates]).T
    salts = mix(np.array(list(map(WORD_TEMPLATES.index, templates))) + 2 * N_CODES)
    return [column[:, None] for column in (from_start, from_end, salts)]
