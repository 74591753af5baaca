"""A network's scores for a batch, which decode into words under any constraints."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from jiexi.tagging import lattice
from jiexi.text.batch import Batch
from jiexi.text.rules import FORBIDDEN
from jiexi.text.sentences import sentence_ends
from jiexi.text.shapes import SPACE

_ZERO = np.array(0, np.float32)


class Lanes(NamedTuple):
    """A batch's sentences, without their whitespace."""

    visible: np.ndarray  # the positions of the characters that are not whitespace
    firsts: np.ndarray  # the index in `visible` of each sentence's first character, then its size

    @classmethod
    def of(cls, batch: Batch, gaps: np.ndarray, *, split: bool) -> "Lanes":
        """One lane a sentence or, unless `split`, one a text."""
        visible = (batch.shapes != SPACE).nonzero()[0]
        breaks = batch.offsets.tolist()
        if split:
            for offset, text in zip(breaks[:-1], batch.texts, strict=False):
                breaks += [offset + end for end in sentence_ends(text)]
        firsts = np.unique(visible.searchsorted(breaks))[:-1]
        firsts = firsts[gaps[visible[firsts]] != FORBIDDEN]  # never inside a URL or an entry
        return cls(visible, np.append(firsts, len(visible)))


@dataclass(slots=True)
class GapScores:
    """One score for a boundary before each character. Each gap then decides for itself."""

    scores: np.ndarray  # [n]

    def decode(self, gaps: np.ndarray) -> tuple[np.ndarray, None]:
        return self.scores + gaps > _ZERO, None

    def leanings(self, n_chars: int) -> np.ndarray:
        return self.scores


@dataclass(slots=True)
class LatticeScores:
    """Scores for the states of the lattice, for each visible character."""

    lanes: Lanes
    scores: np.ndarray  # [n_visible, n_states]
    transitions: np.ndarray
    vectors: np.ndarray | None = None  # [n_visible, width] from a pretrained encoder

    def decode(self, gaps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Whether a boundary precedes each character [n], and each word's tag [n_words]."""
        visible, firsts = self.lanes
        scores = lattice.constrain(self.scores, gaps[visible])
        path = lattice.best_path(scores, self.transitions, firsts)
        positions, tags = np.divmod(path, self.scores.shape[1] // 4)
        boundaries = gaps != FORBIDDEN  # whitespace is a boundary, unless an entry holds it
        boundaries[visible] = begins = positions >= lattice.B
        return boundaries, tags[begins]

    def leanings(self, n_chars: int) -> np.ndarray:
        """[n]: how much each character, taken alone, favours a boundary before it."""
        inside, begins = self.scores.reshape(len(self.scores), 2, -1).max(axis=2).T
        leanings = np.zeros(n_chars, np.float32)
        leanings[self.lanes.visible] = begins - inside
        return leanings


Scores = GapScores | LatticeScores
