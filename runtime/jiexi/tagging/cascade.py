"""Score every gap with a sum of weights, and the few close calls again with a network."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from jiexi.bundle.stages import CHARACTERS, WEIGHTS, CascadeStage, Stage
from jiexi.features.hashing import Hasher
from jiexi.features.vocabulary import Vocabulary
from jiexi.tagging.scores import BYTE_LOG_ODDS, GapScores
from jiexi.tagging.window import margin_for
from jiexi.text.batch import Batch
from jiexi.text.rules import FORCED

STEP, ZERO = CascadeStage.table_step, 128  # a byte b stands for (b - ZERO) * STEP
# An n-gram centred on a character has a weight for the two gaps before it and the two after it.
# So a gap is scored by the n-grams of the two characters before it and the two from it on.
BEFORE, AFTER, N_GAPS = 2, 1, 4

# A row's word code is its frequency, in quarters of a power of ten, plus these.
IN_DICTIONARY, BEGINS_LONGER, ENDS_LONGER = 32, 64, 128
_CODES = np.arange(256)[:, None]
_FLAGS = _CODES & [IN_DICTIONARY, BEGINS_LONGER, ENDS_LONGER] > 0
WORD_BYTES = (ZERO + np.hstack([_CODES % IN_DICTIONARY * 2, _FLAGS * 16])).astype(np.uint8)

_SUM, _ZERO = np.dtype(np.uint16), np.array(0, np.float32)


def table_bytes(table: np.ndarray) -> np.ndarray:
    """An int8 table, or a float one rounded as export would round it, as unsigned bytes."""
    if table.dtype != np.int8:
        table = np.round(table / STEP).clip(-127, 127).astype(np.int8)
    return table.view(np.uint8) ^ np.uint8(ZERO)


class LinearScorer:
    """The first stage, and what it tells the second. Training gathers its examples through it."""

    def __init__(self, config: CascadeStage, arrays: Mapping[str, np.ndarray]) -> None:
        self.weights = table_bytes(arrays[WEIGHTS])  # [n_rows, N_GAPS * n_grains]
        self.characters = table_bytes(arrays[CHARACTERS])
        self._words = arrays["words"]
        # A gap's sums for all the grains are added as one number. Being small, they never carry.
        self._all_grains = np.dtype(f"u{2 * len(config.grains)}")
        self._window = np.arange(-config.reach, config.reach) + BEFORE
        self._scorers = slice(config.reach - BEFORE, config.reach + AFTER + 1)
        n_terms = N_GAPS * len(config.orders)
        steps = np.arange(255 * n_terms + 1) - ZERO * n_terms
        self.log_odds = (steps * STEP).astype(np.float32)  # of each sum
        self.sum_bytes = (steps + ZERO).clip(0, 255).astype(np.uint8)

    def sums(self, rows: np.ndarray) -> np.ndarray:
        """[BEFORE + n + AFTER, n_orders] rows -> [n, n_grains] sums, which index `log_odds`."""
        weights = self.weights.take(rows.T, 0, None, "wrap").astype(_SUM)
        totals = weights[0]
        for order in range(1, len(weights)):
            totals += weights[order]
        lanes = totals.view(self._all_grains)  # [BEFORE + n + AFTER, N_GAPS]
        sums = lanes[3:, 0] + lanes[2:-1, 1] + lanes[1:-2, 2] + lanes[:-3, 3]
        return sums[:, None].view(_SUM)

    def evidence(
        self, rows: np.ndarray, sums: np.ndarray, gaps: np.ndarray
    ) -> tuple[list[np.ndarray], np.ndarray]:
        """For each of the `gaps`: blocks of bytes about its surroundings, and its characters' rows.

        The blocks are the weights of the n-grams that scored it, what the word lists say of each
        n-gram near it, and the scores of the gaps near it.
        """
        places = gaps[:, None] + self._window
        near = rows.T.take(places, 1).transpose(1, 2, 0)  # [n_gaps, 2 * reach, n_orders]
        blocks = [
            self.weights.take(near[:, self._scorers], 0),
            WORD_BYTES.take(self._words.take(near), 0),
            self.sum_bytes.take(sums.take(places[:, :-1] - 1, 0)),
        ]
        return [block.reshape(len(gaps), -1) for block in blocks], near[:, :, 0]


class CascadeSegmenter:
    """Scores gaps at the model's coarsest grain, and on request at its fine one."""

    batch_chars = 32768
    tags = ()
    mixed_script = True

    def __init__(self, stage: Stage[CascadeStage]) -> None:
        config = stage.config
        self.margin = margin_for([config.reach], config.orders)
        self._orders, self._unsure = config.orders, np.array(config.unsure, np.float32)
        self._columns = [column for column, grain in enumerate(config.grains) if grain]
        self._nested = len(self._columns) > 1
        self._hasher = Hasher(stage.arrays["folds"])
        self._vocabulary = Vocabulary(stage.arrays["keys"])
        self.linear = LinearScorer(config, stage.arrays)
        self._integer = stage.graphs.get("integer")
        self._network = stage.graphs["network"]

    def score(self, batch: Batch, gaps: np.ndarray, *, split: bool = True) -> GapScores:
        keys = self._hasher.ngram_keys(batch.codes, self._orders, BEFORE, AFTER)
        rows = self._vocabulary.rows(keys.T).T
        sums = self.linear.sums(rows)
        scores = self.scores(rows, sums, self._columns[0], gaps)
        return CoarseScores(scores, self, rows, sums) if self._nested else GapScores(scores)

    def scores(
        self, rows: np.ndarray, sums: np.ndarray, column: int, gaps: np.ndarray
    ) -> np.ndarray:
        """[n] log-odds for one grain. The network corrects the close calls that `gaps` leaves."""
        linear = self.linear
        scores = linear.log_odds.take(sums[:, column], None, None, "wrap")
        if len(unsure := (np.abs(scores + gaps) < self._unsure).nonzero()[0]):
            blocks, characters = linear.evidence(rows, sums, unsure)
            blocks.append(
                linear.characters.take(characters, 0, None, "clip").reshape(len(unsure), -1)
            )
            evidence = np.concatenate(blocks, 1)
            if self._integer:
                corrections = BYTE_LOG_ODDS.take(self._integer(evidence[None])[0][0, :, column])
            else:
                corrections = self._network(evidence)[0][:, column]
            scores.put(unsure, scores.take(unsure) + corrections)
        return scores


@dataclass(slots=True)
class _NestedScores(GapScores):
    segmenter: CascadeSegmenter
    rows: np.ndarray
    sums: np.ndarray

    def leanings(self, n_chars: int) -> np.ndarray:
        """The linear scorer's for a fine boundary, so that the same entries win at both grains."""
        return self.segmenter.linear.log_odds.take(np.maximum(self.sums[:, 0], self.sums[:, 1]))


class CoarseScores(_NestedScores):
    """The scores of a cascade with two grains, from which the fine ones can still be made."""

    __slots__ = ()

    def fine(self, gaps: np.ndarray) -> GapScores:
        """Every coarse boundary is a fine one, so only the other gaps are still open."""
        settled = np.where(self.scores > _ZERO, FORCED, gaps)
        scores = np.maximum(self.scores, self.segmenter.scores(self.rows, self.sums, 1, settled))
        return _NestedScores(scores, self.segmenter, self.rows, self.sums)
