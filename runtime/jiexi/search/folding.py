"""Write text in the one form that index terms have, whatever its script, width, case or accents."""

import re
from functools import cache
from itertools import chain
from unicodedata import ucd_3_2_0 as unicode  # the same in every Python, as stored terms must be

import numpy as np

from jiexi.text import shapes
from jiexi.text.batch import batch_slices, code_points, totals
from jiexi.text.strings import UTF32

# The blocks that hold accented letters, ligatures and other compatibility forms.
_BLOCKS = (0xA0, 0x530), (0x1E00, 0x3400), (0xFB00, 0xFB07), (0xFF61, 0xFFA0)
# Accents, kana's voicing marks, variation selectors, and what takes no room on a page.
_IGNORED = dict.fromkeys(
    chain(range(0x300, 0x370), range(0x200B, 0x2010), range(0xFE00, 0xFE10)), ""
) | dict.fromkeys((0xAD, 0x2060, 0x3099, 0x309A, 0xFEFF), "")
# Without their marks, C++ and C# would be plain C. So the marks become the group's name.
_LANGUAGES = (
    "(?<=[CcＣｃ][+＋])(?P<cpp>[+＋])|(?<=[CcＣｃ][#＃])(?<![A-Za-zＡ-Ｚａ-ｚ]..)(?P<csharp>)"
)
_BLOCK = 1 << 16  # characters that are looked at in one go


class Folder:
    """Folds in two steps: `respell` changes a text's length, and `table` does not."""

    def __init__(self, folds: np.ndarray) -> None:
        """`folds` has a model's [n, 2] code points (from, to)."""
        plain_letters, spellings = _plain_forms()
        self.table = np.arange(len(shapes.TABLE), dtype=UTF32)
        self.table[folds[:, 0]] = folds[:, 1]
        self.table[plain_letters[:, 0]] = self.table[plain_letters[:, 1]]
        self.table[ord("○")] = ord("〇")
        # It starts with one set of characters, all below 0x10000, for which `re` scans quickly.
        odd = "".join(spellings) + "+＋#＃"
        pattern = f"[{odd}](?:{_LANGUAGES}|(?<![+＋#＃]))"
        self._is_odd = np.zeros(0x10000, bool)
        self._is_odd[code_points(odd)] = True
        self._spellings, self._replace = spellings, re.compile(pattern).sub

    def respell(self, text: str) -> str:
        """Drop loose accents and invisible characters, and spell out the likes of ﬁ, ㎏ and ①."""
        return self._replace(self._spelling, text)

    def respell_all(self, texts: list[str]) -> list[str]:
        """`respell` for many texts, most of which it need not read."""
        texts = texts.copy()
        for run in batch_slices(texts, _BLOCK):
            own = texts[run]
            odd = self._is_odd.take(code_points("".join(own)), mode="clip").nonzero()[0]
            for index in set(totals(own, 0)[1:].searchsorted(odd, "right").tolist()):
                texts[run.start + index] = self.respell(own[index])
        return texts

    def _spelling(self, match: re.Match[str]) -> str:
        return f" {match.lastgroup} " if match.lastgroup else self._spellings[match[0]]


@cache
def _plain_forms() -> tuple[np.ndarray, dict[str, str]]:
    """The [n, 2] code points of letters and their plain forms, and what other characters become."""
    letters, spellings = [], dict.fromkeys(map(chr, _IGNORED), "")
    for char in map(chr, chain.from_iterable(range(*block) for block in _BLOCKS)):
        category = unicode.category(char)
        if category == "Cn" or not (category[0] == "L" or unicode.decomposition(char)):
            continue
        plain = unicode.normalize("NFKD", char).casefold().translate(_IGNORED)
        if shapes.TABLE[ord(char)] == shapes.HAN and len(plain) == 1:
            continue  # a radical, which the model folds
        if category[0] != "L" and plain and plain != char:
            if any(map(str.isalnum, plain)):  # ①2 is not 12, and Java™ is not one word
                spellings[char] = f" {plain} "
        elif len(plain) != 1:
            spellings[char] = plain
        elif plain != char:
            letters.append((ord(char), ord(plain)))
    return np.array(letters), spellings
