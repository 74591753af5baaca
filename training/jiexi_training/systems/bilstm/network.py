"""Yuan Lichi's BERT-BiLSTM-CRF, with plain, MFM or TLP scoring of the tags' transitions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import torch
from torch import Tensor, nn

from jiexi.bundle.sessions import Graph
from jiexi_training.features.encoder import Encoder
from jiexi_training.features.encoder_cache import FeatureCache
from jiexi_training.fitting.recipe import build
from jiexi_training.systems.layers import Bidirectional, dropout, pad_runs, windows
from jiexi_training.systems.model import GraphSpec, Network
from jiexi_training.systems.tagging.heads import ChainHead, MfmHead, TlpHead


@dataclass(frozen=True, kw_only=True)
class BilstmConfig:
    encoder: str = "google-bert/bert-base-chinese"  # a name or a folder; empty for none
    encoder_layers: int = 8
    fine_tune: bool = False
    reduced_width: int = 128
    orders: tuple[int, ...] = ()  # n-grams whose embeddings are added to the reduced vectors
    embedding_width: int = 16
    window: int = 5
    lstm_width: int = 128
    scoring: Literal["crf", "mfm", "tlp"] = "mfm"
    dropout: float = 0.5


class BilstmNetwork(Network):
    def __init__(self, stage: dict[str, Any]) -> None:
        super().__init__()
        self.config = config = build(BilstmConfig, stage["network"])
        self._facts = stage["encoder"]
        if config.encoder:
            self.reduce = nn.Linear(self._facts["width"], config.reduced_width)
        if config.fine_tune:
            self.encoder = Encoder(config.encoder, config.encoder_layers)
        if config.orders:
            self.embedding = nn.Embedding(stage["n_rows"], config.embedding_width)
            nn.init.normal_(self.embedding.weight, std=0.02 if config.encoder else 0.3)
            self.mix = nn.Linear(len(config.orders) * config.embedding_width, config.reduced_width)
        in_width = config.window * config.reduced_width
        self.lstm = Bidirectional("lstm", in_width, config.lstm_width, 1, config.dropout)
        # The paper's A, which all corpora train. A plain chain has it in its own matrix.
        shared = None if config.scoring == "crf" else nn.Parameter(torch.zeros(5, 4))
        self.boundary_transitions = shared
        self.heads = nn.ModuleDict()
        for name, tags in {"main": stage["tags"], **stage["other_heads"]}.items():
            sizes = 2 * config.lstm_width, max(len(tags), 1)
            if config.scoring == "crf":
                self.heads[name] = ChainHead(*sizes, tag_inside=False)
            else:
                self.heads[name] = (MfmHead if config.scoring == "mfm" else TlpHead)(*sizes)

    def forward(
        self, inputs: list[Tensor], lengths: Tensor, head: str = "main"
    ) -> tuple[Tensor, Tensor]:
        """Score sentences that are laid end to end.

        `inputs` has the encoder's vectors [n, width], then the n-gram rows [n, n_orders], as far
        as the network uses them. Returns the scores [n, n_states] and the transitions.
        """
        config = self.config
        parts = [self.reduce(inputs[0])] if config.encoder else []
        parts += [self.mix(self.embedding(inputs[-1]).flatten(1))] if config.orders else []
        hidden = sum(parts[1:], parts[0])
        hidden = dropout(hidden, config.dropout) if self.training else hidden
        padded, real = pad_runs(hidden, lengths)
        states = self.lstm(windows(padded, lengths, config.window), lengths)
        scores, transitions = self.heads[head](states, self.boundary_transitions)
        return scores.flatten(0, 1).index_select(0, real), transitions

    @cached_property
    def cache(self) -> FeatureCache:
        """The frozen encoder's vectors. It is no submodule: its weights are not ours to save."""
        encoder = Encoder(self.config.encoder, self.config.encoder_layers)
        encoder.require_checksum(self._facts["checksum"])
        return FeatureCache(encoder.to(self.device))

    def extra_graphs(self) -> dict[str, Graph]:
        if self.config.fine_tune:
            return {"encoder": self.encoder.run}
        return {"encoder": lambda pieces: self.cache.run(pieces)} if self.config.encoder else {}

    def graphs(self) -> dict[str, GraphSpec]:
        config = self.config

        def one_sentence(*inputs: Tensor) -> tuple[Tensor, Tensor]:
            length = torch.ones_like(inputs[0][:, 0], dtype=torch.int64).sum(0, keepdim=True)
            return self.forward(list(inputs), length)

        def sample(size: int) -> tuple[Tensor, ...]:
            inputs = [torch.randn(size, self._facts["width"])] if config.encoder else []
            if config.orders:
                shape = size, len(config.orders)
                inputs.append(torch.randint(len(self.embedding.weight), shape, dtype=torch.int32))
            return tuple(inputs)

        names = ["vectors"] * bool(config.encoder) + ["rows"] * bool(config.orders)
        inputs = dict.fromkeys(names, (0,))
        return {"network": GraphSpec(one_sentence, {**inputs}, ["scores", "transitions"], sample)}
