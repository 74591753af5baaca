"""Score the candidates with a stage's small network."""

import numpy as np

from jiexi.bundle.stages import Stage
from jiexi.features.vocabulary import Vocabulary
from jiexi.search.keywords.candidates import Candidates
from jiexi.search.keywords.features import N_TEMPLATES, Features
from jiexi.search.keywords.frequencies import Frequencies

_BLOCK = 4096
_ALIGNMENT = 64  # with no ragged edge to a product, a score is the same wherever it is computed


class Ranker:
    """Runs a `keywords` stage."""

    def __init__(self, stage: Stage) -> None:
        self.frequencies = Frequencies.saved_in(stage.arrays)
        self._vocabulary = Vocabulary(stage.arrays["keys"])
        self._network = stage.graphs["network"]

    def scores(self, candidates: Candidates, frequencies: Frequencies | None = None) -> np.ndarray:
        """For each candidate, a float32 between 0 and 1. `frequencies` replace the stage's own."""
        features = Features(candidates, frequencies or self.frequencies)
        log_odds = features.leanings()
        for first in range(0, len(log_odds), _BLOCK):
            block = slice(first, first + _BLOCK)
            size = len(log_odds[block])
            width = -(-size // _ALIGNMENT) * _ALIGNMENT
            rows = np.zeros((N_TEMPLATES, width), np.int32)
            rows[:, :size] = self._vocabulary.rows(features.template_keys(block))
            log_odds[block] += self._network(features.numbers(block, width), rows)[0][:size]
        # What nearly every document holds is no keyword, however well it stands in this one.
        rarity = 1 - np.exp(-features.idfs.clip(0.001))
        return rarity**2 / (1 + np.exp(-log_odds.clip(-30, 30)))
