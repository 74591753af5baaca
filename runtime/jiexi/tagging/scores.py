"""A network's scores for a batch, which decode into words under any constraints."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from jiexi.tagging import lattice
from jiexi.text.batch import Batch
from jiexi.text.rules import FORBIDDEN
from jiexi.text.sentences import sentence_ends
from jiexi.text.shapes import SPACE

SCORE_STEP = 1 / 8  # an integer graph gives a gap's log-odds as a byte, in steps of this size
BYTE_LOG_ODDS = (np.arange(256, dtype=np.float32) - 127.5) * SCORE_STEP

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
        return cls(visible, np.unique(visible.searchsorted(breaks))).joined(gaps)

    def joined(self, gaps: np.ndarray) -> "Lanes":
        """These lanes, but with none starting inside a URL or an entry."""
        visible, firsts = self.visible, self.firsts[:-1]
        firsts = firsts[gaps[visible[firsts]] != FORBIDDEN]
        return Lanes(visible, np.append(firsts, len(visible)))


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
        """[n]: about the log-odds of a boundary before each character.

        That is how far the character favours beginning a word, plus how far the one before it
        favours ending one.
        """
        # [begins, ends, n_visible]: the best tag's score. The copy lets `max` run along long rows.
        n_tags = self.scores.shape[1] // 4
        best = self.scores.T.copy().reshape(2, 2, n_tags, -1).max(axis=2)
        (inside, begins), (goes_on, ends) = best.max(axis=1), best.max(axis=0)
        odds = begins - inside
        odds[1:] += (ends - goes_on)[:-1]
        leanings = np.zeros(n_chars, np.float32)
        leanings[self.lanes.visible] = odds
        return leanings


Scores = GapScores | LatticeScores
