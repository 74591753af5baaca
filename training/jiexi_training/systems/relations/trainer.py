"""Train the relation classifier."""

from collections import Counter
from typing import Final

import numpy as np
import torch
from torch import Tensor

from jiexi.bundle.stages import RelationStage
from jiexi.features.hashing import Hasher
from jiexi.features.vocabulary import FIRST_ROW, Vocabulary
from jiexi.relations.examples import relation_type, reverse_label
from jiexi.relations.features import Featurizer, Sequences, find_words
from jiexi.relations.pairs import cutter, in_text_order
from jiexi_training.corpora.readers import Example
from jiexi_training.corpora.relations import RelationExample
from jiexi_training.features.folding import script_folds
from jiexi_training.features.vocabulary import NO_KEYS, choose_keys
from jiexi_training.systems.model import Model
from jiexi_training.systems.relations.network import RelationNetwork
from jiexi_training.systems.relations.settings import RelationSettings
from jiexi_training.systems.trainer import Job, Minibatch, Trainer, extended
from jiexi_training.systems.word_vectors import (
    encoder_vectors,
    keys_of,
    pretrained_words,
    vector_words,
)

NULL_LABELS = ("other", "unknown", "na", "n/a", "none", "no_relation")

_PRETRAINED_SCALE = 0.6
_WORD_INPUTS: Final = ("word_lengths", "words")
_CHAR_INPUTS: Final = ("char_lengths", "chars")


class RelationTrainer(Trainer):
    job: Job[RelationSettings]

    def __init__(self, job: Job[RelationSettings]) -> None:
        super().__init__(job)
        self.settings = settings = job.network_settings(job.recipe.network)
        if job.earlier.keys() - {"cut"} or not (settings.words or settings.chars):
            raise job.fail("a relations network follows no stage but cut, and reads words or chars")
        if any(source.head != "main" for source in job.recipe.train):
            raise job.fail("a relations network has one head, so its corpora cannot name another")
        corpora = [job.data.relations(source.corpus) for source in job.recipe.train]
        examples = [example for own in corpora for example in own]
        seen = {label for e in examples for label in (e.label, *(e.teacher_scores or ()))}
        seen |= set(map(reverse_label, seen))
        old = job.init_config(RelationStage)
        labels = extended(old.labels if old and job.recipe.keeps_labels else (), seen)
        directed = any(relation_type(label) != label for label in labels)
        inherited = job.init.arrays if job.init else {"folds": script_folds()}
        hasher = Hasher(inherited["folds"])
        cut = cutter(job.earlier["cut"].stage() if job.earlier else None)

        batch, starts, ends = find_words([example.pair for example in examples], cut)
        word_keys = hasher.word_keys(batch.codes, starts, ends, ["word"])[:, 0]
        char_keys = hasher.ngram_keys(batch.codes, [1])[:, 0]
        recipe = job.recipe
        keys = choose_keys(
            [word_keys], recipe.min_count, recipe.max_rows, inherited.get("keys", NO_KEYS)
        )
        chars = choose_keys([char_keys], [2], recipe.max_rows, inherited.get("chars", NO_KEYS))
        keys, pretrained = pretrained_words(job, hasher, keys, settings.word_width)
        arrays = {"folds": inherited["folds"], "keys": keys, "chars": chars}
        self._stage = RelationStage(
            labels=tuple(labels),
            null_label=next((label for label in labels if label.lower() in NULL_LABELS), None),
            directed=directed,
            segmenter=settings.segmenter,
            inputs=_WORD_INPUTS * settings.words + _CHAR_INPUTS * settings.chars,
            n_rows=FIRST_ROW + len(keys),
            n_chars=FIRST_ROW + len(chars),
            network=settings.model_dump(mode="json"),
        )
        self.model = Model(RelationNetwork(self._stage), arrays)
        if settings.words:
            table = self.model.network.words.weight.data
            if pretrained is not None:
                own = table[:, : settings.word_width]
                own.copy_(torch.where(pretrained != 0, _PRETRAINED_SCALE * pretrained, own))
            if settings.encoder_width and not job.init:
                text = "\n".join(["", *batch.texts])
                words = Counter(text[a:b] for a, b in zip(starts, ends, strict=True))
                listed = vector_words(job, settings.word_width)
                self._add_encoder_vectors([*words, *listed], hasher, Vocabulary(keys))
        self.start_from_init()

        self._drop = self.feature_dropout(Vocabulary(keys).rows(word_keys), FIRST_ROW + len(keys))
        featurize = Featurizer(arrays, cut)
        self.sources = [self._items(own, featurize, labels, directed) for own in corpora]

    def size(self, item: tuple[np.ndarray, ...]) -> int:
        return len(item[0])

    def dev_scores(self) -> dict[str, float]:
        scores = super().dev_scores()
        measure = "macro_f1" if self._stage.directed else "micro_f1"
        return {measure: scores[measure]}

    def loss(self, batch: Minibatch, rng: np.random.Generator) -> Tensor:
        network = self.model.network
        words, chars, labels = zip(*batch.items, strict=True)
        lengths = (np.array([len(items) for items in own]) for own in (words, chars))
        sequences = Sequences(
            next(lengths), np.concatenate(words), next(lengths), np.concatenate(chars)
        )
        sequences.words[:, 0] = self._drop(sequences.words[:, 0], rng)
        scores = network(*(network.tensor(getattr(sequences, n)) for n in self._stage.inputs))
        return torch.nn.functional.cross_entropy(
            scores, network.tensor(np.array(labels)), label_smoothing=self.settings.label_smoothing
        )

    def _add_encoder_vectors(
        self, words: list[str], hasher: Hasher, vocabulary: Vocabulary
    ) -> None:
        settings = self.settings
        rows, firsts = np.unique(
            vocabulary.rows(keys_of(hasher, [Example(words)])), return_index=True
        )
        firsts, rows = firsts[rows >= FIRST_ROW], rows[rows >= FIRST_ROW]
        vectors = encoder_vectors(
            settings.encoder,
            settings.encoder_layers,
            [words[i] for i in firsts],
            settings.encoder_width,
        )
        table = self.model.network.words.weight.data
        table[torch.from_numpy(rows).long(), settings.word_width :] = _PRETRAINED_SCALE * vectors

    @staticmethod
    def _items(
        examples: list[RelationExample], featurize: Featurizer, labels: list[str], directed: bool
    ) -> list[tuple[np.ndarray, ...]]:
        pairs = [in_text_order(e.pair) if directed else e.pair for e in examples]
        gold = np.zeros((len(pairs), len(labels)), np.float32)  # a probability for each label
        for row, e, pair in zip(gold, examples, pairs, strict=True):
            for label, score in (e.teacher_scores or {e.label: 1.0}).items():
                row[labels.index(label if pair is e.pair else reverse_label(label))] = score
        gold /= gold.sum(axis=1, keepdims=True)
        sequences = featurize(pairs)
        words = np.split(sequences.words, sequences.word_lengths.cumsum()[:-1])
        chars = np.split(sequences.chars, sequences.char_lengths.cumsum()[:-1])
        return list(zip(words, chars, gold, strict=True))
