"""The recipe keys of a relations stage."""

from typing import Any, Literal

from pydantic import Field

from jiexi.bundle.stages import StageConfig
from jiexi_training.systems.settings import (
    Chance,
    Count,
    Dropout,
    Flag,
    HeadSettings,
    NetworkSettings,
    Size,
)
from jiexi_training.systems.word_vectors import WordVectorSettings


class RelationNetworkSettings(NetworkSettings):
    segmenter: str = ""
    """The model that cuts the words, or an empty string to split at spaces and punctuation."""
    words: Flag = True
    """Read the words, with a bidirectional recurrent layer."""
    chars: Flag = True
    """Read the characters, with convolutions and a GRU."""
    highway: Flag = True
    """Put a highway layer before the output."""
    word_width: Count = 50
    """The width of a word's embedding, which must be that of any `vectors`."""
    encoder: str = ""
    """A pretrained encoder that gives each word's embedding `encoder_width` more values."""
    encoder_layers: Count = 2
    """How many of the encoder's first layers are used."""
    encoder_width: Count = 0
    """How many principal components of the encoder's vectors are kept."""
    freeze_words: Flag = False
    """Keep the words' embeddings as they start."""
    distance_width: Count = 0
    """The width of the embedding of a word's distance to each span, or 0 for none."""
    cell: Literal["gru", "lstm"] = "gru"
    """The kind of recurrent layer that reads the words."""
    word_state_width: Count = 100
    """The width of each direction of that layer."""
    pooling: Literal["final", "entities"] = "final"
    """Take that layer's last states, or its highest over the text, each span and between them."""
    char_width: Count = 30
    """The width of a character's embedding."""
    filter_sizes: tuple[Size, ...] = (2, 3, 4)
    """How many characters each convolution reads."""
    n_filters: Count = 32
    """The number of filters of each size."""
    char_state_width: Count = 64
    """The width of the GRU that reads the convolutions."""
    input_dropout: Dropout = 0.3
    """The dropout on the words' embeddings, and twice that on the characters'."""
    dropout: Dropout = 0.5
    """The dropout before the pooling and output layers."""
    label_smoothing: Chance = 0.0
    """The share of each target that is spread over all the labels."""

    def pretrained_encoder(self) -> str:
        return self.encoder


class RelationSettings(WordVectorSettings, HeadSettings):
    network: RelationNetworkSettings = Field(default_factory=RelationNetworkSettings)
    """The shape of the classifier, where a key that is left out comes from `init`."""

    @classmethod
    def fine_tuning(cls, config: StageConfig) -> dict[str, Any]:
        thawed = {"freeze_words": False}  # new words have no vectors yet
        return super().fine_tuning(config) | {"learning_rate": 0.002, "clip": 5, "network": thawed}
