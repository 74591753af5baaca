"""The cascade's tables, and the network that corrects its linear scorer's close calls."""

import torch
from torch import Tensor, nn

from jiexi.bundle.stages import WEIGHTS, CascadeStage
from jiexi.tagging.cascade import N_GAPS, STEP, WORD_BYTES, ZERO
from jiexi_training.systems.cascade.settings import CascadeNetworkSettings
from jiexi_training.systems.layers import dropout
from jiexi_training.systems.model import GraphSpec, Network

LARGEST = 127 * STEP  # of a value in a table


class CascadeNetwork(Network):
    tables = (WEIGHTS,)
    config: CascadeStage
    settings: CascadeNetworkSettings
    weights: Tensor

    def __init__(self, stage: CascadeStage) -> None:
        super().__init__(stage, settings := CascadeNetworkSettings.saved_in(stage))
        n_grains, n_orders, n_near = len(stage.grains), len(stage.orders), 2 * stage.reach
        # The linear scorer is fitted on its own, so no optimizer of the network may touch it.
        self.register_buffer(WEIGHTS, torch.zeros(stage.n_rows, N_GAPS * n_grains))
        self.characters = nn.Embedding(stage.n_characters, settings.embedding_width)
        nn.init.normal_(self.characters.weight, std=0.3)
        width = self.in_width = (
            N_GAPS * n_orders * N_GAPS * n_grains
            + n_near * n_orders * WORD_BYTES.shape[1]
            + (n_near - 1) * n_grains
            + n_near * settings.embedding_width
        )
        self.layers = nn.ModuleList()
        for out_width in settings.widths:
            self.layers.append(nn.Linear(width, out_width))
            width = out_width
        self.head = nn.Linear(width, n_grains)

    def forward(self, evidence: Tensor, characters: Tensor | None = None) -> Tensor:
        """[n, in_width] bytes -> [n, n_grains] corrections to the log-odds.

        In training the bytes stop short of the embeddings, and the `characters`' rows are given.
        """
        hidden = (evidence.float() - ZERO) * STEP
        if characters is not None:
            embedded = self.characters(characters).flatten(1).clamp(-LARGEST, LARGEST)
            hidden = dropout(torch.cat([hidden, embedded], 1), self.settings.dropout)
        for layer in self.layers:
            hidden = nn.functional.relu6(layer(hidden))
        return self.head(hidden)

    def graphs(self) -> dict[str, GraphSpec]:
        def sample(size: int) -> tuple[Tensor]:
            return (torch.randint(ZERO - 16, ZERO + 16, (size, self.in_width), dtype=torch.uint8),)

        return {"network": GraphSpec(self.forward, {"evidence": [0]}, ["corrections"], sample)}
