"""Turn keys into rows of an embedding table."""

import numpy as np

from jiexi.bundle.stages import FIRST_ROW

UNKNOWN, PADDING = range(FIRST_ROW)
SLOT_BITS = 20

_ROW = np.dtype(np.int32)
_SLOT_SHIFT, _REST_SHIFT = np.array(32 - SLOT_BITS, np.uint32), np.array(SLOT_BITS, np.uint32)


def slots_of(keys: np.ndarray) -> np.ndarray:
    return keys >> _SLOT_SHIFT


class Vocabulary:
    """The keys that have a row of their own. Training picks them so that no two share a slot.

    A slot holds the rest of its key's bits, and below them how far its row is from the end. So one
    read finds a key and checks it: XOR leaves a small number only if those bits agree.
    """

    def __init__(self, keys: np.ndarray) -> None:
        self._size = np.array(FIRST_ROW + len(keys), np.uint32)
        self._slots = np.full(1 << SLOT_BITS, self._size)
        from_end = np.arange(len(keys), 0, -1, dtype=np.uint32)
        self._slots[slots_of(keys)] = keys << _REST_SHIFT | from_end

    def __len__(self) -> int:
        return int(self._size)

    def rows(self, keys: np.ndarray) -> np.ndarray:
        """The int32 row of each key, or UNKNOWN.

        It is fastest in the order of memory, so hot callers transpose a `Hasher`'s keys.
        """
        # No index here is out of range, and in the mode "wrap" `take` is twice as fast.
        from_end = self._slots.take(keys >> _SLOT_SHIFT, None, None, "wrap") ^ keys << _REST_SHIFT
        return (self._size - np.minimum(from_end, self._size)).view(_ROW)


def spread(rows: np.ndarray, firsts: np.ndarray, margin: int) -> tuple[np.ndarray, np.ndarray]:
    """Put `margin` rows of PADDING around each run, as a `Batch` does with texts.

    `firsts` has the index of each run's first row, then the number of rows. Returns the padded
    rows, and where each of the original ones went.
    """
    shifts = margin * np.arange(1, len(firsts))
    places = np.arange(len(rows)) + shifts.repeat(firsts[1:] - firsts[:-1])
    padded = np.full((len(rows) + margin * len(firsts), rows.shape[1]), PADDING, rows.dtype)
    whole = np.dtype((np.void, padded.strides[0]))  # a row as one item, which copies faster
    padded.view(whole).put(places, np.ascontiguousarray(rows).view(whole))
    return padded, places
