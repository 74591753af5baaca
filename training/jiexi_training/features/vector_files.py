"""Read word vectors in the text format of GloVe, or of word2vec, which begins with two counts."""

from pathlib import Path

import numpy as np

from jiexi.errors import InputError
from jiexi.text.files import read_lines


def read_vectors(path: Path, width: int, encoding: str = "utf-8") -> tuple[list[str], np.ndarray]:
    """The words in the file's order, and their vectors as [n_words, width].

    Public files list some words that hold whitespace. No token does, so those are passed over.
    """
    words: list[str] = []
    vectors = []
    for number, line in enumerate(read_lines(path, encoding), 1):
        fields = line.split()
        if not fields or (not words and len(fields) == 2 and "".join(fields).isdecimal()):
            continue
        word, values = fields[:-width], _numbers(fields[-width:])
        is_blank = not word and line[0].isspace()
        too_wide = len(word) > 1 and _numbers(word[-1:]) is not None
        if values is None or len(values) != width or too_wide or not (word or is_blank):
            raise InputError(
                f"{path}, line {number}: expected a word and {width} finite numbers, the width of "
                f"the network's word embeddings, between spaces. It has {len(fields)} fields: "
                f"{line[:40]!r}"
            )
        if len(word) == 1:
            words += word
            vectors.append(values)
    if not words:
        raise InputError(f"{path}: the file holds no vectors")
    if not (table := np.stack(vectors)).std():
        raise InputError(f"{path}: all the numbers in the file are equal")
    return words, table


def _numbers(fields: list[str]) -> np.ndarray | None:
    try:
        values = np.array(fields, np.float32)
    except ValueError:
        return None
    return values if np.isfinite(values).all() else None
