"""Liang, Xu and Zhao, "Combining Word-Level and Character-Level Representations for Relation
Classification of Informal Text" (RepL4NLP 2017)."""

from dataclasses import dataclass
from typing import Any, Literal

import torch
from torch import Tensor, nn

from jiexi.relations.features import FARTHEST, N_MARKERS
from jiexi_training.fitting.recipe import build
from jiexi_training.systems.layers import Bidirectional, dropout, pad_runs, windows
from jiexi_training.systems.model import GraphSpec, Network


@dataclass(frozen=True, kw_only=True)
class RelationConfig:
    segmenter: str = ""  # the model that cuts the words; empty for spaces and punctuation
    words: bool = True
    chars: bool = True
    highway: bool = True
    word_width: int = 50
    encoder: str = ""  # a pretrained encoder, to take `encoder_width` more for each word from
    encoder_layers: int = 2
    encoder_width: int = 0
    freeze_words: bool = False
    distance_width: int = 0
    cell: Literal["gru", "lstm"] = "gru"
    word_state_width: int = 100
    pooling: Literal["final", "entities"] = "final"
    char_width: int = 30
    filter_sizes: tuple[int, ...] = (2, 3, 4)
    n_filters: int = 32
    char_state_width: int = 64
    input_dropout: float = 0.3
    dropout: float = 0.5
    label_smoothing: float = 0.0


class RelationNetwork(Network):
    def __init__(self, stage: dict[str, Any]) -> None:
        super().__init__()
        self.config = config = build(RelationConfig, stage["network"])
        self._inputs: list[str] = stage["inputs"]
        self._n_rows = {"words": stage["n_rows"], "chars": stage["n_chars"]}
        width = 0
        if config.words:
            in_width = config.word_width + config.encoder_width
            self.words = nn.Embedding(stage["n_rows"], in_width)
            self.words.weight.data.mul_(0.1)
            self.words.requires_grad_(not config.freeze_words)
            self.word_roles = nn.Embedding(1 + N_MARKERS, in_width)
            self.word_roles.weight.data[0] = 0
            if config.distance_width:
                self.distances = nn.Embedding(2 * FARTHEST + 1, config.distance_width)
            in_width += 2 * config.distance_width
            self.word_states = Bidirectional(config.cell, in_width, config.word_state_width, 1, 0)
            width = config.word_state_width
            if config.pooling == "entities":
                self.pooled = nn.Linear(8 * width + 2 * in_width, 2 * width)
                width *= 2
        if config.chars:
            self.chars = nn.Embedding(stage["n_chars"], config.char_width)
            self.char_roles = nn.Embedding(1 + N_MARKERS, config.char_width)
            self.char_roles.weight.data[0] = 0
            self.filters = nn.ModuleList(
                nn.Linear(size * config.char_width, config.n_filters)
                for size in config.filter_sizes
            )
            in_width = len(config.filter_sizes) * config.n_filters
            self.char_states = nn.GRU(in_width, config.char_state_width, batch_first=True)
            width += config.char_state_width
        if config.highway:
            self.transform, self.gate = nn.Linear(width, width), nn.Linear(width, width)
            self.gate.bias.data -= 1
        self.heads = nn.ModuleDict({"main": nn.Linear(width, len(stage["labels"]))})

    def forward(self, *inputs: Tensor) -> Tensor:
        """The fields of `Sequences` that the stage lists as its inputs -> [n_pairs, n_labels]"""
        config = self.config
        parts = [self._word_branch(*inputs[:2])] if config.words else []
        parts += [self._char_branch(*inputs[-2:])] if config.chars else []
        hidden = torch.cat(parts, dim=1)
        if config.highway:
            gate = self.gate(hidden).sigmoid()
            hidden = gate * self.transform(hidden).tanh() + (1 - gate) * hidden
        return self.heads["main"](self._drop(hidden, config.dropout))

    def _drop(self, values: Tensor, rate: float) -> Tensor:
        return dropout(values, rate) if self.training else values

    def _word_branch(self, lengths: Tensor, words: Tensor) -> Tensor:
        config = self.config
        words, _ = pad_runs(words, lengths)  # [sentence, word, 4]
        vectors = self._drop(self.words(words[:, :, 0]), config.input_dropout)
        vectors = vectors + self.word_roles(words[:, :, 1])
        if config.distance_width:
            vectors = torch.cat([vectors, self.distances(words[:, :, 2:]).flatten(2)], dim=2)
        states = self.word_states(vectors, lengths)
        if config.pooling == "final":
            ahead, back = states.chunk(2, dim=2)
            return _last(ahead, lengths) + back[:, 0]
        real = torch.arange(words.shape[1], device=words.device) < lengths[:, None]
        from_head, from_tail = words[:, :, 2] - FARTHEST, words[:, :, 3] - FARTHEST
        is_word = words[:, :, 1] == 0
        spans = [from_head == 0, from_tail == 0]
        parts = [
            _highest(states, real & mask) for mask in [real, from_head * from_tail <= 0, *spans]
        ]
        parts += [_highest(vectors, real & is_word & mask) for mask in spans]
        return self.pooled(self._drop(torch.cat(parts, dim=1), config.dropout)).tanh()

    def _char_branch(self, lengths: Tensor, chars: Tensor) -> Tensor:
        vectors = self.chars(chars[:, 0]) + self.char_roles(chars[:, 1])
        padded, _ = pad_runs(self._drop(vectors, self.config.input_dropout / 2), lengths)
        sized = zip(self.config.filter_sizes, self.filters, strict=True)
        features = torch.cat(
            [layer(windows(padded, lengths, size)) for size, layer in sized], dim=2
        )
        return _last(self.char_states(features.tanh())[0], lengths)

    def graphs(self) -> dict[str, GraphSpec]:
        def sample(size: int) -> tuple[Tensor, ...]:
            inputs = []
            for name in self._inputs[1::2]:
                lengths = torch.randint(N_MARKERS + 1, N_MARKERS + 2 + size, (size % 5 + 1,))
                tops = [self._n_rows[name], 2] + [2 * FARTHEST + 1] * 2 * (name == "words")
                items = torch.stack([torch.randint(top, (int(lengths.sum()),)) for top in tops], 1)
                items[lengths.cumsum(0) - 1, 1:] = torch.tensor(
                    [0, FARTHEST, FARTHEST][: len(tops) - 1]
                )
                inputs += [lengths, items]
            return tuple(inputs)

        inputs = dict.fromkeys(self._inputs, (0,))
        return {"network": GraphSpec(self.forward, {**inputs}, ["scores"], sample)}


def _last(states: Tensor, lengths: Tensor) -> Tensor:
    """Each sequence's state at its own last step."""
    firsts = torch.arange(states.shape[0], device=states.device) * states.shape[1]
    return states.flatten(0, 1).index_select(0, firsts + lengths - 1)


def _highest(values: Tensor, mask: Tensor) -> Tensor:
    """The maximum over the steps that the mask keeps, which must be at least one."""
    return (values + (mask.float()[:, :, None] - 1) * 1e4).amax(dim=1)
