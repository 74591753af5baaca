"""The greedy transition loop (Chen and Manning, 2014), with one graph call a step.

The hidden layer is a sum of table rows, one for each slot and what fills it: the product of the
slot's weights and that word's, tag's or label's vector. Rows for tags, labels and frequent words
are computed once, and the others once a batch.
"""

import threading
from itertools import pairwise

import numpy as np

from jiexi.bundle.stages import ParserStage, Stage
from jiexi.features.hashing import Hasher
from jiexi.features.vocabulary import FIRST_ROW, Vocabulary
from jiexi.parsing.arcs import ArcParser
from jiexi.parsing.transitions import LABEL_COLUMNS, N_CORE_SLOTS, SLOTS, WORD_COLUMNS, ParserStates
from jiexi.text.batch import ranges

_N_PRECOMPUTED_WORDS = 2000
_GROUP_WORDS = 4096  # sentences are parsed in groups of about this size, which bounds the table
_ENCODER_WORDS = 1024


def parser_for(stage: Stage[ParserStage]) -> "ArcParser | Parser":
    """What runs a parser stage, which its `decoder` decides."""
    return (ArcParser if stage.config.decoder == "arcs" else Parser)(stage)


class Parser:
    """A parser over word embeddings alone or, if `contextual`, over a sentence encoder."""

    def __init__(self, stage: Stage[ParserStage]) -> None:
        config = stage.config
        self.deprels: tuple[str, ...] = ("root", *config.relations)
        self._graphs, self._templates = stage.graphs, config.templates
        self._contextual: bool = config.contextual
        self._reads_vectors: bool = config.vector_width > 0
        self._hasher = Hasher(stage.arrays["folds"])
        self._vocabulary = Vocabulary(stage.arrays["keys"])
        self._slots = np.array([SLOTS.index(slot) for slot in config.slots])
        self._label_slots = self._slots[self._slots >= N_CORE_SLOTS] - N_CORE_SLOTS
        of_words = np.tile(WORD_COLUMNS[self._slots], 1 if self._contextual else 2)  # and of tags
        self._columns = np.concatenate([of_words, LABEL_COLUMNS[self._label_slots]])
        # [n_items, n_slots, width] each: labels; null and root; then tags and frequent words.
        parts = list(self._graphs["tables"]())
        if not self._contextual:
            self._n_frequent = min(len(self._vocabulary), FIRST_ROW + _N_PRECOMPUTED_WORDS)
            parts += self._graphs["words"](np.arange(self._n_frequent, dtype=np.int32)[:, None])
        self._n_tags = len(config.tags)
        self._fixed = np.concatenate([part.reshape(-1, part.shape[2]) for part in parts])
        self._bases = np.cumsum([part.shape[0] * part.shape[1] for part in parts])
        self._encoder_words = _ENCODER_WORDS * stage.call_size
        self._scratch = threading.local()

    def parse(
        self,
        codes: np.ndarray,
        starts: np.ndarray,
        ends: np.ndarray,
        tags: np.ndarray,
        firsts: np.ndarray,
        vectors: np.ndarray | None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each word's head, and its index in `deprels`. `firsts` delimits the sentences."""
        rows = self._vocabulary.rows(self._hasher.word_keys(codes, starts, ends, self._templates))
        heads, labels = np.zeros((2, len(starts)), np.intp)
        lengths = firsts[1:] - firsts[:-1]
        order = np.argsort(lengths, kind="stable")  # equal lengths finish together
        for sentences in _groups(order, lengths[order], _GROUP_WORDS):
            own_firsts = np.concatenate([[0], lengths[sentences].cumsum()])
            words, _ = ranges(firsts[sentences], lengths[sentences])
            inputs = [rows[words], tags[words]]
            if self._reads_vectors and vectors is not None:
                inputs.append(vectors[words])
            heads[words], labels[words] = self._parse_group(inputs, own_firsts)
        return heads, labels

    def _parse_group(
        self, inputs: list[np.ndarray], firsts: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        prepare = self._encode if self._contextual else self._look_up
        table, bases = prepare(inputs, firsts)  # bases: [n_sources, n_words + 2] first table rows
        # rows[feature, item]: the table row for that word, or that label, in that feature's slot
        n_slots, n_label_slots = len(self._slots), len(self._label_slots)
        rows = np.empty((len(self._columns), max(bases.shape[1], len(self.deprels))), np.int64)
        of_words = bases[:, None] + np.arange(n_slots)[:, None]
        rows[: len(bases) * n_slots, : bases.shape[1]] = of_words.reshape(-1, bases.shape[1])
        of_labels = np.arange(len(self.deprels) * n_label_slots).reshape(len(self.deprels), -1)
        rows[len(bases) * n_slots :, : len(self.deprels)] = of_labels.T
        row_starts = np.arange(0, rows.size, rows.shape[1])[:, None]
        parsers = ParserStates(firsts, len(self.deprels) - 1)
        step, columns = self._graphs["step"], self._columns
        for states in parsers.steps():
            features = rows.take(states.T.take(columns, 0) + row_starts)  # [n_features, k]
            parsers.apply(parsers.choose(step(table, features)[0]))
        return parsers.arcs()

    def _look_up(self, inputs: list[np.ndarray], firsts: np.ndarray) -> tuple[np.ndarray, ...]:
        rows, tags = inputs[0][:, 0], inputs[1]
        n_slots = len(self._slots)
        rare = np.unique(rows[rows >= self._n_frequent])
        table = self._table(len(rare))
        if len(rare):
            table[len(self._fixed) :] = self._graphs["words"](rare[:, None])[0].reshape(
                -1, table.shape[1]
            )
        items = np.where(rows < self._n_frequent, rows, self._n_frequent + rare.searchsorted(rows))
        special, tag_base, word_base = self._bases[:3]
        of_words = np.append(word_base + items * n_slots, [special, special + n_slots])
        of_tags = tag_base + np.append(tags, [self._n_tags, self._n_tags + 1]) * n_slots
        return table, np.stack([of_words, of_tags])

    def _encode(self, inputs: list[np.ndarray], firsts: np.ndarray) -> tuple[np.ndarray, ...]:
        n_slots, lengths = len(self._slots), firsts[1:] - firsts[:-1]
        table = self._table(int(firsts[-1]))
        own_rows = table[len(self._fixed) :].reshape(firsts[-1], -1)
        for group in _groups(np.arange(len(lengths)), lengths, self._encoder_words):
            own = slice(firsts[group[0]], firsts[group[-1] + 1])
            (encoded,) = self._graphs["words"](lengths[group], *(array[own] for array in inputs))
            own_rows[own] = encoded.reshape(len(encoded), -1)
        special = self._bases[0]
        of_words = len(self._fixed) + np.arange(firsts[-1]) * n_slots
        return table, np.append(of_words, [special, special + n_slots])[None]

    def _table(self, n_words: int) -> np.ndarray:
        """This thread's copy of the fixed rows, with room after them for a group's own."""
        n_fixed, width = self._fixed.shape
        size = n_fixed + n_words * len(self._slots)
        table = getattr(self._scratch, "table", None)
        if table is None or len(table) < size:
            usual = n_fixed + 2 * _GROUP_WORDS * len(self._slots)
            table = np.empty((max(size, usual), width), np.float32)
            table[:n_fixed] = self._fixed
            if size <= usual:
                self._scratch.table = table
        return table[:size]


def _groups(items: np.ndarray, sizes: np.ndarray, size: int) -> list[np.ndarray]:
    """Split items, in order, where the running total of their sizes passes a multiple of `size`."""
    cuts = np.diff((sizes.cumsum() - 1) // size).nonzero()[0] + 1
    return [items[a:b] for a, b in pairwise([0, *cuts.tolist(), len(items)]) if a < b]
