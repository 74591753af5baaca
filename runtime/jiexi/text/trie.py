"""A trie in two flat arrays, which finds many words at all positions of a text at once."""

from collections.abc import Iterator, Sequence

import numpy as np

from jiexi.text.batch import code_points

_MIX = np.uint64(0x9E3779B97F4A7C15)


class Trie:
    """Words with positive integer values.

    An edge is the key (parent node, code point) in a hash table with linear probing, and the slot
    that it lands in is the child node. Keys are whole, so a match is exact.
    """

    def __init__(self, n_chars: int) -> None:
        bits = max((2 * n_chars).bit_length(), 16)
        self.room = 1 << (bits - 1)  # for this many more characters
        self._shift = np.uint64(64 - bits)
        self._root = 1 << bits
        self._keys = np.zeros(1 << bits, np.int64)  # 0 where empty
        self._values = np.zeros(1 << bits, np.int32)  # 0 where no word ends

    def set(self, words: Sequence[str], values: Sequence[int]) -> None:
        """Give distinct words their values; 0 removes a word."""
        codes = code_points("".join(words))
        self.room -= len(codes)
        lengths = np.fromiter(map(len, words), np.int64, len(words))
        ends = lengths.cumsum()
        places, pending = ends - lengths, np.array(values, np.int32)
        nodes = np.full(len(words), self._root, np.int64)
        while len(nodes):
            nodes = self._insert((nodes << 21) + codes[places] + 1)
            places = places + 1
            done = places == ends
            self._values[nodes[done]] = pending[done]
            nodes, places, ends, pending = (a[~done] for a in (nodes, places, ends, pending))

    def find(
        self, codes: np.ndarray, starts: np.ndarray
    ) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Yield (length, starts, values) of the words found at `starts`, the shortest first.

        `codes` must end with a character that no word holds.
        """
        symbols = codes.astype(np.int64) + 1
        nodes = np.full(len(starts), self._root, np.int64)
        length = 0
        while len(starts):
            nodes, alive = self._follow((nodes << 21) + symbols[length:].take(starts))
            starts = starts.take(alive)
            length += 1
            values = self._values.take(nodes)
            if len(hits := (values != 0).nonzero()[0]):
                yield length, starts.take(hits), values.take(hits)

    def _home(self, keys: np.ndarray) -> np.ndarray:
        return (keys.view(np.uint64) * _MIX >> self._shift).view(np.int64)

    def _insert(self, keys: np.ndarray) -> np.ndarray:
        slots = self._home(keys)
        waiting = np.arange(len(keys))
        while len(waiting):
            # Of several keys written to one empty slot, one stays and the others move on.
            free = waiting[self._keys[slots[waiting]] == 0]
            self._keys[slots[free]] = keys[free]
            waiting = waiting[self._keys[slots[waiting]] != keys[waiting]]
            slots[waiting] = (slots[waiting] + 1) % self._root
        return slots

    def _follow(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The nodes that the present keys lead to, and the indices of those keys."""
        slots = self._home(keys)
        stored = self._keys.take(slots)
        present = stored == keys
        waiting = ((stored != 0) ^ present).nonzero()[0]
        while len(waiting):
            slots[waiting] = moved = (slots.take(waiting) + 1) & (self._root - 1)
            stored = self._keys.take(moved)
            present[waiting] = found = stored == keys.take(waiting)
            waiting = waiting.compress((stored != 0) ^ found)
        alive = present.nonzero()[0]
        return slots.take(alive), alive
