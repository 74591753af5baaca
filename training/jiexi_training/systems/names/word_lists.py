"""Sort listed words into classes by what the lists say of each."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from jiexi.features.hashing import Hasher
from jiexi.features.names import WORD_LENGTHS
from jiexi.features.vocabulary import slots_of
from jiexi.text.batch import Batch
from jiexi_training.corpora.word_lists import Listed

_LEAST_CLASS = 30  # a smaller class is too rare to learn, so its words keep only their first label


def labelled_words(listed: Iterable[Listed]) -> dict[str, list[str]]:
    """For each word, in the lists' order, what they say of it: "nt company", or "ns glossed"."""
    words: dict[str, list[str]] = {}
    for item in listed:
        parts = item.kind, item.finer, "glossed" * item.glossed, "sample" * item.sample
        label = sys.intern(" ".join(filter(None, parts)))
        if label not in (labels := words.setdefault(item.word, [])):
            labels.append(label)
    return words


def word_arrays(
    words: Mapping[str, list[str]], hasher: Hasher, max_words: int
) -> dict[str, np.ndarray]:
    """A stage's `words` and `class_sizes`, from each word's labels. The first words are kept.

    A class is a length and a set of labels. The runtime finds a word by its slot, so of two that
    share one only the first is kept.
    """
    kept = [word for word in words if len(word) in WORD_LENGTHS]
    batch = Batch(kept, 1)
    starts, lengths = batch.offsets[:-1], np.diff(batch.offsets) - 1
    centred = hasher.ngram_keys(batch.codes, WORD_LENGTHS)
    keys = centred[starts + (lengths - 1) // 2, lengths - WORD_LENGTHS[0]]
    chosen = np.sort(np.unique(slots_of(keys), return_index=True)[1])[:max_words].tolist()
    classes = [(len(kept[i]), *sorted(words[kept[i]])) for i in chosen]
    sizes, members = Counter(classes), defaultdict(list)
    for i, own in zip(chosen, classes, strict=True):
        members[own if sizes[own] >= _LEAST_CLASS else (own[0], words[kept[i]][0])].append(i)
    groups = [members[own] for own in sorted(members)]
    return {
        "words": np.concatenate([keys[:0], *(np.sort(keys[group]) for group in groups)]),
        "class_sizes": np.array(list(map(len, groups)), np.uint32),
    }
