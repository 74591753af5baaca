"""The window network of Zheng, Chen and Xu, "Deep Learning for Chinese Word Segmentation and POS
Tagging" (EMNLP 2013), with any number of layers."""

from dataclasses import dataclass
from typing import Any, Literal

import torch
from torch import Tensor, nn

from jiexi_training.features.unlabelled import N_BUCKETS
from jiexi_training.fitting.recipe import build
from jiexi_training.systems.layers import dropout
from jiexi_training.systems.model import GraphSpec, Network
from jiexi_training.systems.tagging.heads import ChainHead

_ACTIVATIONS = {
    "relu": torch.relu,
    "relu6": nn.functional.relu6,
    "sigmoid": torch.sigmoid,
    "hardtanh": nn.functional.hardtanh,
}
_STATISTICS = {"accessor_variety": (0, 1), "boundary_entropy": (2, 3)}


@dataclass(frozen=True, kw_only=True)
class WindowConfig:
    # gaps: one score a boundary. words, joint: the lattice, without and with tags.
    # tags: one score a tag, over words whose boundaries are fixed.
    output: Literal["gaps", "words", "joint", "tags"] = "words"
    orders: tuple[int, ...] = (1,)  # the n-grams that have embeddings; 0 is the character's kind
    templates: tuple[str, ...] = ("word", "first", "last", "shape")  # the same, for `tags`
    embedding_width: int = 50
    statistics: tuple[Literal["accessor_variety", "boundary_entropy"], ...] = ()
    statistics_order: int = 2
    statistics_width: int = 8
    windows: tuple[int, ...] = (5,)
    widths: tuple[int, ...] = (300,)
    activation: Literal["relu", "relu6", "sigmoid", "hardtanh"] = "relu"
    residual: bool = False  # between layers of equal width
    dropout: float = 0.0

    @property
    def all_orders(self) -> list[int]:
        return sorted({*self.orders, *([self.statistics_order] if self.statistics else [])})

    @property
    def reach(self) -> list[int]:
        """How many rows to the left and to the right an output sees."""
        return [sum(w // 2 for w in self.windows), sum((w - 1) // 2 for w in self.windows)]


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
    buckets: Tensor

    def __init__(self, stage: dict[str, Any]) -> None:
        super().__init__()
        self.config = config = build(WindowConfig, stage["network"])
        by_word = config.output == "tags"
        self.n_rows = stage["n_rows"]
        self.n_columns = len(config.templates if by_word else config.all_orders)
        self.embedding = nn.Embedding(stage["n_embedded"], config.embedding_width)
        nn.init.normal_(self.embedding.weight, std=0.02)
        width = len(config.templates if by_word else config.orders) * config.embedding_width
        if config.statistics:
            # Each side of each statistic has its own N_BUCKETS rows of one table.
            n_tables = 2 * len(config.statistics)
            self.register_buffer("buckets", torch.zeros(self.n_rows, n_tables, dtype=torch.uint8))
            self.statistics = nn.Embedding(n_tables * N_BUCKETS, config.statistics_width)
            width += n_tables * config.statistics_width
        self.in_width = width
        self.layers = nn.ModuleList()
        for window, out_width in zip(config.windows, config.widths, strict=True):
            self.layers.append(WindowLayer(window, width, out_width))
            width = out_width
        self.heads = nn.ModuleDict()
        for name, tags in {"main": stage["tags"], **stage["other_heads"]}.items():
            if config.output in ("gaps", "tags"):
                self.heads[name] = nn.Linear(width, max(len(tags), 1))
            else:
                self.heads[name] = ChainHead(width, max(len(tags), 1), tag_inside=True)

    def set_statistics(self, buckets: Tensor) -> None:
        """Take the wanted columns of `neighbour_statistics`."""
        columns = [column for name in self.config.statistics for column in _STATISTICS[name]]
        self.buckets.copy_(buckets[:, columns] + torch.arange(len(columns)) * N_BUCKETS)

    def forward(self, rows: Tensor, head: str = "main") -> Any:
        """[n, n_columns] rows -> scores for those with a full window; a lattice's transitions."""
        config = self.config
        hidden = self._embed(rows)
        for layer in self.layers:
            assert isinstance(layer, WindowLayer)
            output = _ACTIVATIONS[config.activation](layer(self._drop(hidden)))
            if config.residual and layer.weight.shape[1] == layer.weight.shape[2]:
                output = output + layer.at(hidden, layer.window // 2)
            hidden = output
        return self.heads[head](hidden)

    def _drop(self, hidden: Tensor) -> Tensor:
        return dropout(hidden, self.config.dropout) if self.training else hidden

    def _embed(self, rows: Tensor) -> Tensor:
        config = self.config
        if not config.statistics:
            return self.embedding(rows).reshape(-1, self.in_width)
        embedded = rows[:, [config.all_orders.index(order) for order in config.orders]]
        # Rows past the table belong to n-grams that only have statistics.
        embedded = embedded * (embedded < self.embedding.num_embeddings)
        counted = rows[:, config.all_orders.index(config.statistics_order)]
        buckets = self.buckets.index_select(0, counted).long()
        return torch.cat(
            [self.embedding(embedded).flatten(1), self.statistics(buckets).flatten(1)], 1
        )

    def graphs(self) -> dict[str, GraphSpec]:
        def sample(size: int) -> tuple[Tensor]:
            shape = (size + sum(self.config.reach), self.n_columns)
            return (torch.randint(self.n_rows, shape, dtype=torch.int32),)

        lattice = self.config.output in ("words", "joint")
        outputs = ["scores", "transitions"] if lattice else ["scores"]
        return {"network": GraphSpec(self.forward, {"rows": [0]}, outputs, sample)}
