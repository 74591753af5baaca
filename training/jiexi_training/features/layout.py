"""Examples end to end in one array, as the runtime lays texts out."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from jiexi.text import english
from jiexi.text.batch import Batch
from jiexi.text.rules import constraints
from jiexi.text.shapes import SPACE
from jiexi_training.corpora.examples import Example


class Layout:
    """`glued` examples run on from the one before, as sentences do within a paragraph."""

    def __init__(
        self, examples: Sequence[Example], margin: int, glued: Sequence[bool] | None = None
    ) -> None:
        glued = [False] * len(examples) if glued is None else glued
        texts = [
            ("" if g else "\n" * margin) + e.text for e, g in zip(examples, glued, strict=True)
        ]
        self._batch = batch = Batch(["".join(texts)], margin)
        self.examples, self.codes, self.shapes = examples, batch.codes, batch.shapes
        counts = np.array([len(example.words) for example in examples])
        self.firsts = np.concatenate([[0], counts.cumsum()])  # each example's first word
        offsets = margin + np.cumsum([len(t) for t in texts]) - [len(e.text) for e in examples]
        self.starts, self.ends = np.hstack([e.spans for e in examples]) + offsets.repeat(counts)

    @cached_property
    def visible(self) -> np.ndarray:
        return (self.shapes != SPACE).nonzero()[0]

    @cached_property
    def lengths(self) -> np.ndarray:
        """Each example's number of visible characters."""
        return np.diff(
            self.visible.searchsorted(self.starts[self.firsts[:-1]]), append=len(self.visible)
        )

    def free_gaps(self, language: str = "zh") -> tuple[np.ndarray, np.ndarray]:
        """The gaps that the rules leave to a model, and 1.0 for each that is a boundary."""
        gaps = english.constraints(self._batch) if language == "en" else constraints(self.shapes)
        free = (gaps == 0).nonzero()[0]
        gold = np.zeros(len(self.codes), np.float32)
        gold[self.starts] = 1
        return free, gold[free]

    def tag_ids(self, tags: Sequence[str]) -> np.ndarray:
        """[n_words], all zero where there is no tag set."""
        if not tags:
            return np.zeros(len(self.starts), np.int64)
        index = {tag: i for i, tag in enumerate(tags)}
        return np.array([index[tag] for example in self.examples for tag in example.tags or []])

    def states(self, tags: Sequence[str]) -> np.ndarray:
        """[n_visible]: the gold path through the lattice."""
        words = self.starts.searchsorted(self.visible, "right") - 1
        positions = 2 * (self.starts[words] == self.visible) + (
            self.ends[words] == self.visible + 1
        )
        return positions * max(len(tags), 1) + self.tag_ids(tags)[words]
