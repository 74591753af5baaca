"""The recipe keys of a facts stage."""

import re
from typing import Any

from pydantic import Field

from jiexi.bundle.stages import StageConfig
from jiexi_training.systems.settings import (
    Amount,
    Chance,
    Count,
    Dropout,
    HeadSettings,
    NetworkSettings,
    Size,
)


class FactNetworkSettings(NetworkSettings):
    encoder: str = ""
    """A pretrained encoder, whose input embeddings give the characters theirs to start from."""
    char_width: Size = 128
    """The width of a character's embedding."""
    class_width: Size = 32
    """The width of the embedding of the listed words that start or end at a character."""
    state_width: Size = 96
    """The width of each direction of the LSTM that reads a sentence."""
    n_layers: Size = 2
    """The number of its layers."""
    pair_width: Size = 128
    """The width of the layers that read a pair of spans."""
    input_dropout: Dropout = 0.15
    """The dropout on the embeddings."""
    dropout: Dropout = 0.15
    """The dropout after each layer of the LSTM."""

    def pretrained_encoder(self) -> str:
        return self.encoder


class FactSettings(HeadSettings):
    network: FactNetworkSettings = Field(default_factory=FactNetworkSettings)
    """The shape of the network, where a key that is left out comes from `init`."""
    word_lists: tuple[str, ...] = ()
    """Dictionaries with a word, its tag and its count on each line, of which the first wins."""
    min_facts: Count = 1
    """How many examples a relation needs, or it is left out."""
    negatives: tuple[str, ...] = ()
    """Unlabelled text, whose sentences are taken to state no relation that they have no cue for."""
    n_negatives: Count = 0
    """How many of those sentences an epoch draws."""
    n_screened: Count = 0
    """How many more an epoch reads, to add the ones in which the network wrongly finds a fact."""
    cues: dict[str, re.Pattern[str]] = Field(default_factory=dict)
    """For each relation, a regular expression that nearly every sentence stating it matches.

    The bundle keeps them, and is less ready to find a relation in a sentence without its cue.
    """
    swap: Chance = 0.0
    """The chance that a span is replaced by another that has had the same role."""
    denial: Chance = 0.0
    """The chance that a clause which states a fact is also taught negated, as stating none."""
    fact_weight: Amount = 1.0
    """How much more a missed fact costs than a wrong one."""

    @classmethod
    def fine_tuning(cls, config: StageConfig) -> dict[str, Any]:
        return super().fine_tuning(config) | {"learning_rate": 0.002, "clip": 5, "swap": 0.2}

    def corpora(self) -> list[str]:
        return [*super().corpora(), *self.negatives, *self.word_lists]
