"""Run the BiLSTM-CRF, over a pretrained encoder or without one, a sentence at a time."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from jiexi.bundle.sessions import Graph
from jiexi.bundle.stages import BilstmStage, Stage
from jiexi.features.hashing import Hasher
from jiexi.features.vocabulary import Vocabulary
from jiexi.features.wordpieces import WordPieces
from jiexi.tagging.scores import Lanes, LatticeScores
from jiexi.text.batch import Batch, code_points

_BATCH_PIECES = 512


class CharacterEncoder:
    """Gives each character the pretrained encoder's vector for its word piece."""

    def __init__(self, stage: Stage, max_chars: int) -> None:
        self._pieces = WordPieces(stage.texts["tokenizer"], stage.arrays["folds"], max_chars)
        self._graph: Graph = stage.graphs["encoder"]
        self._batch_pieces = _BATCH_PIECES * stage.call_size

    def encode(self, sentences: Sequence[str]) -> list[np.ndarray]:
        """[n_visible_chars, width] for each sentence.

        Windows are sorted by length, and only equal ones share a batch: without padding, no
        rounding can depend on a sentence's neighbours.
        """
        windows = [list(self._pieces.windows(sentence)) for sentence in sentences]
        by_length = defaultdict(list)
        for i, own in enumerate(windows):
            for j, (pieces, _) in enumerate(own):
                by_length[len(pieces)].append((i, j))
        read = {}
        for length, places in sorted(by_length.items()):
            size = max(self._batch_pieces // length, 1)
            for group in (places[first : first + size] for first in range(0, len(places), size)):
                (vectors,) = self._graph(np.stack([windows[i][j][0] for i, j in group]))
                for (i, j), own_vectors in zip(group, vectors, strict=True):
                    read[i, j] = own_vectors[windows[i][j][1]]
        return [
            np.concatenate([read[i, j] for j in range(len(windows[i]))])[visible_in(sentence)]
            for i, sentence in enumerate(sentences)
        ]


def visible_in(sentence: str) -> np.ndarray:
    return np.array([not char.isspace() for char in sentence])


def sentence_keys(hasher: Hasher, sentence: str, orders: Sequence[int]) -> np.ndarray:
    """[n_visible_chars, n_orders] n-gram keys, with nothing seen beyond the sentence."""
    edge = " " * max(orders)
    padded = edge + sentence + edge
    return hasher.ngram_keys(code_points(padded), orders)[visible_in(padded)]


class BilstmSegmenter:
    """Scores characters for words and tags jointly."""

    batch_chars = 8192
    margin = 1

    def __init__(self, stage: Stage[BilstmStage]) -> None:
        self.tags = stage.config.tags
        self._graph = stage.graphs["network"]
        self._orders = stage.config.orders
        self._hasher = Hasher(stage.arrays["folds"])
        self._vocabulary = Vocabulary(stage.arrays["keys"])
        facts = stage.config.encoder
        self._encoder = CharacterEncoder(stage, facts.max_chars) if facts else None

    def score(self, batch: Batch, gaps: np.ndarray, *, split: bool = True) -> LatticeScores:
        lanes = Lanes.of(batch, gaps, split=split)
        text = ("\n" * self.margin).join(["", *batch.texts])
        sentences = [
            text[lanes.visible[first] : lanes.visible[last - 1] + 1]
            for first, last in pairwise(lanes.firsts)
        ]
        if not sentences:
            nothing = np.zeros((5, 4), np.float32)
            return LatticeScores(lanes, nothing[:0], nothing)
        vectors = self._encoder.encode(sentences) if self._encoder else []
        scores = []
        for i, sentence in enumerate(sentences):
            inputs = [vectors[i]] if vectors else []
            if self._orders:
                keys = sentence_keys(self._hasher, sentence, self._orders)
                inputs.append(self._vocabulary.rows(keys))
            own_scores, transitions = self._graph(*inputs)
            scores.append(own_scores)
        all_vectors = np.concatenate(vectors) if vectors else None
        return LatticeScores(lanes, np.concatenate(scores), transitions, all_vectors)
