"""The recipe keys of a names stage."""

from typing import Any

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


class NamesNetworkSettings(NetworkSettings):
    character_width: Size = 64
    """The width of a character's embedding."""
    gram_width: Size = 16
    """The width of the embedding of two or three characters together."""
    mark_width: Size = 8
    """The width of the embedding of a character's shape, and of a listed word's class."""
    width: Size = 96
    """The width of each layer."""
    dilations: tuple[Size, ...] = (1, 1, 2, 4, 2)
    """For each layer, how far apart the three positions are that it reads."""
    encoded: Flag = False
    """Also read the vectors of the cut stage's pretrained encoder."""
    characters_from: str = ""
    """The name or folder of a pretrained encoder, whose embeddings start those of characters."""
    dropout: Dropout = 0.1
    """The dropout on the embeddings and the encoder's vectors."""

    def pretrained_encoder(self) -> str:
        return self.characters_from


class NamesSettings(HeadSettings):
    word_lists: tuple[str, ...] = ()
    """The word lists that the stage carries, the best first."""
    max_words: Count = 300_000
    """How many of the listed words the stage keeps."""
    derive: Flag = False
    """Mark dates, times, money, percentages and bracketed titles in every corpus, by patterns."""
    repeats: dict[str, Size] = Field(default_factory=dict)
    """For each rare label, how many times a sentence that has it is counted in its corpus."""
    incomplete: tuple[str, ...] = ()
    """Training corpora that often leave a name out; one that the others always mark is excused."""
    more_dev: tuple[str, ...] = ()
    """Further dev corpora, whose scores are averaged with that of `dev`."""
    held_out: tuple[str, ...] = ()
    """Corpora for scoring; a training sentence that shares a long clause with one is dropped."""
    variation: Chance = 0.0
    """The chance that a sentence is taught with other names; half of it crops a sentence."""
    rolls: Chance = 0.0
    """The chance that a sentence with a person gets a copy that has many, with no mark between."""
    keep: Flag = True
    """With `init`, hold on to what that model finds wherever the corpora do not say otherwise."""
    network: NamesNetworkSettings = Field(default_factory=NamesNetworkSettings)
    """The shape of the network, where a key that is left out comes from `init`."""

    @classmethod
    def fine_tuning(cls, config: StageConfig) -> dict[str, Any]:
        return super().fine_tuning(config) | {
            "learning_rate": 0.002,
            "min_count": [1, 2],
            "batch_size": 150,
        }

    def corpora(self) -> list[str]:
        return [*super().corpora(), *self.word_lists]

    def dev_corpora(self) -> list[str]:
        return [*super().dev_corpora(), *self.more_dev]

    def scoring_corpora(self) -> list[str]:
        return [*self.dev_corpora(), *self.held_out]
