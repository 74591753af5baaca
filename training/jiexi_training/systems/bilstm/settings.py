"""The recipe keys of a bilstm stage."""

from typing import Any, Literal

from pydantic import Field

from jiexi.bundle.stages import StageConfig
from jiexi_training.systems.settings import Count, Dropout, Flag, NetworkSettings, Size
from jiexi_training.systems.tagging.settings import TaggingSettings


class BilstmNetworkSettings(NetworkSettings):
    encoder: str = "google-bert/bert-base-chinese"
    """The name or folder of a BERT-like encoder, or an empty string for none."""
    encoder_layers: Count = 8
    """How many of the encoder's first layers are used."""
    fine_tune: Flag = False
    """Train the encoder too, at a rate of 2e-5, instead of caching its vectors."""
    reduced_width: Size = 128
    """The width that each character's vector is reduced to."""
    orders: tuple[Count, ...] = ()
    """The lengths of the n-grams whose embeddings are added to the reduced vectors."""
    embedding_width: Size = 16
    """The width of each n-gram's embedding."""
    window: Size = 5
    """How many neighbouring vectors the BiLSTM reads at each step."""
    lstm_width: Size = 128
    """The width of each direction of the BiLSTM."""
    scoring: Literal["crf", "mfm", "tlp"] = "mfm"
    """Score tags by a plain chain, the Markov family model or tree-like probability."""
    dropout: Dropout = 0.5
    """The dropout before and after the BiLSTM."""

    def pretrained_encoder(self) -> str:
        return self.encoder


class BilstmSettings(TaggingSettings):
    network: BilstmNetworkSettings = Field(default_factory=BilstmNetworkSettings)
    """The shape of the BiLSTM-CRF, where a key that is left out comes from `init`."""

    @classmethod
    def fine_tuning(cls, config: StageConfig) -> dict[str, Any]:
        return super().fine_tuning(config) | {"learning_rate": 0.0005, "epochs": 6}
