"""A parser that scores every arc of a sentence in one graph call (Dozat and Manning, 2017)."""

from collections.abc import Iterator

import numpy as np

from jiexi.bundle.stages import ParserStage, Stage
from jiexi.features.hashing import Hasher
from jiexi.features.vocabulary import Vocabulary
from jiexi.parsing.projective import LONGEST, best_trees
from jiexi.text.batch import code_points

_GROUP_WORDS = 1024  # with their padding: enough to hide a call's overhead, and still in the cache
_PAUSES = code_points("，；：。！？,;:!?")
_JOINING_RELATIONS = ("parataxis", "conj", "dep")


class ArcParser:
    """Picks each word's head, and then names the relation to it."""

    def __init__(self, stage: Stage[ParserStage]) -> None:
        config = stage.config
        self.deprels: tuple[str, ...] = ("root", *config.relations)
        self._graphs, self._templates = stage.graphs, config.templates
        self._hasher = Hasher(stage.arrays["folds"])
        self._vocabulary = Vocabulary(stage.arrays["keys"])
        self._group_words = _GROUP_WORDS * stage.call_size
        known = (self.deprels.index(name) for name in _JOINING_RELATIONS if name in self.deprels)
        self._joining_label = next(known, 1)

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
        lengths, pieces = firsts[1:] - firsts[:-1], firsts
        if len(long := (lengths > LONGEST).nonzero()[0]):
            pauses = np.isin(codes[starts], _PAUSES)
            breaks = [at for i in long for at in _breaks(pauses, firsts[i], firsts[i + 1])]
            pieces = np.union1d(firsts, breaks)
        heads, labels = self._parse_pieces(rows, tags, pieces)
        roots = (heads == np.arange(len(heads))).nonzero()[0]
        if len(long):  # the root of a sentence's first piece takes those of the others
            heads[roots] = roots[pieces.searchsorted(firsts[:-1].repeat(lengths)[roots])]
            labels[roots] = self._joining_label
            roots = roots[heads[roots] == roots]
        heads -= firsts[:-1].repeat(lengths) - 1
        heads[roots] = labels[roots] = 0
        return heads, labels

    def _parse_pieces(self, rows: np.ndarray, tags: np.ndarray, firsts: np.ndarray) -> np.ndarray:
        """[2, n_words]: heads, counted through the batch with a root as its own, and labels."""
        found = np.empty((2, len(tags)), np.intp)
        lengths = firsts[1:] - firsts[:-1]
        for group in _groups(lengths, self._group_words):
            own, origins = lengths[group], firsts[group][:, None]
            places = np.arange(own[0])
            words = origins + np.minimum(places, own[:, None] - 1)  # padding repeats the last word
            scores, roles = self._graphs["arcs"](own, rows.take(words, 0), tags.take(words))
            heads = best_trees(scores, own)
            labels = self._graphs["labels"](roles, heads)[0].argmax(2)
            real = places < own[:, None]
            found[:, words[real]] = (heads + origins)[real], labels[real] + 1
        return found


def _groups(lengths: np.ndarray, n_words: int) -> Iterator[np.ndarray]:
    """The indices of sentences of like length, the longest first, that pad to about `n_words`."""
    order = np.argsort(-lengths, kind="stable")
    while len(order) and (longest := lengths[order[0]]):
        group = order[: max(n_words // longest, 1)]
        group = group[2 * lengths[group] > longest]
        yield group
        order = order[len(group) :]


def _breaks(pauses: np.ndarray, first: int, end: int) -> Iterator[int]:
    """Where to break a sentence that is too long to search: after a late pause, if it has one."""
    while end - first > LONGEST:
        late = pauses[first + LONGEST // 4 : first + LONGEST]
        first += LONGEST - int(late[::-1].argmax())
        yield first
