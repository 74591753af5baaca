"""Read a corpus of words, tags, trees or names, in any of the usual layouts."""

import gc
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice, tee
from typing import TypeVar

from jiexi.document import conllu
from jiexi.document.tagsets import OUTSIDE
from jiexi.errors import InputError
from jiexi.text.files import StrPath, read_lines
from jiexi_training.corpora import names, rows, running
from jiexi_training.corpora.examples import Example, is_tree
from jiexi_training.corpora.recognition import UnknownLayout, recognise
from jiexi_training.corpora.spans import read_spans
from jiexi_training.corpora.tables import Lines, most

_Item = TypeVar("_Item")


def _read_conllu(tag_column: int, lines: Lines, name: str) -> Iterator[Example]:
    for block in conllu.read_blocks((line for _, line in lines), name):
        columns = list(zip(*block.words, strict=True))
        words, tags = (list(map(sys.intern, columns[c])) for c in (1, tag_column))
        example = Example(words, None if "_" in tags else tags, block.spaces)
        if (n_headless := columns[6].count("_")) < len(words):
            if n_headless or not is_tree(heads := list(map(int, columns[6]))):
                raise InputError(
                    f"{name}, line {block.line}: the heads of the sentence that starts here "
                    "do not form a tree with one root"
                )
            example.heads, example.deprels = heads, list(map(sys.intern, columns[7]))
        yield example


READERS: dict[str, Callable[[Lines, str], Iterable[Example]]] = {
    "words": running.read_words,
    "word/tag": partial(running.read_tagged, "/"),
    "word_tag": partial(running.read_tagged, "_"),
    "columns": rows.read_columns,
    "bmes": rows.read_bmes,
    "conllu": partial(_read_conllu, 3),
    "conllu-xpos": partial(_read_conllu, 4),
    "bio": rows.read_names,
    "iob2": rows.read_names,
    "spans": read_spans,
}
_LAYOUTS = (
    "words (我们 学习), word/tag (我们/r 学习/v), word_tag, columns (a word and its tag a row), "
    "bmes, conllu, conllu-xpos, and for names bio (rows of BIO, BMES or BIOES labels), iob2 and "
    "spans (JSON Lines)"
)


def read_corpus(path: StrPath, format: str | None = None, encoding: str = "utf-8") -> list[Example]:
    """Read a corpus. Unless `format` names one of `READERS`, its first lines decide."""
    return read_with_layout(path, format, encoding)[1]


def read_with_layout(
    path: StrPath, format: str | None = None, encoding: str = "utf-8"
) -> tuple[str, list[Example]]:
    """The layout that a corpus was read in, and its examples."""
    lines = read_lines(path, encoding)
    if not format:
        format, lines = _recognised(lines, path)
    if format not in READERS:
        raise InputError(f"unknown corpus format {format!r}; the layouts are {_LAYOUTS}")
    with _collector_paused():
        examples = list(READERS[format](enumerate(lines, 1), str(path)))
    if not examples:
        raise InputError(f"{path}: the corpus is empty")
    return format, _with_names_read(examples, join=format == "columns")


def take_part(items: list[_Item], part: Sequence[float]) -> list[_Item]:
    """The items between two fractions of the list, in file order."""
    if len(part) != 2 or not 0 <= part[0] < part[1] <= 1:
        raise InputError(f"a part is two rising fractions from 0 to 1, not {list(part)}")
    return items[round(len(items) * part[0]) : round(len(items) * part[1])]


def _recognised(lines: Iterator[str], path: StrPath) -> tuple[str, Iterator[str]]:
    """The layout, and all the lines again."""
    lines, ahead = tee(lines)
    filled = (line for line in ahead if line.strip(",;").strip())
    content = (line for line in filled if not running.COMMENT.match(line))
    if not (sample := list(islice(content, rows.N_SAMPLE_LINES))):
        raise InputError(f"{path}: the corpus is empty")
    try:
        return recognise(sample), lines
    except UnknownLayout as cause:
        raise InputError(
            f"{path} is in no layout that jiexi knows: {cause}. It starts with {sample[0][:60]!r}. "
            f"The layouts are {_LAYOUTS}. If it is in one of them, name that with --corpus-format, "
            "or with `format` in a recipe"
        ) from None


def _with_names_read(examples: list[Example], *, join: bool) -> list[Example]:
    """Read as names a corpus whose tags are labels: 北/B-LOC 京/I-LOC, or 在/O 北京/LOC.

    A part of speech may be called O too, but it is never the commonest one.
    """
    if examples[0].marks_names or not all(example.tags for example in examples):
        return examples
    counts = Counter(chain.from_iterable(example.tags or [] for example in examples))
    labels = {tag: label for tag in counts if (label := names.split_label(tag))}
    if len(labels) == len(counts) and most([kind for p, kind in labels.values() if p != OUTSIDE]):
        return names.name_examples(
            names.from_places(
                [w + " " * s for w, s in zip(e.words, e.spaces, strict=True)]
                if e.spaces
                else e.words,
                [labels[tag] for tag in e.tags or []],
            )
            for e in examples
        )
    inside = {tag: tag for tag in counts if tag.upper() != OUTSIDE}
    if counts[OUTSIDE] + counts[OUTSIDE.lower()] > max((counts[t] for t in inside), default=0):
        return names.name_examples(names.from_tags(e, inside, join=join) for e in examples)
    return examples


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Examples hold no cycles, and the collector would go over millions of words many times."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
