"""Reduce every character to one byte, its shape, which is all that the boundary rules look at.

Printable ASCII is its own shape, and so are the full-width forms of letters and digits.
`python -m jiexi_training.features.shapes` writes the table from the Unicode properties.
"""

from pathlib import Path

import numpy as np

TABLE_PATH = Path(__file__).with_name("shapes.npy")

SPACE = 0x20
(
    HAN,
    LETTER,  # of any alphabet but the next two
    HANGUL,
    KANA,
    SYMBOL,  # punctuation, controls, private use and whatever else stands alone
    NUMERIC,  # a mark that may be part of a number, such as ／ or ℃
    MIDDLE_DOT,
    DASH,
    ELLIPSIS,
    APOSTROPHE,
    PICTURE,
    FLAG_HALF,
    EXTENDER,  # an accent, variation selector or skin tone: it extends the character before
    JOINER,
    KEYCAP,
) = range(0x80, 0x8F)

DIGITS = b"0123456789"
LETTERS = bytes([*range(0x41, 0x5B), *range(0x61, 0x7B), LETTER])

_lengths, _shapes = np.load(TABLE_PATH)
TABLE = np.repeat(_shapes.astype(np.uint8), _lengths)  # [0x110000]: the shape of each code point
