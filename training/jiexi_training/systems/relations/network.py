"""Liang, Xu and Zhao, "Combining Word-Level and Character-Level Representations for Relation
Classification of Informal Text" (RepL4NLP 2017)."""

import torch
from torch import Tensor, nn

from jiexi.bundle.stages import RelationStage
from jiexi.relations.features import FARTHEST, N_MARKERS
from jiexi_training.systems.layers import Bidirectional, dropout, pad_runs, windows
from jiexi_training.systems.model import GraphSpec, Network
from jiexi_training.systems.relations.settings import RelationNetworkSettings


class RelationNetwork(Network):
    tables = ("words.weight",)
    settings: RelationNetworkSettings

    def __init__(self, stage: RelationStage) -> None:
        super().__init__(stage, settings := RelationNetworkSettings.saved_in(stage))
        self._inputs = stage.inputs
        self._n_rows = {"words": stage.n_rows, "chars": stage.n_chars}
        width = 0
        if settings.words:
            in_width = settings.word_width + settings.encoder_width
            self.words = nn.Embedding(stage.n_rows, in_width)
            self.words.weight.data.mul_(0.1)
            self.words.requires_grad_(not settings.freeze_words)
            self.word_roles = nn.Embedding(1 + N_MARKERS, in_width)
            self.word_roles.weight.data[0] = 0
            if settings.distance_width:
                self.distances = nn.Embedding(2 * FARTHEST + 1, settings.distance_width)
            in_width += 2 * settings.distance_width
            self.word_states = Bidirectional(
                settings.cell, in_width, settings.word_state_width, 1, 0
            )
            width = settings.word_state_width
            if settings.pooling == "entities":
                self.pooled = nn.Linear(8 * width + 2 * in_width, 2 * width)
                width *= 2
        if settings.chars:
            self.chars = nn.Embedding(stage.n_chars, settings.char_width)
            self.char_roles = nn.Embedding(1 + N_MARKERS, settings.char_width)
            self.char_roles.weight.data[0] = 0
            self.filters = nn.ModuleList(
                nn.Linear(size * settings.char_width, settings.n_filters)
                for size in settings.filter_sizes
            )
            in_width = len(settings.filter_sizes) * settings.n_filters
            self.char_states = nn.GRU(in_width, settings.char_state_width, batch_first=True)
            width += settings.char_state_width
        if settings.highway:
            self.transform, self.gate = nn.Linear(width, width), nn.Linear(width, width)
            self.gate.bias.data -= 1
        self.heads = nn.ModuleDict({"main": nn.Linear(width, len(stage.labels))})

    def forward(self, *inputs: Tensor) -> Tensor:
        """The fields of `Sequences` that the stage lists as its inputs -> [n_pairs, n_labels]"""
        settings = self.settings
        parts = [self._word_branch(*inputs[:2])] if settings.words else []
        parts += [self._char_branch(*inputs[-2:])] if settings.chars else []
        hidden = torch.cat(parts, dim=1)
        if settings.highway:
            gate = self.gate(hidden).sigmoid()
            hidden = gate * self.transform(hidden).tanh() + (1 - gate) * hidden
        return self.heads["main"](self._drop(hidden, settings.dropout))

    def _drop(self, values: Tensor, rate: float) -> Tensor:
        return dropout(values, rate) if self.training else values

    def _word_branch(self, lengths: Tensor, words: Tensor) -> Tensor:
        settings = self.settings
        words, _ = pad_runs(words, lengths)  # [sentence, word, 4]
        vectors = self._drop(self.words(words[:, :, 0]), settings.input_dropout)
        vectors = vectors + self.word_roles(words[:, :, 1])
        if settings.distance_width:
            vectors = torch.cat([vectors, self.distances(words[:, :, 2:]).flatten(2)], dim=2)
        states = self.word_states(vectors, lengths)
        if settings.pooling == "final":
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
        return self.pooled(self._drop(torch.cat(parts, dim=1), settings.dropout)).tanh()

    def _char_branch(self, lengths: Tensor, chars: Tensor) -> Tensor:
        vectors = self.chars(chars[:, 0]) + self.char_roles(chars[:, 1])
        padded, _ = pad_runs(self._drop(vectors, self.settings.input_dropout / 2), lengths)
        sized = zip(self.settings.filter_sizes, self.filters, strict=True)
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

        inputs = {str(name): (0,) for name in self._inputs}
        return {"network": GraphSpec(self.forward, {**inputs}, ["scores"], sample)}


def _last(states: Tensor, lengths: Tensor) -> Tensor:
    """Each sequence's state at its own last step."""
    firsts = torch.arange(states.shape[0], device=states.device) * states.shape[1]
    return states.flatten(0, 1).index_select(0, firsts + lengths - 1)


def _highest(values: Tensor, mask: Tensor) -> Tensor:
    """The maximum over the steps that the mask keeps, which must be at least one."""
    return (values + (mask.float()[:, :, None] - 1) * 1e4).amax(dim=1)
