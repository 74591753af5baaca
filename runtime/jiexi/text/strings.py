"""Make the strings of many spans at once, even if the spans overlap."""

from codecs import utf_32_le_decode
from functools import cache

import numpy as np

UTF32 = np.dtype("<u4")
_ONE, _NEWLINE = np.array(1), np.array(10, UTF32)
_N_CHARS = 0xA000  # up to the last common Han character
_END_OF_CHARS = np.array(_N_CHARS, UTF32)


def shared_substrings(
    codes: np.ndarray, starts: np.ndarray, lengths: np.ndarray, omit: str
) -> np.ndarray:
    """`substrings` as an array, for spans of which most are one character.

    Most of the time would go into allocating and freeing those, so they are shared.
    """
    firsts = codes.take(starts)
    strings = _chars().take(firsts, None, None, "clip")
    if len(others := ((lengths > _ONE) | (firsts >= _END_OF_CHARS)).nonzero()[0]):
        longer = substrings(codes, starts.take(others), lengths.take(others), omit)
        strings[others] = np.fromiter(longer, object, len(others))
    return strings


def substrings(
    codes: np.ndarray, starts: np.ndarray, lengths: np.ndarray, omit: str = ""
) -> list[str]:
    """The text of each span of the UTF-32 `codes`, less the character `omit`.

    A line break, which no span may hold, is put after each, so that one `split` makes them all.
    """
    if not len(starts):
        return []
    stops = (lengths + _ONE).cumsum()
    # Each place to copy from is the one before plus 1, except where a new span starts.
    steps = np.empty(stops[-1], np.int64)
    steps.fill(1)
    steps[0] = starts[0]
    steps[stops[:-1]] = starts[1:] - (starts + lengths)[:-1]
    copied = codes.take(steps.cumsum())
    copied[stops - _ONE] = _NEWLINE
    text = utf_32_le_decode(copied[:-1].data, "surrogatepass")[0]
    return (text.replace(omit, "") if omit else text).split("\n")


@cache
def _chars() -> np.ndarray:
    return np.fromiter(map(chr, range(_N_CHARS)), object, _N_CHARS)
