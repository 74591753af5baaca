"""Train the BiLSTM-CRF: from a frozen encoder's cached vectors, through the encoder, or alone."""

from functools import cache

import numpy as np
import torch
from torch import Tensor

from jiexi.bundle.stages import BilstmStage
from jiexi.features.vocabulary import Vocabulary
from jiexi.features.wordpieces import pad
from jiexi.tagging.bilstm import sentence_keys, visible_in
from jiexi_training.features.encoder import Encoder
from jiexi_training.features.layout import Layout
from jiexi_training.features.vocabulary import NO_KEYS, choose_keys
from jiexi_training.systems.bilstm.network import BilstmNetwork
from jiexi_training.systems.bilstm.settings import BilstmSettings
from jiexi_training.systems.model import Model
from jiexi_training.systems.tagging.crf import lattice_loss
from jiexi_training.systems.tagging.trainer import TaggingTrainer
from jiexi_training.systems.trainer import Job, Minibatch


class BilstmTrainer(TaggingTrainer):
    job: Job[BilstmSettings]

    def __init__(self, job: Job[BilstmSettings]) -> None:
        super().__init__(job)
        self.settings = settings = job.network_settings(job.recipe.network)
        if not settings.encoder and (settings.fine_tune or not settings.orders):
            raise job.fail("without an encoder, network.orders is needed and fine_tune is not")
        texts = [example.text for own in self.sources for example in own]
        chosen = self.inherited.get("keys", NO_KEYS)
        if settings.orders:
            keys = np.concatenate([sentence_keys(self.hasher, t, settings.orders) for t in texts])
            chosen = choose_keys(list(keys.T), job.recipe.min_count, job.recipe.max_rows, chosen)
        self._vocabulary = Vocabulary(chosen)
        if settings.orders:
            rows = self._vocabulary.rows(keys)
            self._drop = self.feature_dropout(rows, len(self._vocabulary))
        encoder = Encoder(settings.encoder, settings.encoder_layers) if settings.encoder else None
        tags, other_heads = self.choose_tags(tagged=True)
        stage = BilstmStage(
            tags=tags,
            other_heads=other_heads,
            orders=settings.orders,
            n_rows=len(self._vocabulary),
            encoder=encoder.facts() if encoder else None,
            network=settings.model_dump(mode="json"),
        )
        tokenizer = {"tokenizer": encoder.tokenizer_json} if encoder else {}
        self.model = Model(BilstmNetwork(stage), {**self.arrays, "keys": chosen}, tokenizer)
        self.start_from_init()
        if encoder:
            self._windows = cache(lambda text, pieces=encoder.pieces: list(pieces.windows(text)))
            if not settings.fine_tune:
                texts += [
                    s.text for e in job.data.examples(str(job.recipe.dev)) for s in e.sentences()
                ]
                windows = (pieces for text in texts for pieces, _ in self._windows(text))
                self.model.network.to(job.device).cache.fill(windows)

    def loss(self, batch: Minibatch, rng: np.random.Generator) -> Tensor:
        network, settings = self.model.network, self.settings
        texts = [example.text for example in batch.items]
        inputs = [self._vectors(texts)] if settings.encoder else []
        if settings.orders:
            keys = np.concatenate([sentence_keys(self.hasher, t, settings.orders) for t in texts])
            inputs.append(network.tensor(self._drop(self._vocabulary.rows(keys), rng)))
        layout = Layout(batch.items, 1)
        scores, transitions = network(inputs, network.tensor(layout.lengths), batch.head)
        gold = layout.states(self.tags[batch.head])
        return lattice_loss(self.job.recipe.loss, scores, transitions, gold, layout.lengths)

    def _vectors(self, texts: list[str]) -> Tensor:
        """[n_visible_chars, width]"""
        network = self.model.network
        windows = [window for text in texts for window in self._windows(text)]
        if self.settings.fine_tune:
            pieces = pad([pieces for pieces, _ in windows])
            mask = pad([np.ones_like(pieces) for pieces, _ in windows])
            encoded = network.encoder(network.tensor(pieces), network.tensor(mask))
            vectors = torch.cat(
                [own[reads] for own, (_, reads) in zip(encoded, windows, strict=True)]
            )
        else:
            cached = [network.cache[pieces][reads] for pieces, reads in windows]
            vectors = network.tensor(np.concatenate(cached))
        return vectors[network.tensor(visible_in("".join(texts)))].float()
