"""Read the layouts with one character or one word a row, and a blank row after each sentence."""

import re
from collections.abc import Sequence
from itertools import chain, islice, pairwise
from typing import NamedTuple

from jiexi.document.tagsets import OUTSIDE
from jiexi.errors import InputError
from jiexi_training.corpora.examples import Example
from jiexi_training.corpora.names import from_places, name_examples, split_label
from jiexi_training.corpora.running import COMMENT, unescaped
from jiexi_training.corpora.tables import Lines, Spellings, cells, find_separator, most

N_SAMPLE_LINES = 500

_HEADINGS = re.compile(
    r"(?i)(word|token|char|character|form|text|词|词语|单词|字|字符)s?"
    r" (tag|pos|label|ner|upos|xpos|词性|标签|标注)s?"
)
_WITH_POSITION = re.compile(r"(\D+|\d)\d+")
_STOPS = ("。", "！", "？")


class Row(NamedTuple):
    number: int
    token: str  # a space, if the cell is blank
    tag: str


class Columns(NamedTuple):
    """Where a file keeps its tokens and their tags."""

    separator: str
    width: int
    token: int
    tag: int

    @classmethod
    def of(cls, lines: Sequence[str]) -> "Columns":
        """Rows may be numbered. Their tag is then the first label, and otherwise the last cell."""
        separator = find_separator(lines, "\t ,;", 2)
        table = [cells(line, separator) for line in lines]
        widths = [len(row) for row in table if len(row) > 1]
        width = max(sorted(set(widths)), key=widths.count, default=2)
        table = [row for row in table if len(row) == width]
        if width > 2 and most([row[0].isdecimal() for row in table]):
            labelled = (i for i in range(2, width) if most([split_label(r[i]) for r in table]))
            return cls(separator, width, 1, next(labelled, width - 1))
        return cls(separator, width, 0, width - 1)

    def cells(self, line: str) -> list[str]:
        """A row that was typed with spaces in place of tabs, or the reverse, is the same row."""
        found = cells(line, self.separator)
        return cells(line, " ") if len(found) == 1 and self.separator == "\t" else found


def read_blocks(lines: Lines, name: str, expected: str) -> list[list[Row]]:
    """The rows of each sentence."""
    numbered = [(number, line) for number, line in lines if not COMMENT.match(line)]
    columns = Columns.of(list(islice((n[1] for n in numbered if n[1].strip()), N_SAMPLE_LINES)))
    blocks: list[list[Row]] = [[]]
    for number, line in numbered:
        row = columns.cells(line)
        if not row or row[0] == "-DOCSTART-" or (columns.token and line.startswith("#")):
            if blocks[-1]:
                blocks.append([])
        elif len(row) == columns.width or (columns.token and len(row) > columns.tag):
            token, tag = row[columns.token], row[columns.tag]
            if not _HEADINGS.fullmatch(f"{token} {tag}"):
                blocks[-1].append(Row(number, unescaped(token) or " ", tag))
        else:
            raise InputError(
                f"{name}, line {number}: expected {expected} in {columns.width} columns, "
                f"not {line[:80]!r}"
            )
    blocks = [block for block in blocks if block]
    if len(blocks) > 2 and all(len(block) == 1 for block in blocks):
        raise InputError(
            f"{name}, line {blocks[0][0].number + 1}: a blank line follows every row, "
            "but it should only end a sentence"
        )
    if len(blocks) == 1:  # nothing marks the sentences, so their stops have to
        (rows,) = blocks
        ends = [
            i
            for i, (row, following) in enumerate(pairwise(rows), 1)
            if row.token in _STOPS
            and following.token[0].isalnum()
            and (split_label(row.tag) or OUTSIDE)[0] not in "BI"
        ]
        blocks = [rows[a:b] for a, b in pairwise([0, *ends, len(rows)])]
    return _without_positions(blocks)


def _without_positions(blocks: list[list[Row]]) -> list[list[Row]]:
    """The Weibo corpus writes each character with its position in a word: 科0, 技1."""
    tokens = [row.token for row in chain(*blocks)]
    if not all(map(_WITH_POSITION.fullmatch, tokens)) or all(map(str.isascii, tokens)):
        return blocks
    return [[r._replace(token=_WITH_POSITION.sub(r"\1", r.token)) for r in own] for own in blocks]


def read_columns(lines: Lines, name: str) -> list[Example]:
    examples = []
    for block in read_blocks(lines, name, "a word and its tag"):
        if rows := [row for row in block if row.token.strip()]:
            examples.append(Example([row.token for row in rows], [row.tag for row in rows]))
    return examples


def read_names(lines: Lines, name: str) -> list[Example]:
    expected = "a character or a word, and a label such as O, B-PER or I-PER"
    marked, spellings = [], Spellings()
    for block in read_blocks(lines, name, expected):
        labels = [_label(row, name, expected) for row in block]
        for row, (_, kind) in zip(block, labels, strict=True):
            try:
                spellings.check(kind)
            except ValueError as error:
                raise InputError(f"{name}, line {row.number}: {error}") from None
        marked.append(from_places([row.token for row in block], labels))
    return name_examples(marked)


def read_bmes(lines: Lines, name: str) -> list[Example]:
    expected = "a character and B, M, E or S"
    examples = []
    for block in read_blocks(lines, name, expected):
        words, tags, word = [], [], ""
        for row in block:
            place, tag = _label(row, name, expected)
            if place == OUTSIDE or (place in "BS") == bool(word):
                where = "inside" if word else "at the start of"
                raise InputError(
                    f"{name}, line {row.number}: {row.tag} cannot stand {where} a word"
                )
            word += row.token
            if place in "ES":
                if word.strip():
                    words.append(word.strip())
                    tags.append(tag)
                word = ""
        if word:
            raise InputError(f"{name}, line {block[-1].number}: the sentence ends inside a word")
        if words:
            examples.append(Example(words, tags if all(tags) else None))
    return examples


def _label(row: Row, name: str, expected: str) -> tuple[str, str]:
    if not (label := split_label(row.tag)):
        raise InputError(f"{name}, line {row.number}: expected {expected}, not {row.tag!r}")
    return label
