"""Yuan Lichi's BERT-BiLSTM-CRF, with plain, MFM or TLP scoring of the tags' transitions."""

from dataclasses import replace
from functools import cached_property

import torch
from torch import Tensor, nn

from jiexi.bundle.sessions import Graph
from jiexi.bundle.stages import BilstmStage
from jiexi_training.features.encoder import Encoder
from jiexi_training.features.encoder_cache import FeatureCache
from jiexi_training.systems.bilstm.settings import BilstmNetworkSettings
from jiexi_training.systems.layers import Bidirectional, dropout, pad_runs, windows
from jiexi_training.systems.model import GraphSpec, Network
from jiexi_training.systems.tagging.heads import ChainHead, MfmHead, TlpHead


class BilstmNetwork(Network):
    tables = ("embedding.weight",)
    settings: BilstmNetworkSettings

    def __init__(self, stage: BilstmStage) -> None:
        stage = replace(stage, padded=True)  # whatever it was loaded from, `graphs` are
        super().__init__(stage, settings := BilstmNetworkSettings.saved_in(stage))
        if stage.encoder:
            self._facts = stage.encoder
            self.reduce = nn.Linear(stage.encoder.width, settings.reduced_width)
        if settings.fine_tune:
            self.encoder = Encoder(settings.encoder, settings.encoder_layers)
        if settings.orders:
            self.embedding = nn.Embedding(stage.n_rows, settings.embedding_width)
            nn.init.normal_(self.embedding.weight, std=0.02 if settings.encoder else 0.3)
            self.mix = nn.Linear(
                len(settings.orders) * settings.embedding_width, settings.reduced_width
            )
        in_width = settings.window * settings.reduced_width
        self.lstm = Bidirectional("lstm", in_width, settings.lstm_width, 1, settings.dropout)
        # The paper's A, which all corpora train. A plain chain has it in its own matrix.
        shared = None if settings.scoring == "crf" else nn.Parameter(torch.zeros(5, 4))
        self.boundary_transitions = shared
        self.heads = nn.ModuleDict()
        for name, tags in {"main": stage.tags, **stage.other_heads}.items():
            sizes = 2 * settings.lstm_width, max(len(tags), 1)
            if settings.scoring == "crf":
                self.heads[name] = ChainHead(*sizes, tag_inside=False)
            else:
                self.heads[name] = (MfmHead if settings.scoring == "mfm" else TlpHead)(*sizes)

    def forward(
        self, inputs: list[Tensor], lengths: Tensor, head: str = "main"
    ) -> tuple[Tensor, Tensor]:
        """Score sentences that are laid end to end.

        `inputs` has the encoder's vectors [n, width], then the n-gram rows [n, n_orders], as far
        as the network uses them. Returns the scores [n, n_states] and the transitions.
        """
        settings = self.settings
        parts = [self.reduce(inputs[0])] if settings.encoder else []
        parts += [self.mix(self.embedding(inputs[-1]).flatten(1))] if settings.orders else []
        hidden = sum(parts[1:], parts[0])
        hidden = dropout(hidden, settings.dropout) if self.training else hidden
        padded, real = pad_runs(hidden, lengths)
        states = self.lstm(windows(padded, lengths, settings.window), lengths)
        scores, transitions = self.heads[head](states, self.boundary_transitions)
        return scores.flatten(0, 1).index_select(0, real), transitions

    @cached_property
    def cache(self) -> FeatureCache:
        """The frozen encoder's vectors. It is no submodule: its weights are not ours to save."""
        encoder = Encoder(self.settings.encoder, self.settings.encoder_layers)
        encoder.require_checksum(self._facts.checksum)
        return FeatureCache(encoder.to(self.device))

    def extra_graphs(self) -> dict[str, Graph]:
        if self.settings.fine_tune:
            return {"encoder": self.encoder.run}
        return {"encoder": lambda pieces: self.cache.run(pieces)} if self.settings.encoder else {}

    def graphs(self) -> dict[str, GraphSpec]:
        settings = self.settings

        def sentences(*inputs: Tensor) -> tuple[Tensor, Tensor]:
            return self.forward(list(inputs[:-1]), inputs[-1])

        def sample(size: int) -> tuple[Tensor, ...]:
            lengths = torch.tensor([size // 2 + 1, size, 1][: size % 3 + 1])
            size = int(lengths.sum())
            inputs = [torch.randn(size, self._facts.width)] if settings.encoder else []
            if settings.orders:
                shape = size, len(settings.orders)
                inputs.append(torch.randint(len(self.embedding.weight), shape, dtype=torch.int32))
            return (*inputs, lengths)

        names = ["vectors"] * bool(settings.encoder) + ["rows"] * bool(settings.orders)
        inputs = dict.fromkeys([*names, "lengths"], (0,))
        return {"network": GraphSpec(sentences, {**inputs}, ["scores", "transitions"], sample)}
