"""Make the strings of many spans at once, even if the spans overlap.

Most of the time goes into allocating and freeing them, so single characters are shared.
"""

from codecs import utf_32_le_decode
from functools import cache

import numpy as np

UTF32 = np.dtype("<u4")
_ONE, _NEWLINE = np.array(1), np.array(10, UTF32)
_N_CHARS = 0xA000  # up to the last common Han character
_END_OF_CHARS = np.array(_N_CHARS, UTF32)


def substrings(
    codes: np.ndarray, starts: np.ndarray, lengths: np.ndarray, omit: str = ""
) -> np.ndarray:
    """[n_spans] objects: the text of each span of the UTF-32 `codes`, less the character `omit`."""
    firsts = codes.take(starts)
    strings = _chars().take(firsts, None, None, "clip")
    if len(others := ((lengths > _ONE) | (firsts >= _END_OF_CHARS)).nonzero()[0]):
        text = _lines(codes, starts.take(others), lengths.take(others))
        lines = (text.replace(omit, "") if omit else text).split("\n")
        strings[others] = np.fromiter(lines, object, len(others))
    return strings


def _lines(codes: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> str:
    """The spans, each followed by a line break, which none may hold."""
    stops = (lengths + _ONE).cumsum()
    # Each place to copy from is the one before plus 1, except where a new span starts.
    steps = np.empty(stops[-1], np.int64)
    steps.fill(1)
    steps[0] = starts[0]
    steps[stops[:-1]] = starts[1:] - (starts + lengths)[:-1]
    copied = codes.take(steps.cumsum())
    copied[stops - _ONE] = _NEWLINE
    return utf_32_le_decode(copied.data, "surrogatepass")[0]


@cache
def _chars() -> np.ndarray:
    return np.fromiter(map(chr, range(_N_CHARS)), object, _N_CHARS)
