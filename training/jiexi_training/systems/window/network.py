"""The window network of Zheng, Chen and Xu, "Deep Learning for Chinese Word Segmentation and POS
Tagging" (EMNLP 2013), with any number of layers."""

from typing import Any

import torch
from torch import Tensor, nn

from jiexi.bundle.stages import WindowStage
from jiexi_training.features.unlabelled import N_BUCKETS
from jiexi_training.systems.layers import dropout
from jiexi_training.systems.model import GraphSpec, Network
from jiexi_training.systems.tagging.heads import ChainHead
from jiexi_training.systems.window.settings import WindowNetworkSettings

_ACTIVATIONS = {
    "relu": torch.relu,
    "relu6": nn.functional.relu6,
    "sigmoid": torch.sigmoid,
    "hardtanh": nn.functional.hardtanh,
}
_STATISTICS = {"accessor_variety": (0, 1), "boundary_entropy": (2, 3)}


class WindowLayer(nn.Module):
    """A linear layer over each window of rows, as one product per offset, which copies nothing."""

    def __init__(self, window: int, in_width: int, out_width: int) -> None:
        super().__init__()
        bound = (3 / (window * in_width)) ** 0.5
        self.weight = nn.Parameter(torch.empty(window, in_width, out_width).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(out_width))
        self.window = window

    def forward(self, rows: Tensor) -> Tensor:
        """[n, in_width] -> [n - window + 1, out_width]"""
        total: Tensor = self.bias
        for offset in range(self.window):
            total = torch.addmm(total, self.at(rows, offset), self.weight[offset])
        return total

    def at(self, rows: Tensor, offset: int) -> Tensor:
        return rows if self.window == 1 else rows[offset : offset - self.window + 1 or None]


class WindowNetwork(Network):
    tables = ("embedding.weight",)
    settings: WindowNetworkSettings
    buckets: Tensor

    def __init__(self, stage: WindowStage) -> None:
        super().__init__(stage, settings := WindowNetworkSettings.saved_in(stage))
        by_word = settings.output == "tags"
        self.n_rows = stage.n_rows
        self.n_columns = len(settings.templates if by_word else settings.all_orders)
        self.embedding = nn.Embedding(stage.n_embedded, settings.embedding_width)
        nn.init.normal_(self.embedding.weight, std=0.02)
        width = len(settings.templates if by_word else settings.orders) * settings.embedding_width
        if settings.statistics:
            # Each side of each statistic has its own N_BUCKETS rows of one table.
            n_tables = 2 * len(settings.statistics)
            self.register_buffer("buckets", torch.zeros(self.n_rows, n_tables, dtype=torch.uint8))
            self.statistics = nn.Embedding(n_tables * N_BUCKETS, settings.statistics_width)
            width += n_tables * settings.statistics_width
        self.in_width = width
        self.layers = nn.ModuleList()
        for window, out_width in zip(settings.windows, settings.widths, strict=True):
            self.layers.append(WindowLayer(window, width, out_width))
            width = out_width
        self.heads = nn.ModuleDict()
        for name, tags in {"main": stage.tags, **stage.other_heads}.items():
            if settings.output in ("gaps", "tags"):
                self.heads[name] = nn.Linear(width, max(len(tags), 1))
            else:
                self.heads[name] = ChainHead(width, max(len(tags), 1), tag_inside=True)

    def set_statistics(self, buckets: Tensor) -> None:
        """Take the wanted columns of `neighbour_statistics`."""
        columns = [column for name in self.settings.statistics for column in _STATISTICS[name]]
        self.buckets.copy_(buckets[:, columns] + torch.arange(len(columns)) * N_BUCKETS)

    def forward(self, rows: Tensor, head: str = "main") -> Any:
        """[n, n_columns] rows -> scores for those with a full window; a lattice's transitions."""
        settings = self.settings
        hidden = self._embed(rows)
        for layer in self.layers:
            assert isinstance(layer, WindowLayer)
            output = _ACTIVATIONS[settings.activation](layer(self._drop(hidden)))
            if settings.residual and layer.weight.shape[1] == layer.weight.shape[2]:
                output = output + layer.at(hidden, layer.window // 2)
            hidden = output
        return self.heads[head](hidden)

    def _drop(self, hidden: Tensor) -> Tensor:
        return dropout(hidden, self.settings.dropout) if self.training else hidden

    def _embed(self, rows: Tensor) -> Tensor:
        settings = self.settings
        if not settings.statistics:
            return self.embedding(rows).reshape(-1, self.in_width)
        embedded = rows[:, [settings.all_orders.index(order) for order in settings.orders]]
        # Rows past the table belong to n-grams that only have statistics.
        embedded = embedded * (embedded < self.embedding.num_embeddings)
        counted = rows[:, settings.all_orders.index(settings.statistics_order)]
        buckets = self.buckets.index_select(0, counted).long()
        return torch.cat(
            [self.embedding(embedded).flatten(1), self.statistics(buckets).flatten(1)], 1
        )

    def graphs(self) -> dict[str, GraphSpec]:
        def sample(size: int) -> tuple[Tensor]:
            shape = (size + sum(self.settings.reach), self.n_columns)
            return (torch.randint(self.n_rows, shape, dtype=torch.int32),)

        lattice = self.settings.output in ("words", "joint")
        outputs = ["scores", "transitions"] if lattice else ["scores"]
        return {"network": GraphSpec(self.forward, {"rows": [0]}, outputs, sample)}
