"""The recipe keys of a window stage."""

from typing import Any, Literal

from pydantic import Field

from jiexi.bundle.stages import StageConfig
from jiexi_training.systems.settings import Amount, Count, Dropout, Flag, NetworkSettings, Size
from jiexi_training.systems.tagging.settings import TaggingSettings
from jiexi_training.systems.word_vectors import WordVectorSettings

_FOR_CHARACTERS = {
    *("unlabelled", "pretrain", "rows_by", "boundary_weight", "loss", "network.orders"),
    *("network.statistics", "network.statistics_order", "network.statistics_width"),
    "network.language",
}


class WindowNetworkSettings(NetworkSettings):
    output: Literal["gaps", "words", "joint", "tags"] = "words"
    """A score for each gap, a lattice of words, one of words and tags, or tags for given words."""
    language: Literal["zh", "en"] = "zh"
    """The language whose rules say where words and sentences may end."""
    orders: tuple[Count, ...] = (1,)
    """The lengths of the n-grams that have embeddings, where 0 is the character's kind."""
    templates: tuple[str, ...] = ("word", "first", "last", "shape")
    """The parts of a word that have embeddings, for the output `tags`."""
    embedding_width: Size = 50
    """The width of each embedding."""
    statistics: tuple[Literal["accessor_variety", "boundary_entropy"], ...] = ()
    """The features that are counted in the `unlabelled` text."""
    statistics_order: Count = 2
    """The length of the n-grams that those features describe."""
    statistics_width: Size = 8
    """The width of each of those features' embeddings."""
    windows: tuple[Size, ...] = (5,)
    """How many neighbouring positions each layer reads."""
    widths: tuple[Size, ...] = (300,)
    """The width of each layer's output."""
    activation: Literal["relu", "relu6", "sigmoid", "hardtanh"] = "relu"
    """The function after each layer, of which only `relu6` allows an integer graph."""
    residual: Flag = False
    """Add a layer's input to its output wherever the two are equally wide."""
    dropout: Dropout = 0.0
    """The dropout on each layer's input."""

    @property
    def all_orders(self) -> list[int]:
        return sorted({*self.orders, *([self.statistics_order] if self.statistics else [])})

    @property
    def reach(self) -> tuple[int, int]:
        """How many rows to the left and to the right an output sees."""
        return sum(w // 2 for w in self.windows), sum((w - 1) // 2 for w in self.windows)


class WindowSettings(TaggingSettings, WordVectorSettings):
    unlabelled: tuple[str, ...] = ()
    """Plain text for `pretrain` and `network.statistics`."""
    pretrain: Flag = False
    """Start the characters' embeddings from counts over the `unlabelled` text."""
    rows_by: Literal["count", "gain"] = "count"
    """Give the rows to the commonest n-grams, or to those that tell most about boundaries."""
    boundary_weight: Amount = 1.0
    """The cost of a missed boundary against a false one, for the output `gaps`."""
    network: WindowNetworkSettings = Field(default_factory=WindowNetworkSettings)
    """The shape of the window network, where a key that is left out comes from `init`."""

    @classmethod
    def fine_tuning(cls, config: StageConfig) -> dict[str, Any]:
        deep = WindowNetworkSettings.saved_in(config).output == "joint"
        return super().fine_tuning(config) | {"learning_rate": 0.002 if deep else 0.01}

    @classmethod
    def idle_keys(cls, task: str) -> set[str]:
        own = (
            _FOR_CHARACTERS if task == "tag" else {"network.templates", "vectors", "vectors_width"}
        )
        return super().idle_keys(task) | own
