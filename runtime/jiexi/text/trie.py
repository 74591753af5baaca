"""A trie in flat arrays, which finds many words at all positions of a text at once."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from jiexi.text.batch import code_points

# NumPy's default integer may have 32 bits, so every number that meets a key is made with 64.
_INT64, _LANE, _LANES = np.dtype(np.int64), np.dtype("<u2"), np.dtype("<i8")
_int64 = partial(np.array, dtype=_INT64)

# A slot holds a key, and above it two flags that are cleared where a word ends and where one goes
# on. XOR with the key that is sought then leaves either those flags alone, or other bits too.
_CODE_BITS = _int64(21)
_NOT_WORD, _LEAF = 1 << 60, 1 << 61
_EMPTY = _int64(_NOT_WORD | _LEAF | (_NOT_WORD - 1))
_KEY, _KEY_OR_NOT_WORD = _int64(_NOT_WORD - 1), _int64(2 * _NOT_WORD - 1)
_KEY_OR_LEAF, _ZERO, _ONE = _int64(_NOT_WORD - 1 | _LEAF), _int64(0), _int64(1)

_MIX = _int64(0x9E3779B97F4A7C15 - (1 << 64))
_PREFIX = 3  # how many of a word's characters the filter knows
_DENSE = 400_000  # with this many characters of words, a filter would rule out little
_FILTER_BITS = 22
_FILTER_SHIFT = _int64(64 - _FILTER_BITS)
# For each length of prefix, a multiplier that pushes the lanes after it out of the top.
_PREFIX_MIXES = {n: _int64(_MIX << _int64(64 - 16 * n)) for n in range(1, _PREFIX + 1)}


class Trie:
    """Words with positive integer values.

    An edge is the key (parent node, code point) in a hash table with linear probing, and the slot
    that it lands in is the child node. Keys are whole, so a match is exact.

    A longer word's first character needs no edge: its node is `_firsts` plus its code point. That
    saves every search a step.
    """

    def __init__(self, n_chars: int) -> None:
        bits = max((2 * n_chars).bit_length(), 16)
        self.room = 1 << (bits - 1)  # for this many more characters
        self.values = np.zeros(1 << bits, np.int32)  # for each node; 0 where no word ends
        self._shift, self._last = _int64(64 - bits), _int64((1 << bits) - 1)
        self._root, self._firsts = _int64(1 << bits), _int64((1 << bits) + 1)
        self._slots = np.full(1 << bits, _EMPTY)
        self._filter = np.zeros(1 << _FILTER_BITS, bool) if n_chars < _DENSE else None
        self._prefix_lengths: list[int] = []
        self._lengths: frozenset[int] = frozenset()  # of all the words that it has held

    def set(self, words: Sequence[str], values: Sequence[int]) -> None:
        """Give distinct words their values; 0 removes a word."""
        codes = code_points("".join(words))
        self.room -= len(codes)
        lengths = np.fromiter(map(len, words), np.int64, len(words))
        self._lengths = self._lengths.union(lengths.tolist())
        ends = lengths.cumsum()
        places, pending = ends - lengths, np.array(values, np.int32)
        if self._filter is not None:
            self._admit(self._filter, codes, places, lengths)
        nodes = np.where(lengths > 1, self._firsts + codes[places], self._root)
        places = places + (lengths > 1)
        while len(nodes):
            nodes = self._insert((nodes << _CODE_BITS) + codes[places])
            places = places + 1
            done = places == ends
            last, own = nodes[done], pending[done]
            self.values[last] = own
            self._slots[last] = self._slots[last] & ~_NOT_WORD | np.where(own, _ZERO, _NOT_WORD)
            nodes, places, ends, pending = (a[~done] for a in (nodes, places, ends, pending))
            self._slots[nodes] &= ~_LEAF

    def candidates(self, codes: np.ndarray) -> np.ndarray:
        """The positions whose hashed prefix may start a word. Most short texts have none."""
        if self._filter is None:
            return np.arange(len(codes))
        lanes, found = _lanes(codes), None
        for length in self._prefix_lengths:
            passed = self._filter.take(lanes * _PREFIX_MIXES[length] >> _FILTER_SHIFT)
            found = passed if found is None else found | passed
        return codes[:0] if found is None else found.nonzero()[0]

    def find(
        self, codes: np.ndarray, starts: np.ndarray
    ) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Yield (length, starts, nodes) of the words found at `starts`, the shortest first.

        `codes` must end with a character that no word holds.
        """
        codes = codes.astype(_INT64)
        if 1 in self._lengths:
            nodes, differences = self._follow((self._root << _CODE_BITS) + codes.take(starts))
            if len(hits := _ends_word(differences)):
                yield 1, starts.take(hits), nodes.take(hits)
        nodes, length = self._firsts + codes.take(starts), 1
        while len(starts) and length < len(codes):
            following = codes[length:].take(starts, None, None, "clip")
            nodes, differences = self._follow((nodes << _CODE_BITS) + following)
            length += 1
            if length in self._lengths and len(hits := _ends_word(differences)):
                yield length, starts.take(hits), nodes.take(hits)
            alive = (differences & _KEY_OR_LEAF == _ZERO).nonzero()[0]
            starts, nodes = starts.take(alive), nodes.take(alive)

    def _admit(
        self, passes: np.ndarray, codes: np.ndarray, starts: np.ndarray, lengths: np.ndarray
    ) -> None:
        """Let words through the filter."""
        lanes, lengths = _lanes(codes)[starts], np.minimum(lengths, _PREFIX)
        for length, mix in _PREFIX_MIXES.items():
            if len(own := lanes[lengths == length]):
                passes[own * mix >> _FILTER_SHIFT] = True  # negative ones count from the end
                self._prefix_lengths = sorted({*self._prefix_lengths, length})

    def _home(self, keys: np.ndarray) -> np.ndarray:
        return keys * _MIX >> self._shift & self._last

    def _insert(self, keys: np.ndarray) -> np.ndarray:
        slots = self._home(keys)
        waiting = np.arange(len(keys))
        while len(waiting):
            # Of several keys written to one empty slot, one stays and the others move on.
            free = waiting[self._slots[slots[waiting]] == _EMPTY]
            self._slots[slots[free]] = keys[free] | _NOT_WORD | _LEAF
            waiting = waiting[self._slots[slots[waiting]] & _KEY != keys[waiting]]
            slots[waiting] = (slots[waiting] + 1) & self._last
        return slots

    def _follow(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each key is, or else the empty slot that ends its search; and that slot XOR it."""
        slots = self._home(keys)
        stored = self._slots.take(slots)
        differences = stored ^ keys
        if self._filter is not None and not np.count_nonzero(differences & _KEY):
            return slots, differences  # as is usual for a short text, after the filter
        waiting = _is_another(stored, differences).nonzero()[0]
        while len(waiting):
            slots[waiting] = moved = (slots.take(waiting) + _ONE) & self._last
            stored = self._slots.take(moved)
            differences[waiting] = own = stored ^ keys.take(waiting)
            waiting = waiting.compress(_is_another(stored, own))
        return slots, differences


def _lanes(codes: np.ndarray) -> np.ndarray:
    """[n] int64: the low 16 bits of four characters from each on, read from overlapping bytes."""
    low = codes if codes.itemsize == 2 else codes.astype(_LANE)
    return np.ndarray(len(codes), _LANES, low.tobytes() + b"\0" * 6, 0, (2,))


def _ends_word(differences: np.ndarray) -> np.ndarray:
    return (differences & _KEY_OR_NOT_WORD == _ZERO).nonzero()[0]


def _is_another(stored: np.ndarray, differences: np.ndarray) -> np.ndarray:
    return (stored == _EMPTY) == (differences & _KEY == _ZERO)  # the two are never both true
