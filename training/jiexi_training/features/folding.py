"""Decide which characters a model sees as the same one."""

import unicodedata
from functools import cache

import numpy as np
import opencc

_N_CODES = 0x20000
# Chinese text mostly has these marks full-width, and so a pretrained encoder knows them best.
_PREFERRED = dict(zip(",;:?!()「」『』‧•・", "，；：？！（）“”‘’···", strict=True))


@cache
def script_folds() -> np.ndarray:
    """[n, 2] code points (from, to) that fold script, width and letter case."""
    standard, taiwan, hong_kong = map(opencc.OpenCC, ("t2s", "tw2s", "hk2s"))

    def fold(char: str) -> str:
        if char.isspace():
            return " "
        if unicodedata.category(char) == "Cs":
            return "\ufffd"
        if len(plain := unicodedata.normalize("NFKC", char).lower()) == 1:
            char = plain
        if "\u3400" <= char <= "\u9fff":
            # Regional variants are folded only where simplified text has no use for them.
            # 著 is the exception: Taiwan writes it for the very common 着.
            regional = char == "著" or not char.encode("gb2312", "ignore")
            for converter in (standard, taiwan, hong_kong) if regional else (standard,):
                if len(simple := converter.convert(char)) == 1 and ord(simple) < _N_CODES:
                    char = simple
        return _PREFERRED.get(char, char)

    pairs = ((code, ord(fold(fold(chr(code))))) for code in range(_N_CODES))
    return np.array([pair for pair in pairs if pair[0] != pair[1]], np.uint32)


def english_folds() -> np.ndarray:
    """[n, 2] code points (from, to) that fold letter case, and typeset marks to typed ones."""
    pairs = {code: ord(lower) for code in range(0x530) if len(lower := chr(code).lower()) == 1}
    pairs |= {code: ord(" ") for code in range(0x3001) if chr(code).isspace()}
    pairs |= str.maketrans("‘’`´“”„«»‐‑–—−", "''''" + '"' * 5 + "-" * 5)
    return np.array(sorted(pair for pair in pairs.items() if pair[0] != pair[1]), np.uint32)
