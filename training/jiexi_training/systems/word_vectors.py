"""Start word embeddings from a file of vectors, or from segmented text."""

from pathlib import Path

import numpy as np
import torch

from jiexi.errors import InputError
from jiexi.features.hashing import Hasher
from jiexi.features.vocabulary import FIRST_ROW, Vocabulary
from jiexi.text.files import read_lines
from jiexi_training.corpora.readers import Example
from jiexi_training.features.encoder import Encoder
from jiexi_training.features.encoder_cache import FeatureCache
from jiexi_training.features.layout import Layout
from jiexi_training.features.unlabelled import pretrain_embeddings
from jiexi_training.features.vocabulary import choose_keys
from jiexi_training.systems.settings import Flag, StageSettings
from jiexi_training.systems.trainer import Job


class WordVectorSettings(StageSettings):
    """The recipe keys of a stage whose words can start from pretrained vectors."""

    vectors: str | None = None
    """A file of word vectors in GloVe's or word2vec's text format, the commonest words first."""
    unlabelled: tuple[str, ...] = ()
    """Segmented corpora for `pretrain`."""
    pretrain: Flag = False
    """Without `vectors`, start the words' embeddings from counts over the `unlabelled` corpora."""

    def corpora(self) -> list[str]:
        return [*super().corpora(), *self.unlabelled, *filter(None, [self.vectors])]


def pretrained_words(
    job: Job[WordVectorSettings], hasher: Hasher, keys: np.ndarray, width: int
) -> tuple[np.ndarray, torch.Tensor | None]:
    """Add pretrained words to `keys`, up to the recipe's `max_rows`.

    Returns the keys, and a vector of unit variance for each row: zero where none is known.
    """
    recipe = job.recipe
    if recipe.vectors:
        path = job.data.paths(job.data.corpus(recipe.vectors).path)[0]
        words, vectors = read_vectors(path, width)
        own_keys = keys_of(hasher, [Example(words)])
        # The file lists the most frequent words first.
        keys = np.concatenate([keys, own_keys])
        keys = choose_keys([], [1], recipe.max_rows, keys)[
            : max(recipe.max_rows, len(keys) - len(words))
        ]
        table = np.zeros((FIRST_ROW + len(keys), width), np.float32)
        table[Vocabulary(keys).rows(own_keys)[::-1]] = vectors[::-1] / vectors.std()
        table[:FIRST_ROW] = 0
        return keys, torch.from_numpy(table)
    if recipe.pretrain:
        if not recipe.unlabelled:
            raise job.fail("pretrain needs segmented corpora as `unlabelled`")
        own_keys = keys_of(
            hasher, [e for name in recipe.unlabelled for e in job.data.examples(name)]
        )
        keys = choose_keys([own_keys], [5], recipe.max_rows, keys)
        vocabulary = Vocabulary(keys)
        return keys, pretrain_embeddings(vocabulary.rows(own_keys), len(vocabulary), width)
    return keys, None


def keys_of(hasher: Hasher, examples: list[Example]) -> np.ndarray:
    layout = Layout(examples, 1)
    return hasher.word_keys(layout.codes, layout.starts, layout.ends, ["word"])[:, 0]


def read_vectors(path: Path, width: int) -> tuple[list[str], np.ndarray]:
    """GloVe's text format, or word2vec's, which adds a first line of two counts."""
    words, vectors = [], []
    for number, line in enumerate(read_lines(path), 1):
        fields = line.split()
        if fields and not (number == 1 and len(fields) == 2):
            try:
                vectors.append(np.array(fields[1:], np.float32).reshape(width))
            except ValueError:
                raise InputError(
                    f"{path}, line {number}: expected a word and {width} numbers"
                ) from None
            words.append(fields[0])
    if not words:
        raise InputError(f"{path}: the file holds no vectors")
    return words, np.stack(vectors)


def vector_words(job: Job[WordVectorSettings]) -> list[str]:
    """The words that `pretrained_words` may have added."""
    if job.recipe.vectors:
        path = job.data.paths(job.data.corpus(job.recipe.vectors).path)[0]
        return [fields[0] for line in read_lines(path) if (fields := line.split(None, 1))]
    examples = (example for name in job.recipe.unlabelled for example in job.data.examples(name))
    return list(dict.fromkeys(word for example in examples for word in example.words))


def encoder_vectors(name: str, n_layers: int, words: list[str], width: int) -> torch.Tensor:
    """Each word alone through a pretrained encoder, reduced to its principal components."""
    encoder = Encoder(name, n_layers)
    pieces = [encoder.pieces.encode(word[: encoder.max_chars])[0] for word in words]
    cache = FeatureCache(encoder)
    cache.fill(pieces)
    vectors = torch.tensor(np.stack([cache[own].mean(axis=0, dtype=np.float32) for own in pieces]))
    vectors -= vectors.mean(dim=0)
    reduced = vectors @ torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -width:]
    reduced /= reduced.std(dim=0).sqrt()  # half whitened: the first components matter less
    return reduced / reduced.std()
