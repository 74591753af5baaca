"""Run the window network (Zheng, Chen and Xu, 2013) over characters or over words."""

from collections.abc import Sequence

import numpy as np

from jiexi.bundle.sessions import Graph
from jiexi.bundle.stages import EMBEDDINGS, Stage, WindowStage
from jiexi.features.hashing import Hasher
from jiexi.features.vocabulary import Vocabulary, spread
from jiexi.tagging.scores import BYTE_LOG_ODDS, GapScores, Lanes, LatticeScores, Scores
from jiexi.text.batch import Batch

# Rows a graph call: enough to hide its overhead, few enough to stay in the cache.
_FLOAT_BLOCK, _INTEGER_BLOCK = 2048, 4096


def integer_network(table: np.ndarray, graph: Graph) -> Graph:
    """The graph `network` in two faster steps: a lookup in NumPy, then the graph `integer`."""
    table = table.view(np.uint8) ^ np.uint8(128)  # the graph's zero is 128
    run = graph.__call__  # type: ignore[operator]  # bound once, since short texts feel the lookup

    def network(rows: np.ndarray) -> Sequence[np.ndarray]:
        scores = run(table.take(rows, 0, None, "wrap").reshape(1, len(rows), -1))[0]
        return (BYTE_LOG_ODDS.take(scores[0, :, 0]) if scores.itemsize == 1 else scores[0],)

    return network


class _Window:
    def __init__(self, stage: Stage[WindowStage]) -> None:
        self.tags = stage.config.tags
        self._score, block = stage.graphs["network"], _FLOAT_BLOCK
        if "integer" in stage.graphs:
            self._score = integer_network(stage.arrays[EMBEDDINGS], stage.graphs["integer"])
            block = _INTEGER_BLOCK
        self._hasher = Hasher(stage.arrays["folds"])
        self._vocabulary = Vocabulary(stage.arrays["keys"])
        self._left, self._right = stage.config.reach
        self._block = block * stage.call_size

    def _run(self, rows: np.ndarray) -> Sequence[np.ndarray]:
        """The outputs of `_score`. The first has a row for each input row with a full window."""
        overlap = self._left + self._right
        if len(rows) <= self._block + overlap:
            return self._score(rows)
        blocks = [
            self._score(rows[first : first + self._block + overlap])
            for first in range(0, len(rows) - overlap, self._block)
        ]
        return np.concatenate([block[0] for block in blocks]), *blocks[0][1:]


class WindowSegmenter(_Window):
    """Scores characters, for words alone or jointly with their tags."""

    batch_chars = 32768
    mixed_script = False

    def __init__(self, stage: Stage[WindowStage]) -> None:
        super().__init__(stage)
        self._orders = stage.config.orders
        self.margin = margin_for(stage.config.reach, self._orders)

    def score(self, batch: Batch, gaps: np.ndarray, *, split: bool = True) -> Scores:
        keys = self._hasher.ngram_keys(batch.codes, self._orders, self._left, self._right)
        outputs = self._run(self._vocabulary.rows(keys.T).T)  # a score for every character
        if len(outputs) == 1:
            return GapScores(outputs[0].ravel())
        lanes = Lanes.of(batch, gaps, split=split)
        return LatticeScores(lanes, outputs[0].take(lanes.visible, 0), outputs[1])


def margin_for(reach: Sequence[int], orders: Sequence[int]) -> int:
    """How many blanks keep one text out of the sight of the next."""
    return max(*reach, 1) + max(orders) // 2


class WindowTagger(_Window):
    """Tags words whose boundaries are fixed."""

    def __init__(self, stage: Stage[WindowStage]) -> None:
        super().__init__(stage)
        self._templates = stage.config.templates
        network = self._score
        self._score = lambda rows: [network(rows)[0].argmax(1)]  # while the block is in the cache

    def tag(
        self, codes: np.ndarray, starts: np.ndarray, ends: np.ndarray, firsts: np.ndarray
    ) -> np.ndarray:
        """Each word's index in `tags`. `firsts` has each text's first word, then their number."""
        if not len(starts):
            return np.zeros(0, np.intp)
        keys = self._hasher.word_keys(codes, starts, ends, self._templates)
        rows = self._vocabulary.rows(keys.T).T
        rows, places = spread(rows, firsts, max(self._left, self._right))
        return self._run(rows)[0].take(places - self._left)
