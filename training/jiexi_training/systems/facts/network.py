"""Find spans and classify their pairs from one reading of a sentence.

As in Liang, Xu and Zhao (2017), a recurrent layer reads words and characters, and a highway layer
comes before the output. They read the sentence again for each pair, with markers around its spans.
Here a pair attends to the states of a single reading.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, logsigmoid

from jiexi.bundle.stages import FactStage
from jiexi.relations.proposals import N_CLASSES, WIDEST, WORD_LENGTHS
from jiexi_training.systems.facts.settings import FactNetworkSettings
from jiexi_training.systems.layers import Bidirectional, dropout
from jiexi_training.systems.model import GraphSpec, Network

NEVER = -30.0  # the log-odds of a span that runs off its sentence

_N_CLASS_COLUMNS = 2 * len(WORD_LENGTHS)
_EDGE_WIDTH, _KEY_WIDTH, _VALUE_WIDTH, _N_BARRIERS = 16, 24, 48, 8
_FARTHEST = 20  # gaps are told apart on a scale of logarithms, which ends here


class FactNetwork(Network):
    tables = ("chars.weight",)
    settings: FactNetworkSettings

    def __init__(self, stage: FactStage) -> None:
        super().__init__(stage, settings := FactNetworkSettings.saved_in(stage))
        self.chars = nn.Embedding(stage.n_rows, settings.char_width)
        self.classes = nn.Embedding(_N_CLASS_COLUMNS * N_CLASSES, settings.class_width)
        self.classes.weight.data.mul_(0.5)[::N_CLASSES] = 0
        in_width, width = settings.char_width + settings.class_width, settings.pair_width
        self.states = Bidirectional(
            "lstm", in_width, settings.state_width, settings.n_layers, settings.dropout
        )
        state_width = 2 * settings.state_width
        self.edges = nn.Linear(state_width, 2 * _EDGE_WIDTH + 3)
        self.length_odds = nn.Parameter(-4 - torch.arange(WIDEST) / 8)
        self.context = nn.Linear(state_width, _KEY_WIDTH + _VALUE_WIDTH + _N_BARRIERS + 1)
        self.span = nn.Linear(2 * state_width, width)
        self.roles = nn.Linear(width, 4 * width + 2 * _KEY_WIDTH)
        self.gaps = nn.Embedding(2 * _FARTHEST + 1, width)
        self.gaps.weight.data.mul_(0.1)
        self.between = nn.Linear(_VALUE_WIDTH + 2 * _N_BARRIERS, width)
        self.head_rivals, self.tail_rivals = nn.Linear(width, width), nn.Linear(width, width)
        self.highway = nn.Linear(width, 2 * width)
        output = nn.Linear(width, len(stage.labels))
        output.bias.data -= 4
        self.heads = nn.ModuleDict({"main": output})

    def spans(self, lengths: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
        """-> [sentence, character, width] states, and [sentence, first, length - 1] log-odds."""
        vectors = torch.cat([self.chars(rows[:, :, 0]), self.classes(rows[:, :, 1:]).sum(2)], 2)
        vectors = dropout(vectors, self.settings.input_dropout) if self.training else vectors
        states = self.states(vectors, lengths)
        sizes = [_EDGE_WIDTH, _EDGE_WIDTH, 1, 1, 1]
        left, right, opens, closes, goes_on = self.edges(states).float().split(sizes, dim=2)
        # A span pays for each of its characters that does not continue the one before.
        paid = logsigmoid(4 * goes_on + 2).cumsum(dim=1)
        steps = torch.arange(rows.shape[1], device=rows.device)
        lasts = steps[:, None] + torch.arange(WIDEST, device=rows.device)  # [first, length - 1]
        inside = torch.minimum(lasts, steps[-1])
        agreement = (left @ right.transpose(1, 2)).flatten(1)  # [sentence, first * last]
        odds = _columns(agreement, steps[:, None] * rows.shape[1] + inside).float()
        odds = odds + (4 * opens - paid) + _columns((4 * closes + paid)[:, :, 0], inside)
        return states, torch.where(lasts < lengths[:, None, None], odds + self.length_odds, NEVER)

    def pairs(self, states: Tensor, lengths: Tensor, spans: Tensor, odds: Tensor) -> Tensor:
        """[sentence, span, 2] first and last characters -> [sentence, head, tail, label] log-odds.

        `odds` has each span's own log-odds, and NEVER for padding.
        """
        width = self.settings.pair_width
        sizes = [_KEY_WIDTH, _VALUE_WIDTH, _N_BARRIERS, 1]
        keys, values, barriers, pull = self.context(states).split(sizes, dim=2)
        origins = torch.arange(spans.shape[0], device=spans.device)[:, None] * states.shape[1]
        firsts, lasts = spans[:, :, 0], spans[:, :, 1]
        ends = embedding(spans + origins[:, :, None], states.flatten(0, 1)).flatten(2)
        roles = self.roles(self.span(ends).relu()).split([width] * 4 + [_KEY_WIDTH] * 2, dim=2)
        head, tail, head_factor, tail_factor, head_query, tail_query = roles

        # [sentence, head, tail, character]: a pair reads most what lies between its spans.
        steps = torch.arange(states.shape[1], device=spans.device)
        sides = (steps - firsts[:, :, None]).sign().to(keys.dtype)
        keys, pull = keys.transpose(1, 2), pull.transpose(1, 2) + 1
        padding = (steps >= lengths[:, None, None]).to(keys.dtype) * -1e4
        attention = (head_query @ keys + padding)[:, :, None] + (tail_query @ keys)[:, None]
        attention = attention - (sides * pull)[:, :, None] * sides[:, None]
        read = attention.flatten(1, 2).softmax(dim=2) @ values

        # Each barrier counts characters of some sort, such as commas, from the head to the tail.
        counts = (4 * barriers.float() - 3).sigmoid().cumsum(dim=1)
        counts = embedding(firsts + origins, counts.flatten(0, 1))
        crossed = (counts[:, None] - counts[:, :, None]).flatten(1, 2)
        crossed = torch.cat([(-crossed.abs()).exp(), (crossed / 4).tanh()], dim=2)
        ahead = (firsts[:, None] - lasts[:, :, None]).clamp(min=0)  # 0 unless the tail follows
        gaps = _bucket(ahead) - _bucket(ahead.transpose(1, 2)) + _FARTHEST

        hidden = self.between(torch.cat([read, crossed.to(read.dtype)], dim=2))
        hidden = hidden.reshape(spans.shape[0], spans.shape[1], spans.shape[1], width)
        hidden = hidden + self.gaps(gaps).to(hidden.dtype) + head[:, :, None] + tail[:, None]
        hidden = (hidden + head_factor[:, :, None] * tail_factor[:, None]).relu()

        # A pair is compared with the others that have its head, and those that have its tail.
        weights = odds.detach().sigmoid().to(hidden.dtype)[:, :, None]
        by_head = self.head_rivals((hidden * weights[:, None]).amax(dim=2))
        by_tail = self.tail_rivals((hidden * weights[:, :, None]).amax(dim=1))
        transform, gate = self.highway(hidden + by_head[:, :, None] + by_tail[:, None]).chunk(2, 3)
        hidden = hidden + gate.sigmoid() * (transform.relu() - hidden)
        # ONNX Runtime rounds the logarithms at an array's ragged end differently, which would make
        # a score depend on its batch. With 16 copies of each value, the array has no such end.
        doubt = logsigmoid(odds[:, :, None].repeat(1, 1, 16))[:, :, :1]
        return self.heads["main"](hidden).float() + (doubt[:, :, None] + doubt[:, None])

    def graphs(self) -> dict[str, GraphSpec]:
        def sentences(size: int) -> tuple[Tensor, ...]:
            longest = min(size, 100) + 1
            lengths = torch.randint(1, longest + 1, (size % 5 + 1,))
            rows = torch.arange(-1, _N_CLASS_COLUMNS).repeat(len(lengths), longest, 1) * N_CLASSES
            rows += torch.randint(N_CLASSES, rows.shape) * (torch.rand(rows.shape) < 0.1)
            rows[:, :, 0] = torch.randint(self.config.n_rows, rows.shape[:2])
            return lengths, rows

        def spans(size: int) -> tuple[Tensor, ...]:
            lengths, rows = sentences(size)
            places = torch.rand(len(lengths), size % 4 + 2, 2).sort().values
            with torch.no_grad():
                states = self.spans(lengths, rows)[0]
            places = (places * lengths[:, None, None]).long()
            return states, lengths, places, torch.randn(places.shape[:2])

        paired = {"states": (0, 1), "lengths": (0,), "spans": (0, 1), "odds": (0, 1)}
        return {
            "spans": GraphSpec(
                self.spans, {"lengths": (0,), "rows": (0, 1)}, ["states", "odds"], sentences
            ),
            "pairs": GraphSpec(self.pairs, {**paired}, ["scores"], spans),
        }


def _columns(values: Tensor, places: Tensor) -> Tensor:
    """[n, width] values -> [n, *places.shape]"""
    taken = values.gather(1, places.flatten().expand(values.shape[0], -1))
    return taken.reshape(-1, places.shape[0], WIDEST)


def _bucket(gaps: Tensor) -> Tensor:
    return (4.1 * (gaps + 1).float().log()).long().clamp(max=_FARTHEST)
