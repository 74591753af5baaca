"""After Dozat and Manning, "Deep Biaffine Attention for Neural Dependency Parsing" (ICLR 2017).

A BiLSTM reads the sentence, and every pair of words is scored as dependent and head. That is done
twice. Between the two, each word looks at its likely head and its likely dependents, which makes
up for some of what a small BiLSTM misses.
"""

import torch
from torch import Tensor, nn

from jiexi.bundle.stages import ParserStage
from jiexi_training.systems.layers import Bidirectional, dropout
from jiexi_training.systems.model import GraphSpec, Network
from jiexi_training.systems.parser.settings import ParserNetworkSettings

_GUESS_WIDTH, _ARC_WIDTH, _ROLE_WIDTH = 32, 48, 64
_STEPS = (1, 2, 3, 4, 5, 6, 8, 11, 15, 20, 28, 40)  # the distances that are told apart
_FARTHEST, _N_DISTANCES = _STEPS[-1], 2 * len(_STEPS) + 1
_DISTANCE_CLASSES = [
    len(_STEPS) + sum((distance >= step) - (-distance >= step) for step in _STEPS)
    for distance in range(-_FARTHEST, _FARTHEST + 1)
]


class ArcNetwork(Network):
    """Its embeddings and BiLSTM are named as the transition parser's, so it can start from one."""

    tables = ("words",)
    settings: ParserNetworkSettings

    def __init__(self, stage: ParserStage) -> None:
        super().__init__(stage, settings := ParserNetworkSettings.saved_in(stage))
        width, hidden, self.n_tags = (
            settings.embedding_width,
            settings.hidden_width,
            len(stage.tags),
        )
        self.words = nn.Parameter(torch.randn(stage.n_rows, width) * settings.initial_scale)
        self.tag_vectors = nn.Parameter(
            torch.randn(2 + self.n_tags, width) * settings.initial_scale
        )
        in_width, word_width = (len(settings.templates) + 1) * width, 2 * settings.lstm_width
        self.lstm = Bidirectional(
            "lstm", in_width, settings.lstm_width, settings.lstm_layers, settings.dropout
        )
        self.guess = nn.Linear(word_width, 4 * _GUESS_WIDTH + _N_DISTANCES)
        self.mix = nn.Linear(word_width + 2 * _GUESS_WIDTH, hidden)
        self.refine = nn.Linear(hidden, 2 * _ARC_WIDTH + 2 * _ROLE_WIDTH)
        self.direction = nn.Parameter(torch.zeros(_ROLE_WIDTH))
        self.relations = nn.Linear(_ROLE_WIDTH, len(stage.relations))

    def forward(self, lengths: Tensor, rows: Tensor, tags: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For sentences padded to one width: the first scores, the final ones, and the roles.

        rows is [n, width, n_templates] and tags [n, width]. Scores are [n, word, head], with a root
        as its own head. The roles, [n, width, 2 * _ROLE_WIDTH], are for `label`.
        """
        lookup, settings = nn.functional.embedding, self.settings
        parts = [lookup(rows, self.words).flatten(2), lookup(tags + 2, self.tag_vectors)]
        vectors = self.lstm(self._drop(torch.cat(parts, 2), settings.input_dropout), lengths)
        sizes = [*[_GUESS_WIDTH] * 4, _N_DISTANCES]
        seeking, offering, as_head, as_dependent, by_distance = self.guess(vectors).split(sizes, 2)
        places = torch.arange(tags.shape[1], device=tags.device)
        distances = (places - places[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
        classes = torch.tensor(_DISTANCE_CLASSES, device=tags.device)[distances]
        padding = places >= lengths[:, None]
        guessed = _pair_scores(seeking, offering)
        guessed = guessed + by_distance.gather(2, classes.expand_as(guessed))
        guessed = guessed.masked_fill(padding[:, None], -1e4)
        chances = guessed.softmax(2).masked_fill(padding[:, :, None], 0)
        seen = [vectors, chances @ as_head, chances.transpose(1, 2) @ as_dependent]
        hidden = self._drop(self.mix(torch.cat(seen, 2)).relu(), settings.dropout)
        sizes = [_ARC_WIDTH, _ARC_WIDTH, 2 * _ROLE_WIDTH]
        seeking, offering, roles = self.refine(hidden).split(sizes, 2)
        return guessed, guessed + _pair_scores(seeking, offering), roles

    def label(self, roles: Tensor, heads: Tensor) -> Tensor:
        """[n, width, n_relations] scores for the arcs to these [n, width] heads."""
        as_dependent, as_head = roles.split([_ROLE_WIDTH] * 2, 2)
        places = torch.arange(heads.shape[1], device=heads.device)
        firsts = torch.arange(heads.shape[0], device=heads.device)[:, None] * heads.shape[1]
        of_heads = nn.functional.embedding(firsts + heads, as_head.flatten(0, 1))
        direction = (heads > places)[:, :, None] * self.direction
        return self.relations((as_dependent + of_heads + direction).relu())

    def _drop(self, values: Tensor, rate: float) -> Tensor:
        return dropout(values, rate) if self.training else values

    def graphs(self) -> dict[str, GraphSpec]:
        def some_words(size: int) -> tuple[Tensor, ...]:
            lengths = torch.randint(1, size + 1, (size % 5 + 1,))
            shape = len(lengths), size, len(self.settings.templates)
            rows = torch.randint(len(self.words), shape, dtype=torch.int32)
            return lengths, rows, torch.randint(self.n_tags, shape[:2])

        def some_arcs(size: int) -> tuple[Tensor, ...]:
            shape = size % 5 + 1, size
            return torch.randn(*shape, 2 * _ROLE_WIDTH), torch.randint(size, shape)

        def arcs(*inputs: Tensor) -> tuple[Tensor, ...]:
            return self(*inputs)[1:]

        words = {"lengths": [0], "rows": [0, 1], "tags": [0, 1]}
        return {
            "arcs": GraphSpec(arcs, dict(words), ["scores", "roles"], some_words),
            "labels": GraphSpec(
                self.label, {"roles": [0, 1], "heads": [0, 1]}, ["scores"], some_arcs
            ),
        }


def _pair_scores(dependents: Tensor, heads: Tensor) -> Tensor:
    return dependents @ heads.transpose(1, 2) * int(heads.shape[2]) ** -0.5
