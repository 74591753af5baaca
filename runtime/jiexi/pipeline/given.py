"""Check the words and tags that a caller brings, and lay the words out as text."""

from collections.abc import Iterable, Sequence
from itertools import chain, repeat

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
    texts = []
    for number, words in enumerate(sentences, 1):
        if isinstance(words, str) or not all(map(isinstance, words, repeat(str))):
            raise TypeError(f"sentence {number} must be a list of str: pass [[word, ...], ...]")
        joined = "".join(words)
        if not all(words) or list(map(str.strip, words)) != list(words) or not joined:
            raise ValueError(
                f"sentence {number} is empty, or has a word that is empty or edged with whitespace"
            )
        if not joined.isprintable() and not set(joined).isdisjoint(LINE_BREAKS):
            raise ValueError(f"sentence {number} has a word with a line break")
        texts.append(joined)
    batch = Batch(texts, 1)
    counts = np.array([len(words) for words in sentences], np.int64)
    lengths = np.fromiter(map(len, chain.from_iterable(sentences)), np.int64)
    owners, firsts = np.arange(len(counts)).repeat(counts), counts.cumsum() - counts
    places = lengths.cumsum() + owners  # of each word's last character in the batch
    spaces = _SPACED[batch.shapes[places]] & _SPACED[batch.shapes[places + 1]]
    starts = (lengths + spaces).cumsum() - lengths - spaces
    starts -= starts[firsts][owners]
    for index in np.unique(owners[spaces]).tolist():
        own = zip(sentences[index], spaces[firsts[index] :], strict=False)
        texts[index] = "".join([word + " " if space else word for word, space in own])
    spans = np.array([starts, starts + lengths])
    return texts, [
        spans[:, a : a + n] for a, n in zip(firsts.tolist(), counts.tolist(), strict=True)
    ]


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
