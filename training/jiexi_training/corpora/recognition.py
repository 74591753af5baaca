"""Tell a corpus's layout from its first lines. Each layout must show itself; none is a default.

A layout need only fit most of the lines, so that its reader can name a stray one.
"""

import re
from collections import Counter
from collections.abc import Sequence

from jiexi.document.tagsets import OUTSIDE, upos_of
from jiexi_training.corpora.names import split_label
from jiexi_training.corpora.rows import Columns
from jiexi_training.corpora.tables import most

_CONLLU_ROW = re.compile(
    r"[\d.-]+(\t[^\t]*){5,}\t(\d+|_)(\t.*)?|[\d.-]+(\s+\S+){4}\s+\S*[_=]\S*\s+(\d+|_)(\s+\S+){3}"
)
_HAN = re.compile("[\u3400-\u9fff\U00020000-\U0003ffff]")
_LETTER = re.compile(r"[^\W\d_]")
_MARK = re.compile(r'[/／_|\\<>{}()\[\]"=#@:,;，。！？；：、“”《》（）\x00-\x08]')
_LATIN_TAG = re.compile(r"[A-Za-z][\w$:+.-]{0,15}", re.ASCII)
_CHINESE_TAG = re.compile(r".{1,4}[词詞]|标点.*|標點.*")
_SEPARATORS = "/／|\\"
_LONGEST_MEAN_WORD = 5  # in Han characters; the words of real corpora average under 2


class UnknownLayout(Exception):
    """Says why the lines are in none of the layouts."""


def recognise(lines: Sequence[str]) -> str:
    """The layout of these lines, of which none is blank or a comment."""
    if most([re.match(r'\s*[{\[]\s*["{]|\s*\{\s*$', line) for line in lines]):
        return "spans"
    if most([_CONLLU_ROW.fullmatch(line) for line in lines if line[0] != "#"]):
        return "conllu"
    if layout := _tagged_layout(lines) or _row_layout(lines):
        return layout
    _check_words(lines)
    return "words"


def _tagged_layout(lines: Sequence[str]) -> str | None:
    items = [item for line in lines for item in line.split()]
    for separator in "/_":
        parts = [item.rpartition(separator) for item in items]
        tagged = [word and tag and separator not in word for word, _, tag in parts]
        # In rows such as "王 B_PER", only every second item has the separator.
        if len(items) > len(lines) and sum(map(bool, tagged)) > 0.6 * len(items):
            return f"word{separator}tag"
    return None


def _row_layout(lines: Sequence[str]) -> str | None:
    columns = Columns.of(lines)
    table = [row for row in map(columns.cells, lines) if len(row) == columns.width]
    tokens, tags = ([row[i] for row in table] for i in (columns.token, columns.tag))
    if 2 * len(table) <= len(lines) or not _are_words(tokens):
        return None
    if most(labels := [split_label(tag) for tag in tags]):
        places = {label[0] for label in labels if label}
        typed = any(label and label[1] for label in labels)
        # Words fill their text and always close; names leave gaps, or have only B and I.
        if OUTSIDE not in places and (places & {"E", "S"} or not typed):
            return "bmes"
        return "iob2" if columns.token else "bio"
    if columns.width == columns.token + 2 and _are_tags(tags, tokens):
        return "columns"
    if len({tuple(row) for row in table}) >= 8 and len(table) > 0.9 * len(lines):
        raise UnknownLayout(f"its rows have {columns.width} columns, but not a word and a tag")
    return None


def _are_tags(tags: Sequence[str], words: Sequence[str]) -> bool:
    """Tags are known ones, or Latin beside Chinese, or in any script much fewer than the words."""
    chinese = most([_HAN.search(word) for word in words if _LETTER.search(word)])
    if most([_is_known_tag(tag) or (chinese and _LATIN_TAG.fullmatch(tag)) for tag in tags]):
        return True
    return most([_LETTER.search(tag) for tag in tags]) and 2 * len(set(tags)) <= len(set(words))


def _is_known_tag(item: str) -> bool:
    return bool(upos_of(item) != "X" or split_label(item) or _CHINESE_TAG.fullmatch(item))


def _are_words(items: Sequence[str]) -> bool:
    """Words are short, and seldom hold both letters and punctuation."""
    lettered = [item for item in items if _LETTER.search(item)]
    han_lengths = [n for item in lettered if (n := len(_HAN.findall(item)))]
    n_marked = sum(bool(_MARK.search(item)) or item.count(" ") > 1 for item in lettered)
    return 10 * n_marked <= len(lettered) and (
        sum(han_lengths) <= _LONGEST_MEAN_WORD * len(han_lengths)
    )


def _check_words(lines: Sequence[str]) -> None:
    rows = [line.split() for line in lines]
    items = [item for row in rows for item in row]
    text = "".join(items)
    separator, count = Counter({mark: text.count(mark) for mark in _SEPARATORS}).most_common(1)[0]
    if count > 1 and 3 * count >= len(items) and 10 * count >= len(text):
        raise UnknownLayout(f"{separator!r} stands between its words, where spaces should")
    if 3 * sum(len(row) > 1 for row in rows) < len(rows):
        raise UnknownLayout("its lines are not split into words by spaces")
    if not _are_words(items) or not _LETTER.search(text):
        raise UnknownLayout("what stands between its spaces is not single words")
    if most(["\t" in line.strip() and " " in line.strip() for line in lines]):
        raise UnknownLayout("its lines have other columns beside the words")
    if most([row[0].rstrip(".").isdecimal() for row in rows]) and (
        len({row[0] for row in rows}) > 2 or most(["\t" in line for line in lines])
    ):
        raise UnknownLayout("its lines start with numbers")
    if most([len(row) == 2 and "\t" in line for row, line in zip(rows, lines, strict=True)]):
        raise UnknownLayout("its rows have 2 columns, but not a word and a tag")
    n_tags = sum(item.isascii() and _is_known_tag(item) for item in items)
    if _HAN.search(text) and n_tags > 1 and 4 * n_tags > len(items):
        raise UnknownLayout("tags stand among its words, with nothing to tie them together")
