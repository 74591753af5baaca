"""Take one batch of texts through a model's stages: constraints, words, tags and trees."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType

import numpy as np

from jiexi.bundle.stages import FINE, Stage
from jiexi.document.columns import Columns
from jiexi.features.lexicon import Lexicon
from jiexi.parsing.parser import ArcParser, Parser
from jiexi.pipeline import grains
from jiexi.pipeline.runners import Segmenter, runner
from jiexi.tagging.cascade import CoarseScores
from jiexi.tagging.joining import Joiner
from jiexi.tagging.scores import Lanes, LatticeScores, Scores
from jiexi.tagging.window import WindowTagger
from jiexi.text.batch import Batch, ranges
from jiexi.text.dictionary import Dictionary
from jiexi.text.matches import Matches
from jiexi.text.rules import FORBIDDEN, FORCED, constraints


@dataclass(slots=True)
class Words:
    """A batch with its boundaries decided."""

    batch: Batch
    gaps: np.ndarray
    boundaries: np.ndarray  # [n]: whether one precedes each character
    scores: Scores | None = None
    tags: np.ndarray | None = None  # [n_words], if they came with the words
    matches: Matches | None = None
    given: bool = False  # the caller's words, each text one sentence
    fine: np.ndarray | None = None  # [n]: the fine boundaries, where they differ from `boundaries`
    _spans: tuple[np.ndarray, np.ndarray] | None = None

    def spans(self) -> tuple[np.ndarray, np.ndarray]:
        """Where each word starts and ends in the batch, once the boundaries are final."""
        if self._spans is None:
            self._spans = self.batch.spans(self.boundaries)
        return self._spans


class Analyser:
    """A model's stages and a dictionary. A stage is set up when it is first needed."""

    def __init__(
        self, stages: Mapping[str, Stage], dictionary: Dictionary, grain: str = FINE
    ) -> None:
        self._stages = stages
        self.dictionary = dictionary
        self._coarse = grain != FINE
        # A parser without a tagger knows the tags that it must be given.
        tagging = next(task for task in ("tag", "cut", "parse", *stages) if task in stages)
        self.model_tags: tuple[str, ...] = stages[tagging].config.tags
        first = stages.get("cut") or stages[tagging]
        # A pretrained encoder keeps every core busy by itself.
        self.has_spare_thread = first.n_threads > 1 and "encoder" not in first.graphs
        dictionary.folds = first.arrays["folds"]
        dictionary.veto = np.array(-first.config.sure, np.float32)

    @cached_property
    def english(self) -> ModuleType | None:
        """The English rules, if the cut stage follows them. Other models never import them."""
        if "cut" not in self._stages or getattr(self._stages["cut"].config, "language", "") != "en":
            return None
        from jiexi.text import english

        return english

    @cached_property
    def segmenter(self) -> Segmenter:
        return runner(self._stages, "cut")

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self._stages["cut"])

    @cached_property
    def _tagger(self) -> WindowTagger:
        return runner(self._stages, "tag")

    @cached_property
    def _joiner(self) -> Joiner:
        return runner(self._stages, "join")

    @cached_property
    def _parser(self) -> ArcParser | Parser:
        return runner(self._stages, "parse")

    def segment(self, texts: Sequence[str], *, fine: bool = False) -> Words:
        """Find the words of texts that together fit one batch, and if asked their fine words."""
        segmenter = self.segmenter
        batch = Batch(texts, segmenter.margin)
        if self.english:
            gaps = self.english.constraints(batch)
        else:
            gaps = constraints(batch.shapes, mixed_script=segmenter.mixed_script)
        scores = segmenter.score(batch, gaps)
        finer = None
        if type(scores) is CoarseScores:
            if not self._coarse:
                scores = scores.fine(gaps)
            elif fine:
                finer = scores.fine(gaps).decode(gaps)[0]
        if matches := self.dictionary.find(batch.codes, gaps, scores.leanings):
            if type(scores) is CoarseScores and not self.dictionary.force:
                grains.constrain_coarse(matches, gaps, scores.scores, self.dictionary.veto)
            else:
                matches.constrain(gaps)
            if isinstance(scores, LatticeScores):  # an entry may hold the end of a sentence
                scores.lanes = scores.lanes.joined(gaps)
        boundaries, tags = scores.decode(gaps)
        words = Words(batch, gaps, boundaries, scores, tags, matches)
        while matches and self._split_entries(words, matches.to_split, scores):
            words.boundaries, words.tags = scores.decode(gaps)
        if "join" in self._stages:
            if fine and self._coarse:
                finer = self._joined(words, coarse=False)[0]
            words.boundaries, words.tags = self._joined(words, coarse=self._coarse)
        if finer is not None:
            words.fine = finer | words.boundaries
        return words

    def _joined(self, words: Words, *, coarse: bool) -> tuple[np.ndarray, np.ndarray]:
        """The boundaries and tags after the lexicon of the `join` stage has had its say."""
        assert words.tags is not None
        starts, ends = words.batch.spans(words.boundaries)
        breaks = grains.dictionary_breaks(words.matches, len(words.gaps))[starts]
        opens, tags = self._joiner.join(
            words.batch.codes, starts, ends, words.tags, breaks, coarse=coarse
        )
        boundaries = words.boundaries.copy()
        boundaries[starts[~opens]] = False
        return boundaries, tags

    def _split_entries(self, words: Words, spans: np.ndarray | None, scores: Scores) -> bool:
        """Force a boundary inside each of the spans that came out as a word.

        The best one leaves known words, and then is the likeliest. A longer word that only
        contains such a span is left alone. Returns whether anything changed.
        """
        if spans is None:
            return False
        edges, codes, gaps = words.boundaries.nonzero()[0], words.batch.codes, words.gaps
        starts, ends = spans[:, _as_words(spans, edges[:-1], edges[1:])[0]]
        inner, owners = ranges(starts + 1, ends - starts - 1)
        owners, inner = (a[gaps[inner] != FORBIDDEN] for a in (owners, inner))
        n_known = self.lexicon.knows(codes, starts[owners], inner).astype(int)
        n_known += self.lexicon.knows(codes, inner, ends[owners])
        order = np.lexsort([scores.leanings(len(gaps))[inner], n_known, owners])
        best = order[np.diff(owners, append=-1) != 0]  # each owner's last
        gaps[inner[best]] = FORCED
        return bool(len(inner))

    def accept(
        self, texts: Sequence[str], spans: Sequence[np.ndarray], tags: np.ndarray | None
    ) -> Words:
        """Take the caller's words, as [2, n_words] offsets for each text, and maybe their tags."""
        batch = Batch(texts, self.segmenter.margin if "cut" in self._stages else 1)
        starts, ends = np.hstack([s + at for s, at in zip(spans, batch.offsets, strict=False)])
        depth = np.zeros(len(batch.codes) + 1, np.int8)
        depth[starts + 1] += 1
        depth[ends] -= 1
        boundaries = depth.cumsum()[:-1] == 0
        gaps = np.where(boundaries, FORCED, FORBIDDEN)
        words = Words(batch, gaps, boundaries, tags=tags, given=True)
        if "cut" in self._stages and self.segmenter.tags:
            words.scores = self.segmenter.score(batch, gaps, split=False)
            words.tags = words.scores.decode(gaps)[1] if tags is None else tags
        if tags is None:
            words.matches = self.dictionary.find(batch.codes, gaps)
        return words

    def annotate(self, words: Words, tasks: Collection[str]) -> Columns:
        """Add tags and trees to the words, as far as `tasks` asks."""
        batch = words.batch
        starts, ends = words.spans()
        offsets = starts.searchsorted(batch.offsets)
        shifts = batch.origins(offsets)
        columns = Columns(offsets, starts - shifts, ends - shifts)
        if self.english and not words.given:
            columns.sentence_starts = self.english.sentence_starts(batch, words.gaps, starts)
        elif "parse" in tasks or words.given:
            if isinstance(words.scores, LatticeScores):
                lanes = words.scores.lanes
            else:
                lanes = Lanes.of(batch, words.gaps, split=not words.given)
            firsts = starts.searchsorted(lanes.visible[lanes.firsts[:-1]])
            columns.sentence_starts = np.zeros(len(starts) + 1, bool)
            columns.sentence_starts[firsts] = True
            columns.sentence_starts = columns.sentence_starts[:-1]
        if self.dictionary.tags:
            columns.entry_tag_names = tuple(self.dictionary.tags)
            columns.entry_tags = np.full(len(starts), -1, np.int32)
            if words.matches:
                spans, own_tags = words.matches.tagged()
                exact, indices = _as_words(spans, starts, ends)
                columns.entry_tags[indices] = own_tags[exact]
        if "tag" not in tasks and "parse" not in tasks:
            return columns
        tags = words.tags
        if tags is None or ("tag" in self._stages and not words.given):
            tags = self._tagger.tag(batch.codes, starts, ends, offsets)
        if columns.sentence_starts is not None and "parse" in tasks:
            firsts = np.append(columns.sentence_starts.nonzero()[0], len(starts))
            columns.heads, columns.deprels = self._parser.parse(
                batch.codes, starts, ends, tags, firsts, word_vectors(words)
            )
            columns.deprel_names = self._parser.deprels
        columns.tags, columns.tag_names = tags, self.model_tags
        if columns.entry_tags is not None:
            columns.tag_names = (*self.model_tags, *columns.entry_tag_names)
            np.add(columns.entry_tags, len(self.model_tags), tags, where=columns.entry_tags >= 0)
        return columns


def word_vectors(words: Words) -> np.ndarray | None:
    """The mean over each word of a pretrained encoder's vectors, if the segmenter ran one."""
    scores = words.scores
    if not isinstance(scores, LatticeScores) or scores.vectors is None:
        return None
    firsts = words.boundaries[scores.lanes.visible].nonzero()[0]
    lengths = np.diff(firsts, append=len(scores.vectors)).astype(np.float32)
    return np.add.reduceat(scores.vectors, firsts) / lengths[:, None]


def _as_words(
    spans: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Which of the [2, n] spans are exactly words, and which words those are."""
    indices = np.minimum(starts.searchsorted(spans[0]), len(starts) - 1)
    exact = (starts[indices] == spans[0]) & (ends[indices] == spans[1])
    return exact, indices[exact]
