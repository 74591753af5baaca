"""Chen and Manning, "A Fast and Accurate Dependency Parser using Neural Networks" (EMNLP 2014).

With `lstm_layers`, each word's vector comes from a BiLSTM over the sentence instead, as in
Kiperwasser and Goldberg (2016). Its tag is then an input of the BiLSTM, not of the slots.
"""

import torch
from torch import Tensor, nn

from jiexi.bundle.stages import ParserStage
from jiexi.parsing.transitions import N_CORE_SLOTS, SLOTS
from jiexi_training.systems.layers import Bidirectional, dropout, pad_runs
from jiexi_training.systems.model import GraphSpec, Network
from jiexi_training.systems.parser.arc_network import ArcNetwork
from jiexi_training.systems.parser.settings import ParserNetworkSettings

_ARC_WIDTH, _FARTHEST = 64, 10


def network_for(stage: ParserStage) -> Network:
    """The network of a parser stage, which its `decoder` decides."""
    return (ArcNetwork if stage.decoder == "arcs" else ParserNetwork)(stage)


def _weights(*shape: int, scale: float) -> nn.Parameter:
    return nn.Parameter(torch.randn(shape) * scale)


class ArcScorer(nn.Module):
    """Scores every pair of words as dependent and head. It only helps to train the BiLSTM."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.roles = nn.Linear(width, 2 * _ARC_WIDTH)
        self.distances = nn.Parameter(torch.zeros(2 * _FARTHEST + 1))

    def forward(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        """[n, width] for sentences laid end to end -> [n, longest]. A root is its own head."""
        padded, real = pad_runs(self.roles(vectors), lengths)
        dependents, heads = padded.chunk(2, dim=2)
        steps = torch.arange(padded.shape[1], device=padded.device)
        distances = (steps - steps[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
        scores = dependents @ heads.transpose(1, 2) / _ARC_WIDTH**0.5 + self.distances[distances]
        return scores.masked_fill(steps >= lengths[:, None, None], -1e4).flatten(0, 1)[real]


class ParserNetwork(Network):
    tables = ("words",)
    settings: ParserNetworkSettings

    def __init__(self, stage: ParserStage) -> None:
        super().__init__(stage, settings := ParserNetworkSettings.saved_in(stage))
        self._vector_width = stage.vector_width
        width, hidden, n_slots = (
            settings.embedding_width,
            settings.hidden_width,
            len(settings.slots),
        )
        self.slots = [SLOTS.index(slot) for slot in settings.slots]
        self.label_slots = [slot - N_CORE_SLOTS for slot in self.slots if slot >= N_CORE_SLOTS]
        self.n_tags, n_relations = len(stage.tags), len(stage.relations)
        self.words = _weights(stage.n_rows, width, scale=settings.initial_scale)
        self.tag_vectors = _weights(
            2 + self.n_tags, width, scale=settings.initial_scale
        )  # null and root come first
        self.labels = _weights(1 + n_relations, width, scale=settings.initial_scale)
        word_width = 2 * settings.lstm_width if settings.lstm_layers else width
        self.special = _weights(
            2, word_width, scale=settings.initial_scale
        )  # the words null and root
        scale = (n_slots * (word_width + 2 * width)) ** -0.5
        self.word_weights = _weights(word_width, n_slots * hidden, scale=scale)
        self.label_weights = _weights(width, len(self.label_slots) * hidden, scale=scale)
        if settings.lstm_layers:
            in_width = (len(settings.templates) + 1) * width + settings.reduced_width
            self.lstm = Bidirectional(
                "lstm", in_width, settings.lstm_width, settings.lstm_layers, settings.dropout
            )
        else:
            self.tag_weights = _weights(width, n_slots * hidden, scale=scale)
        if settings.reduced_width:
            self.reduce = nn.Linear(self._vector_width, settings.reduced_width)
        self.bias = _weights(hidden, scale=0.1)
        # Shift, then a left and a right arc for each relation, so that relations can be added.
        self.output = nn.Linear(hidden, 1 + 2 * n_relations)
        if stage.other_heads:
            self.arcs = ArcScorer(word_width)

    def forward(self, vectors: Tensor, tags: Tensor, words: Tensor, labels: Tensor) -> Tensor:
        """Score states for training.

        vectors [n, width] and tags [n] are the batch's words. words [k, n_slots] index them, after
        two places for null and root. labels is [k, n_label_slots].
        """
        lookup, hidden = nn.functional.embedding, self.settings.hidden_width
        vectors = torch.cat([self.special, vectors])
        # A word fills a slot in two states on average, so multiplying first halves the work.
        total = _sum_rows(vectors @ self.word_weights, words, hidden)
        total = total + _sum_rows(self.labels @ self.label_weights, labels, hidden)
        if not self.settings.lstm_layers:
            own_tags = lookup(words, torch.cat([torch.arange(2).to(tags), tags + 2])[:, None])
            total = total + _sum_rows(
                self.tag_vectors @ self.tag_weights, own_tags[:, :, 0], hidden
            )
        return self._score(total)

    def vectors(self, lengths: Tensor, rows: Tensor, tags: Tensor, *encoded: Tensor) -> Tensor:
        """[n, width] for the words of sentences that are laid end to end."""
        lookup, settings = nn.functional.embedding, self.settings
        if not settings.lstm_layers:
            return self._drop(lookup(rows[:, 0], self.words), settings.input_dropout)
        parts = [lookup(rows, self.words).flatten(1), lookup(tags + 2, self.tag_vectors)]
        parts += [self.reduce(self._drop(vectors, settings.input_dropout)) for vectors in encoded]
        padded, real = pad_runs(
            self._drop(torch.cat(parts, dim=1), settings.input_dropout), lengths
        )
        return self.lstm(padded, lengths).flatten(0, 1).index_select(0, real)

    def _drop(self, values: Tensor, rate: float) -> Tensor:
        return dropout(values, rate) if self.training else values

    def _score(self, total: Tensor) -> Tensor:
        total = total + self.bias
        hidden = total * total * total if self.settings.activation == "cube" else total.relu()
        n_actions = self.output.out_features
        order = torch.tensor([0, *range(1, n_actions, 2), *range(2, n_actions, 2)]).to(self.device)
        weight, bias = (p.index_select(0, order) for p in (self.output.weight, self.output.bias))
        return torch.addmm(bias, self._drop(hidden, self.settings.dropout), weight.T)

    def _slot_rows(self, vectors: Tensor, weights: Tensor) -> Tensor:
        """[n, width] -> [n, n_slots, hidden_width]"""
        hidden = self.settings.hidden_width
        return (vectors @ weights).reshape(-1, int(weights.shape[1]) // hidden, hidden)

    def _tables(self) -> tuple[Tensor, ...]:
        tables = [
            self._slot_rows(self.labels, self.label_weights),
            self._slot_rows(self.special, self.word_weights),
        ]
        if not self.settings.lstm_layers:
            tables.append(self._slot_rows(self.tag_vectors.roll(-2, 0), self.tag_weights))
        return tuple(tables)

    def _words(self, *inputs: Tensor) -> Tensor:
        inputs = inputs if self.settings.lstm_layers else inputs * 3  # the rows alone matter
        return self._slot_rows(self.vectors(*inputs), self.word_weights)

    def _step(self, table: Tensor, features: Tensor) -> Tensor:
        # The rows are added by a product with ones, whose order does not vary with the batch.
        n_features = int(features.shape[0])
        rows = nn.functional.embedding(features, table).reshape(n_features, -1)
        total = torch.ones(1, n_features, device=table.device) @ rows
        return self._score(total.reshape(-1, self.settings.hidden_width))

    def graphs(self) -> dict[str, GraphSpec]:
        settings, contextual = self.settings, bool(self.settings.lstm_layers)
        n_features = len(self.slots) * (1 if contextual else 2) + len(self.label_slots)

        def some_words(size: int) -> tuple[Tensor, ...]:
            lengths = torch.randint(1, size + 2, (size % 5 + 1,))
            n = int(lengths.sum())
            rows = torch.randint(len(self.words), (n, len(settings.templates)), dtype=torch.int32)
            encoded = [torch.randn(n, self._vector_width)] if settings.reduced_width else []
            return (
                (lengths, rows, torch.randint(self.n_tags, (n,)), *encoded)
                if contextual
                else (rows,)
            )

        def some_states(size: int) -> tuple[Tensor, ...]:
            table = torch.randn(size + 9, settings.hidden_width) * 0.1
            return table, torch.randint(len(table), (n_features, size))

        inputs = ["lengths", "rows", "tags", "vectors"][: 3 + bool(settings.reduced_width)]
        return {
            "tables": GraphSpec(
                self._tables,
                {},
                ["of_labels", "of_special", "of_tags"][: 3 - contextual],
                lambda _: (),
            ),
            "words": GraphSpec(
                self._words,
                dict.fromkeys(inputs if contextual else ["rows"], (0,)),
                ["of_words"],
                some_words,
            ),
            "step": GraphSpec(self._step, {"table": [0], "features": [1]}, ["scores"], some_states),
        }


def _sum_rows(products: Tensor, items: Tensor, width: int) -> Tensor:
    """Add up, over the slots, the part of each item's product that belongs to its slot."""
    rows = items * items.shape[1] + torch.arange(items.shape[1], device=items.device)
    return nn.functional.embedding_bag(rows, products.reshape(-1, width), mode="sum")
