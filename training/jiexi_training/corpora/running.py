"""Read the layouts with one sentence or paragraph a line: words, and words with their tags."""

import re
from collections.abc import Iterator

from jiexi.errors import InputError
from jiexi_training.corpora.examples import Example
from jiexi_training.corpora.tables import Lines

# "# doc = a" is a comment in every layout, but "# 话题 #" is text and "# O" is a row.
COMMENT = re.compile(r"#\s*(?:[a-z][\w.-]*(?: \w+)?\s*=|new(?:doc|par)\s*$)", re.ASCII)

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_TAGGED_LINE = re.compile(r"\s*(?:\S*[^\x00-\x7f\s][/_][A-Za-z]+(?:\s+|$)){2,}")
_PARAGRAPH_NUMBER = re.compile(r"\A\s*\d{8}-\d\d-\d{3}-\d{3}/m")


def unescaped(word: str) -> str:
    """The bracket that a Penn Treebank escape stands for, or else the word itself."""
    return _BRACKETS.get(word, word)


def read_words(lines: Lines, name: str) -> Iterator[Example]:
    for number, line in lines:
        if _TAGGED_LINE.fullmatch(line):
            raise InputError(f"{name}, line {number}: this line has tags, in a corpus of words")
        if not COMMENT.match(line) and (words := line.split()):
            yield Example(list(map(unescaped, words)))


def read_tagged(separator: str, lines: Lines, name: str) -> Iterator[Example]:
    """The original People's Daily files number paragraphs, and bracket [中国/ns 政府/n]nt."""
    for number, line in lines:
        if COMMENT.match(line):
            continue
        words, tags = [], []
        for item in _PARAGRAPH_NUMBER.sub("", line).split():
            word, _, tag = item.rpartition(separator)
            if not (word and tag):
                raise InputError(f"{name}, line {number}: {item[:80]!r} is not word{separator}tag")
            words.append(unescaped(word.removeprefix("[") or word))
            tags.append(tag.partition("]")[0] or tag)
        if words:
            yield Example(words, tags)
