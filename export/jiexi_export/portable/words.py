"""The cascade in a graph: `tagging/cascade.py`, step for step, up to the boundaries."""

from functools import reduce
from operator import add

import numpy as np

from jiexi.bundle.loading import Bundle
from jiexi.bundle.stages import COARSE, CascadeStage
from jiexi.tagging.cascade import AFTER, BEFORE, N_GAPS, WORD_BYTES, LinearScorer
from jiexi.tagging.scores import BYTE_LOG_ODDS
from jiexi_export.portable.features import hashes_of, ngram_keys, rows_of
from jiexi_export.portable.text import Text
from jiexi_export.portable.values import Value

_LANE_BITS = 16


def boundaries_of(text: Text, bundle: Bundle, config: CascadeStage, grain: str) -> Value:
    """Whether a boundary precedes each character of the text, at one grain."""
    cascade = _Cascade(text, bundle, config)
    coarsest, *finer = (column for column, name in enumerate(config.grains) if name)
    boundaries = cascade.scores(coarsest, text.gaps) > 0
    if grain == COARSE or not finer:
        return boundaries
    # Every coarse boundary is a fine one, so only the other gaps are still open.
    forced = text.gaps.builder.constant(np.inf, np.float32)
    settled = boundaries.apply("Where", forced, text.gaps, dtype=np.float32)
    return cascade.scores(finer[0], settled) > 0


class _Cascade:
    """`_rows` go on for `reach + BEFORE` characters beyond either end of the text."""

    def __init__(self, text: Text, bundle: Bundle, config: CascadeStage) -> None:
        self._graph, self._config = text.codes.builder, config
        self._integer, arrays = bundle.graphs("cut")["integer"], bundle.arrays("cut")
        self._linear, self._words = LinearScorer(config, arrays), arrays["words"]
        self._weights = self._graph.constant(self._linear.weights)
        hashes = hashes_of(text.padded(config.reach + BEFORE + 1), arrays["folds"])
        self._rows = [rows_of(keys, arrays["keys"]) for keys in ngram_keys(hashes, config.orders)]

    def scores(self, column: int, gaps: Value) -> Value:
        """The log-odds for one grain, corrected where they are close, plus the constraints."""
        graph = self._graph
        scores = graph.constant(self._linear.log_odds).take(self._sums(column)) + gaps
        # The first gap is always forced. It is added so that the network's input is never empty.
        unsure = (scores.apply("Abs") < self._config.unsure).nonzero()
        unsure = graph.concatenate([graph.constant([0], np.int32), unsure])
        output = graph.inline(self._integer, self._evidence(unsure), np.uint8)
        own = output.part(column, column + 1, 2).reshape(-1).astype(np.int32)
        return scores.put(unsure, scores.take(unsure) + graph.constant(BYTE_LOG_ODDS).take(own))

    def _sums(self, column: int) -> Value:
        """Each gap's sum. A row's four weights are lanes of one number, which never carry."""
        n_grains, reach = len(self._config.grains), self._config.reach
        weights = self._weights.reshape(-1, N_GAPS, n_grains).part(column, column + 1, 2)
        lanes = [weights.part(n, n + 1, 1).reshape(-1).astype(np.int64) for n in range(N_GAPS)]
        totals = reduce(add, map(_in_lanes(lanes).take, self._rows))
        # Shifting by n lanes brings the weight that each neighbour has for this gap to the top.
        neighbours = [totals[reach + n : n - reach - N_GAPS] for n in range(N_GAPS)]
        return (_in_lanes(neighbours) >> _LANE_BITS * (N_GAPS - 1)).astype(np.int32)

    def _evidence(self, unsure: Value) -> Value:
        """[1, n_unsure, width] bytes: `LinearScorer.evidence`, and the characters' embeddings."""
        graph, linear, reach = self._graph, self._linear, self._config.reach
        # The characters near each gap, and one more on either side, which scores a gap near it.
        places = unsure.column() + np.arange(1, 2 * reach + 3)
        wide = graph.concatenate([own.rows(places).reshape(0, 0, 1) for own in self._rows], 2)
        near, weights = wide.part(1, -1, 1), self._weights.rows(wide)
        adder = graph.constant(self._adder())
        sums = weights.reshape(0, -1).apply("MatMulInteger", adder, dtype=np.int32)
        word_bytes = graph.constant(WORD_BYTES).rows(graph.constant(self._words).astype(np.int32))
        characters = near.part(0, 1, 2).reshape(-1).minimum(len(linear.characters) - 1)
        embedded = graph.constant(linear.characters).rows(characters)
        blocks = [
            weights.part(1 + reach - BEFORE, 1 + reach + AFTER + 1, 1).reshape(0, -1),
            word_bytes.rows(near).reshape(0, -1),
            graph.constant(linear.sum_bytes).rows(sums),
            embedded.reshape(-1, 2 * reach * linear.characters.shape[1]),
        ]
        return graph.concatenate(blocks, 1).apply("Unsqueeze", graph.constant([0], np.int64))

    def _adder(self) -> np.ndarray:
        """The matrix that adds the weights around a gap into the sums of the gaps near it.

        Few gaps are unsure, so this is faster than summing the other grain for every gap.
        """
        n_near, n_grains = 2 * self._config.reach - 1, len(self._config.grains)
        shape = n_near + N_GAPS - 1, len(self._rows), N_GAPS, n_grains, n_near, n_grains
        adder = np.zeros(shape, np.int8)
        for gap, n, grain in np.ndindex(n_near, N_GAPS, n_grains):
            adder[gap + n, :, N_GAPS - 1 - n, grain, gap, grain] = 1
        return adder.reshape(-1, n_near * n_grains)


def _in_lanes(values: list[Value]) -> Value:
    """The sum of the values, each shifted one lane further than the one before."""
    total = values[-1]
    for value in values[-2::-1]:
        total = (total << _LANE_BITS) + value
    return total
