"""The modes that jieba defines by its word list: all the listed words, or only listed words."""

import numpy as np

from jiexi.features.lexicon import WORD_LENGTHS, Lexicon
from jiexi.text.batch import Batch
from jiexi.text.dictionary import Dictionary
from jiexi.text.matches import SPLIT
from jiexi.text.rules import FORBIDDEN, constraints
from jiexi.text.shapes import HAN

_SHIFT, _END = 32, (1 << 32) - 1  # a span is one number: its start, and below that its end


class KnownWords:
    """Where a text has a word of the dictionary or of the lexicon, in its context or not.

    The methods take `edges`, the offsets at which the model's tokens start and the last one ends,
    and return [2, n] spans.
    """

    def __init__(self, text: str, dictionary: Dictionary, lexicon: Lexicon | None) -> None:
        batch = Batch([text], 1)  # so a place in the batch is an offset plus 1
        han, gaps = batch.shapes == HAN, constraints(batch.shapes)
        keys = np.zeros(0, np.int64)
        n_han = han.cumsum()
        for length in WORD_LENGTHS:
            if lexicon is not None and len(text) >= length:
                starts = (n_han[length:] - n_han[:-length] == length).nonzero()[0] + 1
                starts = starts[gaps[starts + length] != FORBIDDEN]
                starts = starts[lexicon.knows(batch.codes, starts, starts + length)]
                keys = np.append(keys, _keys(starts - 1, starts - 1 + length))
        if matches := dictionary.find(batch.codes, gaps):
            spans, values = matches.found()
            entries = _keys(*(spans - 1))
            keys = np.append(
                keys[~np.isin(keys, entries, assume_unique=True)], entries[values != SPLIT]
            )
        self.spans = _spans(keys)
        # [len(text) + 1]: whether a word that is not known may be broken at each offset
        self._breakable = (han[:-1] | han[1:]) & (gaps[1:] != FORBIDDEN)

    def overlapping(self, edges: np.ndarray) -> np.ndarray:
        """The known words and the tokens, in order, less the lone characters that a word covers."""
        starts, ends = self.spans
        depths = np.bincount(starts, minlength=edges[-1] + 1)
        depths = (depths - np.bincount(ends, minlength=len(depths))).cumsum()
        kept = (np.diff(edges) > 1) | (depths[edges[:-1]] == 0)
        return _spans(np.append(_keys(starts, ends), _keys(edges[:-1], edges[1:])[kept]))

    def alone(self, edges: np.ndarray) -> np.ndarray:
        """The tokens, with each unknown one broken into the longest known words, from the left.

        Where none starts, one Han character or a whole run of other characters is taken.
        """
        breakable = self._breakable.copy()
        breakable[edges] = True
        reach = breakable.nonzero()[0][breakable[:-1].cumsum()]  # for each offset, the next break
        starts, ends = self._within(edges)[0]
        np.maximum.at(reach, starts, ends)
        steps, path = reach.tolist(), [0]
        while path[-1] < len(steps):
            path.append(steps[path[-1]])
        return np.array([path[:-1], path[1:]], np.int64)

    def with_parts(self, edges: np.ndarray) -> np.ndarray:
        """Each token after the known words inside it, which go from short to long."""
        inner, holders = self._within(edges)
        parts = np.diff(inner, axis=0)[0] < np.diff(edges)[holders]
        spans = np.hstack([inner[:, parts], [edges[:-1], edges[1:]]])
        holders = np.append(holders[parts], np.arange(len(edges) - 1))
        return spans[:, np.lexsort([spans[1] - spans[0], holders])]

    def _within(self, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The known words that lie in one token, and the index of that token."""
        holders = edges.searchsorted(self.spans[0], "right") - 1
        inside = self.spans[1] <= edges[holders + 1]
        return self.spans[:, inside], holders[inside]


def _keys(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    return starts.astype(np.int64) << _SHIFT | ends


def _spans(keys: np.ndarray) -> np.ndarray:
    """In order, and each once."""
    keys = np.sort(keys, kind="stable")  # which merges sorted runs in linear time
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return np.array([keys >> _SHIFT, keys & _END])
