"""The words without which a sentence is unlikely to state a relation."""

import re
from collections.abc import Sequence

import numpy as np


class Cues:
    """A regular expression for each relation, which matches either script. "" matches anything."""

    def __init__(self, patterns: Sequence[str], folds: np.ndarray) -> None:
        # Folding any other characters would change what a pattern's punctuation means.
        self._han = dict(folds[(folds[:, 0] >= 0x3400) & (folds[:, 0] <= 0x9FFF)].tolist())
        self._searches = [re.compile(own.translate(self._han)).search for own in patterns]

    def missing(self, sentence: str) -> list[bool]:
        """For each relation, whether the sentence lacks its cue."""
        folded = sentence.translate(self._han)
        return [not search(folded) for search in self._searches]

    def may_hold_facts(self, sentence: str) -> bool:
        """Whether a sentence has a title or any cue. Most sentences of the news have neither."""
        return "《" in sentence or not all(self.missing(sentence))
