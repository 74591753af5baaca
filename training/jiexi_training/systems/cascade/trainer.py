"""Train the cascade: its rows, its linear scorer, and then its network on held-out close calls."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from jiexi.bundle.stages import CHARACTERS, COARSE, FINE, FIRST_ROW, WEIGHTS, CascadeStage
from jiexi.features.vocabulary import Vocabulary
from jiexi.tagging.cascade import AFTER, BEFORE, LinearScorer
from jiexi.text.rules import constraints
from jiexi_training.features.layout import Layout
from jiexi_training.features.vocabulary import NO_KEYS, choose_keys
from jiexi_training.systems.cascade.letters import beside_latin_words, without_spaces
from jiexi_training.systems.cascade.linear import RUN, fit_linear
from jiexi_training.systems.cascade.network import CascadeNetwork
from jiexi_training.systems.cascade.settings import CascadeSettings
from jiexi_training.systems.cascade.words import WordCodes
from jiexi_training.systems.model import Model
from jiexi_training.systems.tagging.gains import boundary_gains
from jiexi_training.systems.tagging.trainer import WordTrainer
from jiexi_training.systems.trainer import Job, Minibatch
from jiexi_training.systems.word_vectors import encoder_vectors

_TAUGHT = 3.0  # the network learns from the gaps whose log-odds are nearer to zero than this
_LONGEST_BLOCK = 32768  # a fold is made of long blocks, so that an article's names stay in one
_WORD_GAIN = 1.0  # what being a listed word adds to an n-gram's claim to a row
_ENCODER_SCALE = 0.5


class _Calls(NamedTuple):
    """Close calls, as a linear scorer that had not seen them made them."""

    gaps: np.ndarray
    evidence: np.ndarray
    characters: np.ndarray
    scores: np.ndarray  # [n_calls, n_grains]


class CascadeTrainer(WordTrainer):
    job: Job[CascadeSettings]

    def __init__(self, job: Job[CascadeSettings]) -> None:
        super().__init__(job)
        if any(source.head != "main" for source in job.recipe.train):
            raise job.fail("a cascade has no head but 'main'")
        settings, old = job.network_settings(job.recipe.network), job.init_config(CascadeStage)
        if old and self.lessons and len(old.grains) == 1:
            raise job.fail("word_lists teach two grains, and the starting model has room for one")
        orders = tuple(range(1, settings.longest + 1))
        layout = self._lay_out(settings.reach + 1, len(old.grains) if old else 1)
        keys = self.hasher.ngram_keys(layout.codes, orders, BEFORE, AFTER)
        codes = WordCodes(self.lessons.listed if self.lessons else (), self.hasher, orders)
        known = self.inherited.get("keys", NO_KEYS)
        singles = choose_keys([keys[:, 0]], job.recipe.min_count, job.recipe.max_rows, known)
        chosen = self._choose_keys(keys, orders, singles, codes)
        words = np.append(np.zeros(FIRST_ROW, np.uint8), codes.of(chosen))
        if old:
            words[: old.n_rows] = self.inherited["words"]
        stage = CascadeStage(
            n_rows=len(words),
            network=settings.model_dump(mode="json"),
            tables=(WEIGHTS, CHARACTERS),
            orders=orders,
            grains=(COARSE, FINE) if self.lessons else old.grains if old else (FINE,),
            reach=settings.reach,
            unsure=settings.unsure,
            n_characters=old.n_characters if old else FIRST_ROW + len(singles) + 1,
        )
        self.model = Model(CascadeNetwork(stage), {**self.arrays, "keys": chosen, "words": words})
        self._rows = Vocabulary(chosen).rows(keys)
        if settings.encoder and not old:
            self._start_characters(layout, settings.encoder)
        self.start_from_init()
        self._start = self.model.network.weights.clone()
        if old and not self.lessons:
            self._keep_nearest_grain()
        self._calls: _Calls | None = None

    def batches(self, rng: np.random.Generator) -> list[Minibatch]:
        if not self._calls:  # not before now, so that the starting model is scored as it came
            self._calls = self._fit_linear()
        drawn = self._drawn(self._calls.gaps, rng)
        n_batches = max(len(drawn) // max(self.job.recipe.batch_size, 1), 1)
        return [Minibatch("main", [part]) for part in np.array_split(drawn, n_batches)]

    def loss(self, batch: Minibatch, rng: np.random.Generator) -> Tensor:
        assert self._calls
        network, (indices,) = self.model.network, batch.items
        gaps, evidence, characters, scores = (own.take(indices, 0) for own in self._calls)
        corrections = network(network.tensor(evidence), network.tensor(characters))
        total = functional.binary_cross_entropy_with_logits(
            corrections + network.tensor(scores),
            network.tensor(self._gold[gaps]).float(),
            network.tensor(np.abs(scores) < _TAUGHT).float(),
            reduction="sum",
            pos_weight=corrections.new_tensor(self.job.recipe.boundary_weight),
        )
        return total / max(len(indices), 1)

    def _lay_out(self, margin: int, n_columns: int) -> Layout:
        """Every corpus end to end, and then the snippets that are made up to teach words."""
        fine = coarse = [example for source in self.sources for example in source]
        if lessons := self.lessons:
            coarse = [example for corpus in lessons.corpora for example in corpus.coarse]
        # A model that is only being adjusted knows already where letters join.
        extra = [] if self.job.init else beside_latin_words(fine, coarse)
        grains = [fine + extra]
        if lessons:
            grains = [
                coarse + lessons.snippets.coarse + extra,
                fine + lessons.snippets.fine + extra,
            ]
        # After a full stop, the runtime sees on into the next sentence.
        stops = [False] + [example.words[-1][-1] in "。！？”" for example in grains[-1][:-1]]
        glued = [stop and index % 5 < 3 for index, stop in enumerate(stops)]
        layouts = []
        for examples in grains:
            tight = [without_spaces(e) if i % 3 else e for i, e in enumerate(examples)]
            layouts.append(Layout(tight, margin, glued))
        layouts *= 1 if lessons else n_columns
        layout = layouts[-1]
        gaps = constraints(layout.shapes, mixed_script=True)
        self._free = gaps == 0
        self._gold = np.repeat(gaps[:, None] > 0, len(layouts), 1)  # [n, n_grains]
        for column, own in enumerate(layouts):
            self._gold[own.starts, column] |= self._free[own.starts]
        last_words = layout.firsts[np.cumsum([len(source) for source in self.sources])] - 1
        self._source_ends = layout.ends[last_words]
        return layout

    def _choose_keys(
        self, keys: np.ndarray, orders: tuple[int, ...], singles: np.ndarray, codes: WordCodes
    ) -> np.ndarray:
        recipe, free = self.job.recipe, self._free.nonzero()[0]
        gains = boundary_gains(keys, orders, free + BEFORE, self._gold[free])
        for gain, column in zip(gains, keys.T, strict=True):
            gain += _WORD_GAIN * codes.are_words(np.unique(column))
        return choose_keys([*keys.T], recipe.min_count, recipe.max_rows, singles, gains)

    @torch.no_grad()
    def _start_characters(self, layout: Layout, encoder: str) -> None:
        table = self.model.network.characters.weight
        rows, firsts = np.unique(self._rows[BEFORE:-AFTER, 0], return_index=True)
        own = (rows >= FIRST_ROW) & (rows < len(table) - 1) & (layout.codes[firsts] > ord(" "))
        characters = list(map(chr, layout.codes[firsts[own]]))
        table[rows[own]] = _ENCODER_SCALE * encoder_vectors(encoder, 0, characters, table.shape[1])

    def _keep_nearest_grain(self) -> None:
        """A corpus has one grain. It goes on from the column that agrees with it best."""
        network, linear = self.model.network, self._scorer(self._start)
        found = linear.log_odds.take(linear.sums(self._rows)) > 0
        n_wrong = (found != self._gold)[self._free].sum(0)
        grains = network.config.grains
        best = min(
            (column for column, grain in enumerate(grains) if grain), key=n_wrong.__getitem__
        )
        own = tuple(FINE if column == best else "" for column in range(len(grains)))
        network.config = replace(network.config, grains=own)

    def _scorer(self, weights: Tensor) -> LinearScorer:
        network = self.model.network
        tables = {WEIGHTS: weights, CHARACTERS: network.characters.weight.detach().cpu()}
        arrays = {name: table.numpy() for name, table in tables.items()}
        return LinearScorer(network.config, {**self.model.arrays, **arrays})

    def _drawn(self, places: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Indices into `places`, shuffled, with each corpus's share of those that lie in it."""
        sources = self._source_ends.searchsorted(places)
        drawn = []
        for index, share in enumerate([*(source.share for source in self.job.recipe.train), 1]):
            own = rng.permutation((sources == index).nonzero()[0])
            drawn.append(np.resize(own, round(len(own) * share)))
        return rng.permutation(np.concatenate(drawn))

    def _fit_linear(self) -> _Calls:
        """Fit the linear scorer, and collect close calls from fits that each lack one fold.

        A scorer is too sure of its own training text for the network to learn from that. The
        snippets are in every fit, since they stand for the word lists and not for new text.
        """
        recipe, network = self.job.recipe, self.model.network
        rng = np.random.default_rng(0)  # the same in whichever epoch a run resumes
        drop = self.feature_dropout(self._rows, network.config.n_rows)
        runs = np.arange(0, len(self._gold), RUN)
        runs = runs[self._drawn(runs, rng)]
        end = int(self._source_ends[-1])
        block = RUN * max(min(_LONGEST_BLOCK, end // (4 * recipe.folds)) // RUN, 1)

        def fit(runs: np.ndarray) -> Tensor:
            return fit_linear(self._start, self._rows, self._gold, runs, drop, recipe, rng)

        parts = []
        for fold in range(recipe.folds):
            linear = self._scorer(fit(runs[(runs // block % recipe.folds != fold) | (runs >= end)]))
            sums = linear.sums(self._rows[: BEFORE + end + network.config.reach + AFTER])
            scores = linear.log_odds.take(sums[:end])
            gaps = (self._free[:end] & (np.abs(scores) < _TAUGHT).any(1)).nonzero()[0]
            if len(gaps := gaps[gaps // block % recipe.folds == fold]):
                blocks, characters = linear.evidence(self._rows, sums, gaps)
                characters = np.minimum(characters, network.config.n_characters - 1)
                parts.append(_Calls(gaps, np.hstack(blocks), characters, scores[gaps]))
        network.weights.copy_(fit(runs))
        if not parts:  # the scorer is sure of everything, which leaves the network as it is
            blocks, characters = linear.evidence(self._rows, sums, np.array([end - 1]))
            return _Calls(np.zeros(0, int), np.hstack(blocks), characters, scores)
        return _Calls(*map(np.concatenate, zip(*parts, strict=True)))
