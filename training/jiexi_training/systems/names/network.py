"""Dilated convolutions over characters, after Strubell and others, "Fast and Accurate Entity
Recognition with Iterated Dilated Convolutions" (EMNLP 2017), with word lists as features."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from jiexi.bundle.stages import NAME_TABLES, NamesStage
from jiexi.features.names import COLUMNS, N_SHAPES
from jiexi_training.systems.layers import dropout
from jiexi_training.systems.model import GraphSpec, Network
from jiexi_training.systems.names.settings import NamesNetworkSettings

_RARE = -5.0  # the log-odds at which a new label starts
_COPY = 0.6
# A layer's inputs are all positive, so at the rate that suits embeddings it would saturate.
_GAIN = 0.2


class DilatedLayer(nn.Module):
    """A linear layer over a row and two others at some distance, added to a fading copy of the row.

    The copy is a residual link that can be folded into the kernel, as an integer graph needs.
    """

    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(3, width, width) * (6 * width) ** -0.5 / _GAIN)
        self.bias = nn.Parameter(torch.zeros(width))
        self.dilation = dilation

    def kernel(self) -> Tensor:
        """[out, in, 3]: the whole layer's weights."""
        kernel = self.weight * _GAIN
        kernel[1].diagonal().add_(_COPY)
        return kernel.permute(2, 1, 0)

    def forward(self, rows: Tensor) -> Tensor:
        """[n, width] -> [n - 2 * dilation, width]"""
        step = self.dilation
        if self.training:  # a convolution learns faster, and products round alike in every batch
            image, kernel = rows[None, None].permute(0, 3, 1, 2), self.kernel()[:, :, None]
            image = functional.conv2d(image, kernel, self.bias, dilation=(1, step))
            return image.permute(0, 2, 3, 1).flatten(0, 2)
        left, centre, right = rows[: -2 * step], rows[step:-step], rows[2 * step :]
        total = left @ self.weight[0] + centre @ self.weight[1] + right @ self.weight[2]
        return total * _GAIN + centre * _COPY + self.bias


class NamesNetwork(Network):
    """The head `main` gives four scores a label: its log-odds against being outside any name.

    Another head gives a character's four positions in its word, and then the word's tags.
    """

    tables = NAME_TABLES
    settings: NamesNetworkSettings

    def __init__(self, stage: NamesStage) -> None:
        super().__init__(stage, settings := NamesNetworkSettings.saved_in(stage))
        self.reach, self.vector_width = stage.reach, stage.vector_width
        self.characters = nn.Embedding(stage.n_characters, settings.character_width)
        self.grams = nn.Embedding(stage.n_rows, settings.gram_width)
        self.marks = nn.Embedding(N_SHAPES + stage.n_classes, settings.mark_width)
        self.table_widths = []  # how many of the first layer's inputs each table gives
        for table, columns, spread in zip(self._tables(), COLUMNS, (0.1, 0.02, 0.3), strict=True):
            nn.init.normal_(table.weight, std=spread)
            self.table_widths.append((columns.stop - columns.start) * table.embedding_dim)
        self.mix = nn.Linear(sum(self.table_widths), settings.width)
        nn.init.kaiming_normal_(self.mix.weight)
        if stage.vector_width:
            self.reduce = nn.Linear(stage.vector_width, settings.width, bias=False)
        self.layers = nn.ModuleList(DilatedLayer(settings.width, d) for d in settings.dilations)
        main = nn.Linear(settings.width, 4 * (len(stage.tags) - 1))
        nn.init.zeros_(main.weight)
        nn.init.constant_(main.bias, _RARE)
        others = {
            name: nn.Linear(settings.width, 4 + len(t)) for name, t in stage.other_heads.items()
        }
        self.heads = nn.ModuleDict({"main": main, **others})

    def forward(self, rows: Tensor, vectors: Tensor | None = None) -> Tensor:
        """[n, 10] rows and maybe [n, vector_width] vectors -> [n - 2 * reach, n_labels * 4]"""
        return self.heads["main"](self.hidden(rows, vectors))

    def hidden(self, rows: Tensor, vectors: Tensor | None = None) -> Tensor:
        tables = zip(self._tables(), COLUMNS, strict=True)
        embedded = torch.cat([table(rows[:, columns]).flatten(1) for table, columns in tables], 1)
        hidden = self.mix(self._drop(embedded))
        if vectors is not None:
            hidden = hidden + self.reduce(self._drop(vectors))
        hidden = functional.relu6(hidden)
        for layer in self.layers:
            hidden = functional.relu6(layer(hidden))
        return hidden

    def graphs(self) -> dict[str, GraphSpec]:
        def sample(size: int) -> tuple[Tensor, ...]:
            n = size + 2 * self.reach
            rows = [
                torch.randint(table.num_embeddings, (n, c.stop - c.start), dtype=torch.int32)
                for table, c in zip(self._tables(), COLUMNS, strict=True)
            ]
            vectors = [torch.randn(n, self.vector_width)] if self.vector_width else []
            return torch.cat(rows, 1), *vectors

        inputs = dict.fromkeys(["rows", "vectors"][: 1 + bool(self.vector_width)], (0,))
        return {"network": GraphSpec(self.forward, {**inputs}, ["scores"], sample)}

    def _tables(self) -> tuple[nn.Embedding, ...]:
        return self.characters, self.grams, self.marks

    def _drop(self, values: Tensor) -> Tensor:
        return dropout(values, self.settings.dropout) if self.training else values
