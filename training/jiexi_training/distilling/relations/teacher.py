"""A relation classifier over a frozen encoder. It only labels examples, and is never exported."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from jiexi.features.wordpieces import WordPieces, pad
from jiexi.relations.examples import Pair
from jiexi_training.distilling.relations.settings import TeacherRecipe
from jiexi_training.features.encoder import Encoder
from jiexi_training.features.encoder_cache import FeatureCache
from jiexi_training.systems.layers import Bidirectional, dropout

_BEFORE, _HEAD, _BETWEEN, _TAIL, _AFTER = _ROLES = range(1, 6)  # padding has the role 0
_LABEL_SMOOTHING, _WEIGHT_DECAY, _CLIP = 0.03, 0.05, 1.0
_LABELLING_BATCH, _SAMPLE_SIZE = 128, 1000


class Encoded(NamedTuple):
    vectors: np.ndarray  # [n_pieces, width]
    roles: np.ndarray  # [n_pieces]


class _Network(nn.Module):
    """A BiLSTM over the pieces, pooled over the text, each span and the stretch they cover."""

    def __init__(self, in_width: int, n_labels: int, recipe: TeacherRecipe) -> None:
        super().__init__()
        width, self._rate = 2 * recipe.width, recipe.dropout
        self.reduce, self.roles = nn.Linear(in_width, width), nn.Embedding(1 + len(_ROLES), width)
        self.states = Bidirectional("lstm", width, recipe.width, 1, 0)
        self.pooled, self.output = nn.Linear(7 * width, 2 * width), nn.Linear(2 * width, n_labels)

    def forward(self, vectors: Tensor, roles: Tensor) -> Tensor:
        """[n_pairs, n_pieces, in_width] and [n_pairs, n_pieces] -> [n_pairs, n_labels]"""
        rate = self._rate if self.training else 0
        reduced = self.reduce(dropout(vectors, rate))
        states = self.states(dropout(reduced, rate) + 0.5 * self.roles(roles), (roles > 0).sum(1))
        spans, covered = [roles == _HEAD, roles == _TAIL], (roles >= _HEAD) & (roles <= _TAIL)
        parts = [_highest(states, mask) for mask in (roles > 0, covered, *spans)]
        parts += [_highest(reduced, mask).tanh() for mask in (covered, *spans)]
        hidden = self.pooled(dropout(torch.cat(parts, 1), rate)).tanh()
        return self.output(dropout(hidden, rate))


def _highest(values: Tensor, mask: Tensor) -> Tensor:
    return values.masked_fill(~mask[:, :, None], -3).max(1).values


class Teacher:
    """Several small networks over one encoder, which runs once for each text, in bfloat16."""

    def __init__(self, recipe: TeacherRecipe) -> None:
        self._recipe, self.encoder = recipe, Encoder(recipe.encoder, recipe.encoder_layers)
        no_folds = np.zeros((0, 2), np.uint32)  # the encoder's own are for Chinese
        self.pieces = WordPieces(self.encoder.tokenizer_json, no_folds, self.encoder.max_chars)
        self._cache = FeatureCache(self.encoder)
        self._networks: list[_Network] = []

    def fit(self, pairs: Sequence[Pair], targets: np.ndarray, n_labels: int) -> None:
        """Learn from pairs in text order, and the index of each one's label."""
        recipe, items = self._recipe, self._encode(pairs)
        sample = np.concatenate([item.vectors for item in items[:_SAMPLE_SIZE]], dtype=np.float32)
        self._mean, self._spread = torch.tensor(sample.mean(0)), torch.tensor(sample.std(0) + 1e-6)
        lengths = np.array([len(item.roles) for item in items])
        n_batches = -(-len(items) // recipe.batch_size)
        for number in range(recipe.n_networks):
            rng = np.random.default_rng([recipe.seed, number])
            torch.manual_seed(int(rng.integers(1 << 62)))
            network = _Network(self.encoder.width, n_labels, recipe)
            optimizer = torch.optim.AdamW(
                network.parameters(), weight_decay=_WEIGHT_DECAY, fused=True
            )
            schedule = torch.optim.lr_scheduler.OneCycleLR(
                optimizer, recipe.learning_rate, recipe.epochs * n_batches, pct_start=0.1
            )
            for _ in range(recipe.epochs):
                order = np.argsort(lengths * rng.uniform(0.85, 1.15, len(items)))
                batches = np.array_split(order, n_batches)
                for batch in (batches[i] for i in rng.permutation(n_batches)):
                    optimizer.zero_grad()
                    scores = self._score([network], [items[i] for i in batch])[0]
                    nn.functional.cross_entropy(
                        scores, torch.tensor(targets[batch]), label_smoothing=_LABEL_SMOOTHING
                    ).backward()
                    nn.utils.clip_grad_norm_(network.parameters(), _CLIP)
                    optimizer.step()
                    schedule.step()
            self._networks.append(network.eval())

    @torch.no_grad()
    def probabilities(self, pairs: Sequence[Pair]) -> np.ndarray:
        """[n_pairs, n_labels] for pairs in text order."""
        items = self._encode(pairs)
        order = np.argsort([len(item.roles) for item in items], kind="stable")
        batches = np.array_split(order, -(-len(items) // _LABELLING_BATCH))
        scores = [self._score(self._networks, [items[i] for i in batch]) for batch in batches]
        return torch.cat(scores, 1).softmax(2).mean(0).numpy()[order.argsort()]

    def _score(self, networks: Sequence[_Network], items: Sequence[Encoded]) -> Tensor:
        """[n_networks, n_items, n_labels]"""
        vectors, roles = (torch.from_numpy(pad(column)) for column in zip(*items, strict=True))
        vectors = (vectors - self._mean) / self._spread
        with torch.autocast("cpu", torch.bfloat16):
            return torch.stack([network(vectors, roles) for network in networks]).float()

    def _encode(self, pairs: Sequence[Pair]) -> list[Encoded]:
        # The space makes the first word's pieces those that it has inside a sentence.
        encodings = [self.pieces.encode(" " + pair.text) for pair in pairs]
        with torch.autocast("cpu", torch.bfloat16):
            self._cache.fill(ids for ids, _ in encodings)
        items = []
        for (_, head, tail), (ids, piece_of_char) in zip(pairs, encodings, strict=True):
            a, b, c, d = piece_of_char[[head[0] + 1, head[1], tail[0] + 1, tail[1]]]
            roles = np.full(len(ids), _AFTER)
            roles[:c], roles[:a] = _BETWEEN, _BEFORE
            roles[a : b + 1], roles[c : d + 1] = _HEAD, _TAIL
            items.append(Encoded(self._cache[ids][1:-1], roles[1:-1]))  # but the special pieces
        return items
