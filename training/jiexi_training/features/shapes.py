"""Write the runtime's table of character shapes: `python -m jiexi_training.features.shapes`."""

import unicodedata

import numpy as np
import regex

from jiexi.text import shapes

# Later rows override earlier ones.
_PROPERTIES = [
    (r"[\p{L}\p{Nd}\p{GCB=Prepend}]", shapes.LETTER),
    (r"[\p{Han}○\U00020000-\U0003ffff]", shapes.HAN),
    (r"\p{Hangul}", shapes.HANGUL),
    (r"[\p{Hiragana}\p{Katakana}ーｰ]", shapes.KANA),
    (r"[／∶：－＋−℃°×]", shapes.NUMERIC),
    (r"[·•‧・]", shapes.MIDDLE_DOT),
    (r"[—―─]", shapes.DASH),
    (r"[…⋯]", shapes.ELLIPSIS),
    (r"’", shapes.APOSTROPHE),
    (r"[％‰‱]", ord("%")),
    (r"．", ord(".")),
    (r"＠", ord("@")),
    (r"\p{Extended_Pictographic}", shapes.PICTURE),
    (r"\p{Regional_Indicator}", shapes.FLAG_HALF),
    (r"[\p{GCB=Extend}\p{GCB=SpacingMark}\p{M}\xad]", shapes.EXTENDER),
    (r"\u200d", shapes.JOINER),
    (r"\u20e3", shapes.KEYCAP),
]


def build_table() -> np.ndarray:
    everything = "".join(map(chr, range(0x110000)))
    table = np.full(len(everything), shapes.SYMBOL, np.uint8)
    for pattern, shape in _PROPERTIES:
        table[[match.start() for match in regex.finditer(pattern, everything)]] = shape
    for char in regex.findall("[!-~０-９Ａ-Ｚａ-ｚ]", everything):
        table[ord(char)] = ord(unicodedata.normalize("NFKC", char))
    table[[ord(char) for char in everything if char.isspace()]] = shapes.SPACE
    return table


if __name__ == "__main__":
    table = build_table()
    firsts = np.flatnonzero(np.diff(table, prepend=0))
    runs = np.stack([np.diff(firsts, append=len(table)), table[firsts]])
    np.save(shapes.TABLE_PATH, runs.astype(np.int32))
