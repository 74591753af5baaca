"""Choose which feature keys get an embedding, and hide some of them during training."""

from collections.abc import Sequence

import numpy as np

from jiexi.features.vocabulary import FIRST_ROW, UNKNOWN, slots_of

NO_KEYS = np.zeros(0, np.uint32)


def choose_keys(
    columns: Sequence[np.ndarray],
    min_counts: Sequence[int],
    max_rows: int,
    known: np.ndarray = NO_KEYS,
    gains: Sequence[np.ndarray] = (),
) -> np.ndarray:
    """The `known` keys, then those that reach their feature's minimum count, most frequent first.

    With `gains`, one for each distinct key of each column, those decide which keys fit, not the
    counts. The runtime finds a key by its slot, so of two that share one only the better is kept.
    """
    found, counts, worths = [known], [np.full(len(known), np.inf)], [np.full(len(known), np.inf)]
    for index, column in enumerate(columns):
        keys, own_counts = np.unique(column, return_counts=True)
        least = min_counts[min(index, len(min_counts) - 1)]
        own_worths = gains[index] if gains else own_counts / max(least, 1)
        order = np.argsort(-own_worths, kind="stable")
        order = order[(own_counts[order] >= least) & (keys[order] != 0)]
        found.append(keys[order])
        counts.append(own_counts[order] / max(least, 1))
        worths.append(own_worths[order])
    keys, count, worth = map(np.concatenate, (found, counts, worths))
    rivals = np.argsort(-worth, kind="stable") if gains else np.arange(len(keys))
    kept = rivals[np.unique(slots_of(keys[rivals]), return_index=True)[1]]
    kept = kept[np.lexsort([kept, -worth[kept]])[: max(max_rows, len(known))]]
    return keys[kept[np.lexsort([kept, -count[kept]])]]


class FeatureDropout:
    """Replaces rows by UNKNOWN, rare ones most, so that the network learns to do without them."""

    def __init__(self, rows: np.ndarray, n_rows: int, chance: float, rarity: float) -> None:
        counts = np.maximum(np.bincount(rows.ravel(), minlength=n_rows), 1)
        self._keep = (1 - chance) * counts / (counts + rarity)
        self._keep[:FIRST_ROW] = 1

    def __call__(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return np.where(rng.random(rows.shape) < self._keep[rows], rows, np.int32(UNKNOWN))
