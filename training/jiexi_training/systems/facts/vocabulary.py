"""The characters and the listed words that a facts network knows."""

import json
from collections import Counter
from collections.abc import Iterable

import numpy as np
import torch

from jiexi.features.hashing import Hasher
from jiexi.features.vocabulary import FIRST_ROW, Vocabulary, slots_of
from jiexi.relations.proposals import N_CLASSES, WORD_LENGTHS
from jiexi.text.batch import Batch, code_points
from jiexi_training.features.encoder import Encoder

_COMMON = 30  # a word with this count has another class than the rare words of its tag


def listed_words(lines: Iterable[str], hasher: Hasher) -> dict[str, np.ndarray]:
    """The arrays `words` and `classes`, from lines with a word, its tag and its count.

    The commonest tags, cut to two letters, have classes of their own, and the rest share the last.
    """
    entries: dict[str, tuple[str, int]] = {}
    for word, *fields in filter(None, map(str.split, lines)):
        if len(word) in WORD_LENGTHS and word not in entries:
            tag = next((field for field in fields if not field.isdecimal()), "")
            count = next((int(field) for field in fields if field.isdecimal()), 0)
            entries[word] = tag[:2], count
    words = sorted(entries, key=lambda word: -entries[word][1])
    worth = Counter[tuple[str, bool]]()
    for tag, count in entries.values():
        worth[tag, count >= _COMMON] += 1 + min(count, 1000) // 10
    ranks = {kind: rank for rank, (kind, _) in enumerate(worth.most_common(N_CLASSES - 2), 1)}
    kinds = ((tag, count >= _COMMON) for tag, count in map(entries.__getitem__, words))
    classes = np.array([ranks.get(kind, N_CLASSES - 1) for kind in kinds], np.uint8)
    batch, lengths = Batch(words, 1), np.array([len(word) for word in words], np.int64)
    keys = hasher.ngram_keys(batch.codes, WORD_LENGTHS)
    keys = keys[batch.offsets[:-1] + (lengths - 1) // 2, lengths - WORD_LENGTHS[0]]
    kept = np.unique(slots_of(keys), return_index=True)[1]  # the commonest word of each slot
    return {"words": keys[kept], "classes": classes[kept]}


def encoder_chars(name: str, hasher: Hasher, width: int) -> tuple[np.ndarray, torch.Tensor]:
    """The keys of an encoder's characters, and the principal components of their embeddings.

    Characters that are folded together get the mean of their embeddings.
    """
    encoder = Encoder(name, 1)
    tokens = json.loads(encoder.tokenizer_json)["model"]["vocab"]
    chars = sorted(token for token in tokens if len(token) == 1)
    keys = hasher.ngram_keys(code_points("".join(chars)), [1])[:, 0]
    kept = keys[np.unique(slots_of(keys), return_index=True)[1]]
    rows = torch.from_numpy(Vocabulary(kept).rows(keys)).long()
    own = encoder.model.get_input_embeddings().weight.detach()[[tokens[char] for char in chars]]
    vectors = torch.zeros(FIRST_ROW + len(kept), own.shape[1]).index_add_(0, rows, own)
    vectors = torch.nn.functional.normalize(vectors[FIRST_ROW:], dim=1)
    vectors -= vectors.mean(dim=0)
    reduced = vectors @ torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -width:]
    reduced /= reduced.std(dim=0).sqrt()  # half whitened: the first components matter less
    return kept, reduced / reduced.std()
