"""The recipe keys of a cascade stage."""

from typing import Annotated, Any, Literal

from pydantic import Field

from jiexi.bundle.stages import StageConfig
from jiexi_training.systems.settings import Amount, Count, Dropout, NetworkSettings, Size
from jiexi_training.systems.tagging.settings import WordSettings


class CascadeNetworkSettings(NetworkSettings):
    longest: Literal[1, 2, 3] = 3
    """The length of the longest n-gram that has weights."""
    unsure: Amount = 1.5
    """The network corrects a gap whose log-odds are nearer to zero than this."""
    reach: Annotated[int, Field(strict=True, ge=2)] = 3
    """How many characters the network sees on either side of a gap."""
    embedding_width: Size = 16
    """The width of a character's embedding."""
    encoder: str = ""
    """A pretrained encoder, from whose input vectors the characters' embeddings start."""
    widths: tuple[Size, ...] = (96, 32)
    """The width of each layer's output."""
    dropout: Dropout = 0.0
    """The dropout on the network's input."""

    def pretrained_encoder(self) -> str:
        return self.encoder


class CascadeSettings(WordSettings):
    linear_epochs: Size = 2
    """The number of passes that fit the linear scorer, before the network's `epochs`."""
    linear_rate: Amount = 0.8
    """The linear scorer's learning rate, for AdaGrad."""
    folds: Annotated[Count, Field(ge=2)] = 4
    """The network learns from this many parts of the text, each scored by a fit to the others."""
    boundary_weight: Amount = 1.0
    """The cost to the network of a missed boundary, against a false one."""
    network: CascadeNetworkSettings = Field(default_factory=CascadeNetworkSettings)
    """The shape of the cascade, where a key that is left out comes from `init`."""

    @classmethod
    def fine_tuning(cls, config: StageConfig) -> dict[str, Any]:
        own = {"linear_rate": 1.0, "linear_epochs": 4, "learning_rate": 0.002, "epochs": 4}
        return super().fine_tuning(config) | own | {"batch_size": 64}
