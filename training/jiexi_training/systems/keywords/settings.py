"""The recipe keys of a keywords stage."""

from typing import Any

from pydantic import Field

from jiexi.bundle.stages import StageConfig
from jiexi_training.systems.settings import (
    Amount,
    Count,
    Dropout,
    NetworkSettings,
    Size,
    StageSettings,
)


class KeywordNetworkSettings(NetworkSettings):
    width: Size = 48
    """The width of the hidden layer."""
    dropout: Dropout = 0.05
    """The dropout on the features."""


class KeywordSettings(StageSettings):
    documents: tuple[str, ...] = ()
    """The unlabelled corpora in which words and phrases are counted, unless `init` has counts."""
    max_counted: Count = 100_000
    """How many of the commonest words and phrases keep their counts, at five bytes each."""
    bias_penalty: Amount = 6.0
    """The L2 penalty on the biases that single words and phrases learn."""
    network: KeywordNetworkSettings = Field(default_factory=KeywordNetworkSettings)
    """The shape of the ranker, where a key that is left out comes from `init`."""

    def corpora(self) -> list[str]:
        return [*super().corpora(), *self.documents]

    @classmethod
    def fine_tuning(cls, config: StageConfig) -> dict[str, Any]:
        return {"max_rows": config.n_rows + 20_000, "min_count": [2], "epochs": 5}

    @classmethod
    def idle_keys(cls, task: str) -> set[str]:
        return {"feature_dropout", "rare_dropout"}
