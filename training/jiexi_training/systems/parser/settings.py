"""The recipe keys of a parser stage."""

from typing import Any, Literal

from pydantic import Field

from jiexi.bundle.stages import StageConfig
from jiexi.parsing.transitions import SLOTS
from jiexi_training.systems.settings import (
    Amount,
    Chance,
    Count,
    Dropout,
    Flag,
    NetworkSettings,
    Size,
)
from jiexi_training.systems.word_vectors import WordVectorSettings


class ParserNetworkSettings(NetworkSettings):
    decoder: Literal["transitions", "arcs"] = "transitions"
    """Build a tree step by step or, faster and over a BiLSTM, from a score for every arc."""
    templates: tuple[str, ...] = ("word",)
    """The parts of a word that have embeddings, of which any but `word` need the BiLSTM."""
    slots: tuple[str, ...] = SLOTS
    """The places on the stack, in the buffer and among their children that each step reads."""
    embedding_width: Size = 50
    """The width of the embeddings of words, tags and relations."""
    hidden_width: Size = 200
    """The width of the hidden layer."""
    activation: Literal["cube", "relu"] = "cube"
    """The function after the hidden layer."""
    dropout: Dropout = 0.5
    """The dropout after the hidden layer and after each layer of the BiLSTM."""
    input_dropout: Dropout = 0.0
    """The dropout on the words' vectors."""
    initial_scale: Amount = 0.1
    """The standard deviation that the embeddings start with."""
    lstm_layers: Count = 0
    """How many BiLSTM layers give each word its context, or 0 for plain embeddings."""
    lstm_width: Count = 64
    """The width of each direction of the BiLSTM."""
    reduced_width: Count = 0
    """Above 0, the BiLSTM also reads the cut stage's encoder, reduced to this width."""


class ParserSettings(WordVectorSettings):
    vectors_scale: Amount = 0.0
    """Above 0, the pretrained vectors start this large, so that training moves them less."""
    predicted_tags: Flag = False
    """Train on the tags that the earlier stages give, instead of the corpus's own."""
    tag_noise: Chance = 0.0
    """The chance that a training tag is swapped for another, so that the parser doubts its tags."""
    arc_loss: Amount = 0.0
    """The weight of a second loss, which teaches the BiLSTM to pick each word's head directly.

    The decoder `arcs` picks heads twice, and this weighs its first guess.
    """
    network: ParserNetworkSettings = Field(default_factory=ParserNetworkSettings)
    """The shape of the parser, where a key that is left out comes from `init`."""

    @classmethod
    def fine_tuning(cls, config: StageConfig) -> dict[str, Any]:
        own = {"learning_rate": 0.0005, "batch_size": 300, "clip": 5}
        return super().fine_tuning(config) | own
