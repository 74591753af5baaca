"""How much each n-gram says about word boundaries that the shorter ones do not."""

from collections.abc import Sequence

import numpy as np

_PRIOR = 1.0  # the weight that pulls a rare n-gram's step towards zero
_LONGEST_STEP = 3.0  # log-odds


def boundary_gains(
    keys: np.ndarray, orders: Sequence[int], free: np.ndarray, gold: np.ndarray
) -> list[np.ndarray]:
    """For each column of `keys`, a gain for each of its distinct keys, in rising order of key.

    `gold` [n_free, n_grains] says which of the `free` gaps are boundaries.

    A logistic model of the gaps is grown one order at a time, with a Newton step for each n-gram
    and each gap that it touches. The gain is how far those steps lower the loss, as in boosting.
    So a rare idiom that its characters would split outranks a common n-gram that tells nothing new.
    What an occurrence gains from its own part in a step is left out, since new text would not.
    """
    logits = np.zeros(gold.T.shape, np.float32)
    gains = []
    for column, order in zip(keys.T, orders, strict=True):
        distinct, ids = np.unique(column, return_inverse=True)
        gain = np.zeros(len(distinct))
        length = max(order, 1)
        for gap in [*range(1, length), 0, length]:  # inside the n-gram, then at its edges
            owners = ids.take(free - gap + (length - 1) // 2, mode="clip")
            for own, wanted in zip(logits, gold.T, strict=True):
                chances = 1 / (1 + np.exp(-own))
                errors = wanted - chances
                slopes = np.bincount(owners, errors, len(gain))
                curvatures = np.bincount(owners, chances * (1 - chances), len(gain)) + _PRIOR
                steps = np.clip(slopes / curvatures, -_LONGEST_STEP, _LONGEST_STEP)
                gain += slopes * steps - np.bincount(owners, errors**2, len(gain)) / curvatures
                own += steps.astype(np.float32)[owners]
        gains.append(gain)
    return gains
