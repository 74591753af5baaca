"""Run the BiLSTM-CRF, over a pretrained encoder or without one.

A CPU is given no padding, so that no rounding can depend on a sentence's neighbours. A GPU needs
large calls, so it gets sentences of similar lengths together, padded and masked.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from jiexi.bundle.sessions import Graph
from jiexi.bundle.stages import BilstmStage, Stage
from jiexi.features.hashing import Hasher
from jiexi.features.vocabulary import Vocabulary
from jiexi.features.wordpieces import NO_PIECE, WordPieces, pad
from jiexi.tagging.scores import Lanes, LatticeScores
from jiexi.text.batch import Batch, code_points
from jiexi.text.rules import constraints

_CALL_SIZE = 512  # pieces or characters, with their padding
_FULLEST, _FILL = 1.0, 0.7  # the share of a call that is not padding, on a CPU and elsewhere
_MOST_BATCHES = 4  # a GPU's batch is so many times a CPU's; each character has a wide vector


def similar_lengths(lengths: Sequence[int], size: int, fill: float) -> Iterator[list[int]]:
    """Groups of indices. Padded to its longest, a group fits `size`, and `fill` of it is real."""
    group: list[int] = []
    total = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        padded = (len(group) + 1) * lengths[index]
        if group and (padded > size or total + lengths[index] < fill * padded):
            yield group
            group, total = [], 0
        group.append(index)
        total += lengths[index]
    if group:
        yield group


def _pads(stage: Stage[BilstmStage]) -> bool:
    return stage.config.padded and stage.call_size > 1


class CharacterEncoder:
    """Gives each character the pretrained encoder's vector for its word piece."""

    def __init__(self, stage: Stage, max_chars: int) -> None:
        self._pieces = WordPieces(stage.texts["tokenizer"], stage.arrays["folds"], max_chars)
        self._graph: Graph = stage.graphs["encoder"]
        self._call_size = _CALL_SIZE * stage.call_size
        self._fill = _FILL if _pads(stage) else _FULLEST

    def encode(self, sentences: Sequence[str]) -> list[np.ndarray]:
        """[n_visible_chars, width] for each sentence."""
        by_sentence = [list(self._pieces.windows(sentence)) for sentence in sentences]
        windows = [window for own in by_sentence for window in own]
        read: dict[int, np.ndarray] = {}
        for group in similar_lengths([len(p) for p, _ in windows], self._call_size, self._fill):
            (vectors,) = self._graph(pad([windows[i][0] for i in group], NO_PIECE))
            read |= {i: own[windows[i][1]] for i, own in zip(group, vectors, strict=True)}
        in_order = map(read.pop, range(len(windows)))
        return [
            np.concatenate([next(in_order) for _ in own])[visible_in(sentence)]
            for sentence, own in zip(sentences, by_sentence, strict=True)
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
    mixed_script = False
    margin = 1

    def __init__(self, stage: Stage[BilstmStage]) -> None:
        self.tags = stage.config.tags
        self._graph = stage.graphs["network"]
        self._takes_lengths = stage.config.padded
        self._call_size = _CALL_SIZE * stage.call_size if _pads(stage) else 0  # 0: one sentence
        self.batch_chars *= min(stage.call_size, _MOST_BATCHES)
        self._orders = stage.config.orders
        self._hasher = Hasher(stage.arrays["folds"])
        self._vocabulary = Vocabulary(stage.arrays["keys"])
        facts = stage.config.encoder
        self._encoder = CharacterEncoder(stage, facts.max_chars) if facts else None
        self._latest: tuple[Sequence[str], np.ndarray | None] = (), None

    def vectors(self, texts: Sequence[str]) -> np.ndarray | None:
        """The encoder's vectors for a later stage, which mostly asks for the latest batch."""
        latest, vectors = self._latest
        if latest == texts:
            return vectors
        batch = Batch(texts, self.margin)
        return self.score(batch, constraints(batch.shapes)).vectors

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
        inputs = [vectors] if vectors else []
        if self._orders:
            keys = (sentence_keys(self._hasher, sentence, self._orders) for sentence in sentences)
            inputs.append(list(map(self._vocabulary.rows, keys)))
        scores, transitions = self._run(inputs, np.diff(lanes.firsts).astype(np.int64))
        all_vectors = np.concatenate(vectors) if vectors else None
        self._latest = list(batch.texts) if split else (), all_vectors
        return LatticeScores(lanes, scores, transitions, all_vectors)

    def _run(
        self, inputs: list[list[np.ndarray]], lengths: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The scores and the transitions. Each input has an array for each sentence."""
        scores: dict[int, np.ndarray] = {}
        for group in similar_lengths(lengths.tolist(), self._call_size, _FILL):
            arrays = [np.concatenate([own[i] for i in group]) for own in inputs]
            found, transitions = self._graph(*arrays, *[lengths[group]] * self._takes_lengths)
            scores |= dict(zip(group, np.split(found, lengths[group].cumsum()[:-1]), strict=True))
        return np.concatenate([scores[i] for i in range(len(lengths))]), transitions
