"""Check the words and tags that a caller brings, and lay the words out as text."""

from collections.abc import Iterable, Sequence

import numpy as np

from jiexi.errors import InputError
from jiexi.text.batch import Batch
from jiexi.text.sentences import LINE_BREAKS
from jiexi.text.shapes import DIGITS, HANGUL, LETTERS

BATCH_CHARS = 65536

_SPACED = np.zeros(256, bool)  # the shapes that need a space to tell their words apart
_SPACED[[*LETTERS, *DIGITS, HANGUL]] = True


def lay_out(sentences: Iterable[Sequence[str]]) -> tuple[list[str], list[np.ndarray]]:
    """Each sentence's text, and the [2, n_words] offsets of its words in that text."""
    sentences = [sentences] if isinstance(sentences, str) else list(sentences)
    for number, words in enumerate(sentences, 1):
        if isinstance(words, str) or not all(isinstance(word, str) for word in words):
            raise TypeError(f"sentence {number} must be a list of str: pass [[word, ...], ...]")
        joined = "".join(words)
        if not all(words) or list(map(str.strip, words)) != list(words) or not joined:
            raise ValueError(
                f"sentence {number} is empty, or has a word that is empty or edged with whitespace"
            )
        if not joined.isprintable() and not set(joined).isdisjoint(LINE_BREAKS):
            raise ValueError(f"sentence {number} has a word with a line break")
    batch = Batch(["".join(words) for words in sentences], 1)
    spaced = _SPACED.take(batch.shapes)
    texts, spans = [], []
    for words, offset in zip(sentences, batch.offsets, strict=False):
        lengths = np.fromiter(map(len, words), np.int64, len(words))
        ends = lengths.cumsum()
        spaces = spaced[offset - 1 :][ends] & spaced[offset:][ends]
        ends += spaces.cumsum() - spaces
        texts.append(
            "".join([w + " " if s else w for w, s in zip(words, spaces.tolist(), strict=True)])
        )
        spans.append(np.array([ends - lengths, ends]))
    return texts, spans


def tag_ids(
    tags: Iterable[Sequence[str]], spans: Sequence[np.ndarray], tagset: Sequence[str]
) -> list[np.ndarray]:
    index = {tag: i for i, tag in enumerate(tagset)}
    try:
        ids = [np.array([index[tag] for tag in own], np.intp) for own in tags]
    except KeyError as error:
        raise InputError(f"the tag {error} is not among the model's: {' '.join(tagset)}") from None
    if [len(own) for own in ids] != [own.shape[1] for own in spans]:
        raise ValueError("tags must have one tag for each word of each sentence")
    return ids
