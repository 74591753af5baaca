"""Start word embeddings from a file of vectors, or from segmented text."""

import numpy as np
import torch

from jiexi.features.hashing import Hasher
from jiexi.features.vocabulary import FIRST_ROW, Vocabulary
from jiexi_training.corpora.examples import Example
from jiexi_training.features.encoder import Encoder
from jiexi_training.features.encoder_cache import FeatureCache
from jiexi_training.features.layout import Layout
from jiexi_training.features.unlabelled import pretrain_embeddings
from jiexi_training.features.vector_files import read_vectors
from jiexi_training.features.vocabulary import choose_keys
from jiexi_training.systems.settings import Count, Flag, StageSettings
from jiexi_training.systems.trainer import Job


class WordVectorSettings(StageSettings):
    """The recipe keys of a stage whose words can start from pretrained vectors."""

    vectors: str | None = None
    """A file of word vectors in GloVe's or word2vec's text format, the commonest words first."""
    vectors_width: Count = 0
    """The width of those vectors, if it is more than the embeddings', to which they are reduced."""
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
        words, vectors = _recipe_vectors(job, recipe.vectors, width)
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


def _recipe_vectors(
    job: Job[WordVectorSettings], name: str, width: int
) -> tuple[list[str], np.ndarray]:
    corpus = job.data.corpus(name)
    path, *others = job.data.paths(corpus.path)
    if others:
        raise job.fail(f"vectors must be one file, and {corpus.path} matches {1 + len(others)}")
    words, vectors = read_vectors(path, max(job.recipe.vectors_width, width), corpus.encoding)
    if vectors.shape[1] > width:  # keep the principal components
        vectors = vectors - vectors.mean(axis=0)
        vectors = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -width:]
    return words, vectors


def vector_words(job: Job[WordVectorSettings], width: int) -> list[str]:
    """The words that `pretrained_words` may have added."""
    if job.recipe.vectors:
        return _recipe_vectors(job, job.recipe.vectors, width)[0]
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
