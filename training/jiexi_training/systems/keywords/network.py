"""One hidden layer over a candidate's features, plus a bias for each of its words that is known."""

import torch
from torch import Tensor, nn

from jiexi.bundle.stages import KeywordStage
from jiexi.search.keywords.features import N_FEATURES, N_TEMPLATES
from jiexi_training.systems.keywords.settings import KeywordNetworkSettings
from jiexi_training.systems.model import GraphSpec, Network


class KeywordNetwork(Network):
    tables = ("biases",)

    def __init__(self, config: KeywordStage) -> None:
        settings = KeywordNetworkSettings.saved_in(config)
        super().__init__(config, settings)
        self.dropout = nn.Dropout(settings.dropout)
        self.hidden = nn.Linear(N_FEATURES, settings.width)
        self.output = nn.Linear(settings.width, 1)
        self.biases = nn.Parameter(torch.zeros(config.n_rows, 1))

    def forward(self, features: Tensor, rows: Tensor) -> Tensor:
        """[N_FEATURES, n] and [N_TEMPLATES, n] -> [n] log-odds of being a keyword."""
        hidden = (self.hidden.weight @ self.dropout(features) + self.hidden.bias[:, None]).relu()
        scores = (self.output.weight @ hidden)[0] + self.output.bias
        return scores + nn.functional.embedding(rows, self.biases).sum(0)[:, 0]

    def graphs(self) -> dict[str, GraphSpec]:
        def sample(size: int) -> tuple[Tensor, Tensor]:
            rows = torch.randint(len(self.biases), (N_TEMPLATES, size), dtype=torch.int32)
            return torch.rand(N_FEATURES, size), rows

        spec = GraphSpec(self.forward, {"features": [1], "rows": [1]}, ["log_odds"], sample)
        return {"network": spec}
