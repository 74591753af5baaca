"""Make a batch's (word, tag) pairs.

Making a string and a tuple for each word would take a quarter of the time of tagging. Two thirds of
a large batch's pairs are repeats, so each is made once and then shared.
"""

from collections.abc import Sequence

import numpy as np

from jiexi.pipeline.analyser import Words
from jiexi.text.strings import UTF32, substrings

_FEW = 2500  # with fewer words, too few repeat to pay for finding them
_CODE_BITS, _TAG_BITS, _SLOT_BITS = 21, 20, 16
_MIX = np.int64(0x9E3779B97F4A7C15 - (1 << 64))


def tagged_words(words: Words, tags: np.ndarray, names: Sequence[str]) -> list[tuple[str, str]]:
    """Each word with its tag, which is an index in `names`."""
    batch, labels = words.batch, np.array(names, object)
    if len(tags) < _FEW or len(names) >> _TAG_BITS:
        return list(zip(batch.strings(words.boundaries), labels.take(tags).tolist(), strict=True))
    starts, ends = words.spans()
    indices = np.arange(len(tags))
    twins = _twins(batch.codes, starts, ends, tags, indices)
    made = (twins == indices).nonzero()[0]
    strings = substrings(batch.codes.astype(UTF32), starts.take(made), (ends - starts).take(made))
    pairs = zip(strings, labels.take(tags.take(made)).tolist(), strict=True)
    indices[made] = np.arange(len(made))
    return np.fromiter(pairs, object, len(made)).take(indices.take(twins)).tolist()


def _twins(
    codes: np.ndarray, starts: np.ndarray, ends: np.ndarray, tags: np.ndarray, indices: np.ndarray
) -> np.ndarray:
    """For each word, itself or an equal one with the same tag, which is then its own twin.

    A word of one or two characters fits in one number with its tag, so the match is exact.
    """
    lengths = ends - starts
    spelt = (codes.take(starts) << _CODE_BITS | codes.take(ends - 1)) << 1 | lengths & 1
    ids = np.where(lengths > 2, ~indices, spelt << _TAG_BITS | tags)
    slots = ids * _MIX >> 64 - _SLOT_BITS & (1 << _SLOT_BITS) - 1
    holders = np.empty(1 << _SLOT_BITS, np.int32)
    holders[slots] = indices  # of the words that share a slot, one stays
    twins = holders.take(slots)
    return np.where(ids.take(twins) == ids, twins, indices)
