"""Run a names network, and keep its scores for the few characters that may be in a name."""

from collections.abc import Mapping, Sequence

import numpy as np

from jiexi.bundle.sessions import Graph
from jiexi.bundle.stages import NAME_TABLES, NamesStage, Stage
from jiexi.features.names import COLUMNS, WORD_LENGTHS, NameFeatures, places_read, shape_rows
from jiexi.tagging.lattice import S
from jiexi.tagging.scores import Lanes, LatticeScores
from jiexi.text.batch import Batch
from jiexi.text.shapes import SPACE

_BLOCK = 2048  # characters a graph call, which then stays in the cache
_SIGHT = max(WORD_LENGTHS)  # a character's rows depend on no character further off
SCORE_STEP, ZERO = 1 / 4, 128  # the integer graph gives log-odds as bytes
_HOPELESS = -5  # log-odds against being outside; a character with no better state is outside


def integer_network(arrays: Mapping[str, np.ndarray], graph: Graph, n_states: int) -> Graph:
    """The graph `network` in two faster steps: lookups in NumPy, then the graph `integer`."""
    tables = [arrays[name].view(np.uint8) ^ np.uint8(ZERO) for name in NAME_TABLES]

    def network(rows: np.ndarray) -> Sequence[np.ndarray]:
        parts = [
            table.take(rows[:, columns], 0).reshape(len(rows), -1)
            for table, columns in zip(tables, COLUMNS, strict=True)
        ]
        return (graph(np.concatenate(parts, 1)[None])[0][0, :, :n_states],)

    return network


class NameScorer:
    """Scores each character for being the middle, end, beginning or whole of each kind of name.

    Most characters are plainly outside. Each run of the others is a lane of its own, so that the
    lattice is decoded in as many steps as the longest name has characters.
    """

    def __init__(self, stage: Stage[NamesStage]) -> None:
        self.tags, self._reach = stage.config.tags, stage.config.reach
        self.margin = self._reach + 1
        self._features = NameFeatures(stage.arrays)
        self._block = _BLOCK * stage.call_size
        self._network, self._step, self._zero = stage.graphs["network"], 1.0, 0
        if "integer" in stage.graphs:
            n_states = 4 * len(self.tags) - 4
            self._network = integer_network(stage.arrays, stage.graphs["integer"], n_states)
            self._step, self._zero = SCORE_STEP, ZERO
        self._least = round(self._zero + _HOPELESS / self._step)
        self._transitions = np.zeros((4 * len(self.tags) + 1, 4 * len(self.tags)), np.float32)

    def score(
        self, batch: Batch, gaps: np.ndarray, vectors: np.ndarray | None = None
    ) -> LatticeScores:
        """`vectors` are the encoder's, one for each visible character, if the stage reads them."""
        places, reach = places_read(batch), self._reach
        codes, shapes = batch.codes.take(places), shape_rows(batch, gaps).take(places)
        visible = batch.shapes.take(places) != SPACE
        extra = [] if vectors is None else [spread_vectors(vectors, visible)]
        found, raw = [], []
        for first in range(0, len(places) - 2 * reach, self._block):
            start, stop = max(first - _SIGHT, 0), first + self._block + 2 * reach
            rows = self._features.rows(codes[start : stop + _SIGHT], shapes[start : stop + _SIGHT])
            inputs = [rows[first - start : stop - start], *(own[first:stop] for own in extra)]
            (scores,) = self._network(*inputs)  # [n_rows - 2 * reach, n_labels * 4]
            hopeful = (scores > self._least).any(1) & visible[first + reach :][: len(scores)]
            found.append(hopeful.nonzero()[0] + (first + reach))
            raw.append(scores.compress(hopeful, 0))
        indices, n_labels = np.concatenate(found), len(self.tags) - 1
        scores = np.full((len(indices), 4, 1 + n_labels), -np.inf, np.float32)
        scores[:, S, 0] = 0  # the text between names is cut into single characters
        own = np.concatenate(raw).reshape(-1, n_labels, 4).transpose(0, 2, 1)
        scores[:, :, 1:] = (own.astype(np.float32) - self._zero) * self._step
        opens = np.ones(len(indices) + 1, bool)
        opens[1:-1] = indices[1:] - indices[:-1] > 1
        lanes = Lanes(places.take(indices), opens.nonzero()[0])
        return LatticeScores(lanes, scores.reshape(-1, 4 * len(self.tags)), self._transitions)


def spread_vectors(vectors: np.ndarray, visible: np.ndarray) -> np.ndarray:
    """A row for every position, which is zero where `visible` is false."""
    spread = np.zeros((len(visible), vectors.shape[1]), vectors.dtype)
    spread[visible] = vectors
    return spread
