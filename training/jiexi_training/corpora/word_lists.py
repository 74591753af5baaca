"""Read published word lists as entries that say what kind of word each is."""

import lzma
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from jiexi.document.tagsets import COMMON_TAGS
from jiexi.errors import InputError
from jiexi.text.entries import EntryReader
from jiexi.text.files import read_lines


class Listed(NamedTuple):
    word: str
    # A People's Daily tag: n, v, i (idiom), nr, ns, nt or nz. Beside those there
    # are "surname", and "" where the list does not say.
    kind: str
    zipf: float = 0.0  # the base-10 logarithm of its count in a billion words, if that is known
    figurative: bool = False  # it means more than its parts do
    glossed: bool = False  # a dictionary's editors gave it a meaning
    sample: bool = False  # it only shows what such words look like, as a list of people does
    finer: str = ""  # a closer kind, such as "company", where the list gives one

    @property
    def vouched(self) -> bool:
        return bool(self.kind) and not self.sample


_CEDICT_ROW = re.compile(r"\S+ (\S+) \[([^\]]*)\] /(.*)/\s*")
# The first pattern that an entry's English gloss matches gives its kind.
_PROPER_KINDS = [
    ("surname", r"(^|/)(two-character )?surname [A-Z]"),
    (
        "nt",
        r"^[^/]*\b(University|College|Institute|Academy|Bank|Party|Ministry|Committee|Agency)\b",
    ),
    ("ns", r"(?i)^[^/]*\b(county|district|city|province|prefecture|town(ship)?|capital|river)\b"),
    ("nr", r"\(name\)|\((c\. )?\d{3,4}( BC)?-"),
    ("nz", ""),
]
_COMMON_KINDS = [
    ("i", r"\(idiom|\(proverb"),
    ("v", r"^(\([^)]*\) )*to "),
    ("n", ""),
]
_FINER_KINDS = [
    (
        "company",
        r"[Cc]ompany|Corp|Inc\b|Ltd|Group|Airl|brand|manufacturer|maker|platform|website|retailer"
        r"|chain|firm|club|Association|Commission|Council|[Oo]rganization",
    ),
    ("person", r"[Ee]mperor|singer|act(or|ress)|player|entrepreneur|CEO|politician|writer"),
    ("place", r"(?i)\b(islands?|lake|mount(ain)?s?|state|sea|region|country|republic)\b"),
    ("", ""),
]
# For HanLP's tags, by how each starts: a kind and a finer one.
_HANLP_KINDS = {"nrf": ("nr", "foreign"), "ntc": ("nt", "company"), "ni": ("n", "body")}
_HANLP_KINDS |= {"nn": ("n", "post"), "t": ("n", "time"), "j": ("nz", "short")}
_HANLP_KINDS |= {tag: (tag, "") for tag in ("nr", "ns", "nt", "nz", "n", "v")}
_HANLP_KINDS |= dict.fromkeys(["nf", "nh", "nm", "nb", "g"], ("n", "term"))
_CHINESE_CELL = re.compile(r'[\u3400-\u9fff][^,;"\s]*')
_FIGURATIVE = re.compile(r"\b(fig\.|idiom|slang|neologism|Internet|computing)")


def _cedict(path: Path) -> Iterator[Listed]:
    for number, line in enumerate(read_lines(path), 1):
        if line.strip() and not line.startswith("#"):
            if not (row := _CEDICT_ROW.fullmatch(line)):
                raise InputError(f"{path}, line {number}: expected a CC-CEDICT entry")
            word, pinyin, gloss = row.groups()
            kinds = _PROPER_KINDS if re.match("[A-Z][a-z:]*[1-5]", pinyin) else _COMMON_KINDS
            kind = next(kind for kind, sign in kinds if re.search(sign, gloss))
            finers = _FINER_KINDS if kind in ("nz", "nt") else [("", "")]
            finer = next(finer for finer, sign in finers if re.search(sign, gloss))
            figurative = bool(_FIGURATIVE.search(gloss))
            yield Listed(word, kind, figurative=figurative, glossed=True, finer=finer)


def _hanlp(path: Path) -> Iterator[Listed]:
    """Lines of a word and its tags, the commonest first. A word alone is a foreigner's name."""
    for word, *fields in filter(None, map(str.split, read_lines(path))):
        tag = fields[0] if fields else "nrf"
        kinds = _HANLP_KINDS.get(tag[:3]) or _HANLP_KINDS.get(tag[:2]) or _HANLP_KINDS.get(tag[0])
        kind, finer = kinds or ("", "other")
        yield Listed(word, kind, finer=finer)


def _wordfreq(path: Path) -> Iterator[Listed]:
    import msgpack

    _, *bands = msgpack.unpackb(lzma.decompress(path.read_bytes()))
    for index, words in enumerate(bands):  # each band is a hundredth of a power of ten rarer
        yield from (Listed(word, "", 9 - index / 100) for word in words)


def _divisions(path: Path) -> Iterator[Listed]:
    """Administrative divisions, each also without its last character, as people write them."""
    names = [found[0] for found in map(_CHINESE_CELL.search, read_lines(path)) if found]
    if not names:
        raise InputError(f"{path}: expected rows that each have a division's Chinese name")
    for name in names:
        yield Listed(name, "ns")
        if len(name) == 3 and name[-1] in "省市县区":
            yield Listed(name[:-1], "ns")


def _first_column(kind: str, *, sample: bool = False) -> Callable[[Path], Iterator[Listed]]:
    def read(path: Path) -> Iterator[Listed]:
        entries = EntryReader(COMMON_TAGS).read(path, "utf-8")  # as a user's dictionary is read
        return (Listed(entry[0], kind, sample=sample) for entry in entries)

    return read


READERS = {
    "cedict": _cedict,
    "wordfreq": _wordfreq,
    "divisions": _divisions,
    "hanlp": _hanlp,
    "places": _first_column("ns", sample=True),
    "idioms": _first_column("i"),
    "people": _first_column("nr", sample=True),
    "terms": _first_column(""),
}


def read_word_list(path: Path, format: str | None) -> list[Listed]:
    if format not in READERS:
        raise InputError(f"{path}: a word list's format must be one of {', '.join(READERS)}")
    return list(READERS[format](path))
