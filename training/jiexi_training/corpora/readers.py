"""Read annotated corpora, in any of the usual formats, as one kind of example."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice, pairwise

import numpy as np

from jiexi.document import conllu
from jiexi.errors import InputError
from jiexi.text.files import StrPath, read_lines
from jiexi.text.sentences import sentence_ends


@dataclass
class Example:
    """A line or sentence with its words and whatever else the corpus says of them."""

    words: list[str]
    tags: list[str] | None = None
    spaces: list[bool] | None = None  # whether a space follows each word; none do by default
    heads: list[int] | None = None  # CoNLL-U numbers: 0 is the root
    deprels: list[str] | None = None

    @cached_property
    def text(self) -> str:
        if self.spaces is None:
            return "".join(self.words)
        return "".join(w + " " * s for w, s in zip(self.words, self.spaces, strict=True)).rstrip()

    @cached_property
    def spans(self) -> np.ndarray:
        """[2, n_words]: where each word starts and ends in `text`."""
        lengths = np.array([len(word) for word in self.words], np.int64)
        steps = lengths + np.array(self.spaces or False)
        starts = steps.cumsum() - steps
        return np.stack([starts, starts + lengths])

    def sentences(self) -> list["Example"]:
        """Split a paragraph as the runtime would. A tree is one sentence already."""
        if self.heads is not None:
            return [self]
        last_words = np.flatnonzero(np.isin(self.spans[1], sentence_ends(self.text)))
        return [
            Example(self.words[a:b], self.tags and self.tags[a:b], self.spaces and self.spaces[a:b])
            for a, b in pairwise([0, *(last_words + 1).tolist()])
        ]


def read_corpus(path: StrPath, format: str | None = None, encoding: str = "utf-8") -> list[Example]:
    """Read a corpus. Unless `format` names one of `READERS`, its first lines decide."""
    lines = list(read_lines(path, encoding))
    format = format or _recognise(lines)
    if format not in READERS:
        raise InputError(f"unknown corpus format {format!r}; the formats are {', '.join(READERS)}")
    examples = list(READERS[format](lines, str(path)))
    if not examples:
        raise InputError(f"{path}: the corpus is empty")
    return examples


def take_part(items: list, part: Sequence[float]) -> list:
    """The items between two fractions of the list, in file order."""
    return items[round(len(items) * part[0]) : round(len(items) * part[1])]


def _read_words(lines: list[str], name: str) -> Iterator[Example]:
    return (Example(words) for line in lines if (words := line.split()))


def _read_tagged(separator: str, lines: list[str], name: str) -> Iterator[Example]:
    for number, line in enumerate(lines, 1):
        words, tags = [], []
        for item in line.split():
            word, _, tag = item.rpartition(separator)
            if not (word and tag):
                raise InputError(f"{name}, line {number}: {item!r} is not word{separator}tag")
            # The original People's Daily files bracket compounds: [中国/ns 政府/n]nt
            words.append(word.removeprefix("[") or word)
            tags.append(tag.partition("]")[0] or tag)
        if words:
            yield Example(words, tags)


def _blocks(lines: list[str]) -> Iterator[list[tuple[int, str]]]:
    """Group numbered lines into the runs between blank lines."""
    block: list[tuple[int, str]] = []
    for number, line in enumerate(chain(lines, [""]), 1):
        if line.strip():
            block.append((number, line))
        elif block:
            yield block
            block = []


_BMES_ROW = re.compile(r"(?i)\s*(\S+)\s+([BMIES])(?:[-_](\S+))?\s*")


def _read_bmes(lines: list[str], name: str) -> Iterator[Example]:
    for block in _blocks(lines):
        words, tags, word = [], [], ""
        for number, line in block:
            if not (row := _BMES_ROW.fullmatch(line)):
                raise InputError(
                    f"{name}, line {number}: expected a character and B, M, E or S, not {line!r}"
                )
            if (row[2].upper() in "BS") == bool(word):
                place = "inside" if word else "at the start of"
                raise InputError(f"{name}, line {number}: {row[2]} cannot stand {place} a word")
            word += row[1]
            if row[2].upper() in "ES":
                words.append(word)
                tags.append(row[3])
                word = ""
        if word:
            raise InputError(f"{name}, line {block[-1][0]}: the sentence ends inside a word")
        yield Example(words, tags if all(tags) else None)


def _read_conllu(tag_column: int, lines: list[str], name: str) -> Iterator[Example]:
    for block in conllu.read_blocks(lines, name):
        tags, heads, deprels = (
            [sys.intern(row[c]) for row in block.words] for c in (tag_column, 6, 7)
        )
        example = Example(block.forms, None if "_" in tags else tags, block.spaces)
        if set(heads) != {"_"}:
            if "_" in heads or not is_tree([int(head) for head in heads]):
                raise InputError(
                    f"{name}, line {block.line}: the heads of the sentence that starts here "
                    "do not form a tree with one root"
                )
            example.heads, example.deprels = [int(head) for head in heads], deprels
        yield example


def is_tree(heads: Sequence[int]) -> bool:
    """Whether exactly one word hangs from the root, and every word leads up to it."""
    ancestors = np.array([0, *heads])
    for _ in range(len(heads).bit_length()):
        ancestors = ancestors[ancestors]
    return list(heads).count(0) == 1 and not ancestors.any()


_IOB2_ROW = re.compile(r"\d+\t([^\t]+)\t(O|([BI])-([^\t]+))(?:\t.*)?")


def _read_iob2(lines: list[str], name: str) -> Iterator[Example]:
    """Universal NER columns. Each name becomes one word; the other words are tagged O."""
    for block in _blocks(lines):
        words: list[str] = []
        tags: list[str] = []
        for number, line in block:
            if line.startswith("#"):
                continue
            if not (row := _IOB2_ROW.fullmatch(line.rstrip())):
                raise InputError(
                    f"{name}, line {number}: expected a number, a word and O, B-TYPE or I-TYPE, "
                    f"separated by tabs, not {line!r}"
                )
            if row[3] == "I" and tags[-1:] == [row[4]]:
                words[-1] += row[1]
            else:
                words.append(row[1])
                tags.append(row[4] or "O")
        if words:
            yield Example(words, tags)


READERS: dict[str, Callable[[list[str], str], Iterator[Example]]] = {
    "words": _read_words,
    "word/tag": partial(_read_tagged, "/"),
    "word_tag": partial(_read_tagged, "_"),
    "bmes": _read_bmes,
    "conllu": partial(_read_conllu, 3),
    "conllu-xpos": partial(_read_conllu, 4),
    "iob2": _read_iob2,
}


def _recognise(lines: list[str]) -> str:
    """The format that most of the first lines fit, so that a stray line is reported as such."""
    rows = list(islice((line for line in lines if line.strip() and line[0] != "#"), 200))
    items = [item for row in rows for item in row.split()]
    for format, pattern, units in [
        ("iob2", _IOB2_ROW.pattern, rows),
        ("conllu", r"[\d.-]+\t.*\t.*|[\d.-]+(\s+\S+){4}\s+\S*[_=]\S*\s+(\d+|_)(\s+\S+){3}", rows),
        ("bmes", _BMES_ROW.pattern, rows),
        ("word/tag", r".+/[A-Za-z][\w\]:-]*", items),
        ("word_tag", r".+_[A-Za-z][\w:-]*", items),
    ]:
        if 2 * sum(bool(re.fullmatch(pattern, unit)) for unit in units) > len(units):
            return format
    return "words"
