"""The short words of a model's training data."""

import numpy as np

from jiexi.bundle.stages import Stage
from jiexi.features.hashing import Hasher
from jiexi.features.vocabulary import UNKNOWN, Vocabulary

WORD_LENGTHS = (2, 3, 4)


class Lexicon:
    def __init__(self, stage: Stage) -> None:
        self._hasher = Hasher(stage.arrays["folds"])
        self._vocabulary = Vocabulary(stage.arrays["lexicon"])

    def knows(self, codes: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Whether each span is one of the words."""
        keys = self._hasher.word_keys(codes, starts, ends, ["word"])
        return self._vocabulary.rows(keys[:, 0]) != UNKNOWN
