"""Run a facts network, which reads a sentence once and scores all its spans and their pairs."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from jiexi.bundle.stages import FactStage, Stage
from jiexi.relations.cues import Cues
from jiexi.relations.examples import Span
from jiexi.relations.proposals import CharacterFeatures, Proposals, padded_length, propose
from jiexi.text.sentences import sentence_ends

LONGEST = 300  # characters that are read at once
# The corpora have only sentences that hold facts, so a network expects too many. A relation loses
# this much of its log-odds in a sentence that has no cue for it.
UNCUED_COST = 3.0
_BATCH_CHARS = 4096
_GIVEN_ODDS = 2.0  # a span that the caller gives is taken as one that the network is sure of
# The corpora leave out a sentence's full stop, so the network never gets one.
_CONTENT = re.compile(r"[^\s。｡](?:.*[^\s。｡])?", re.DOTALL)
_CLAUSES = re.compile(r".*[；;，,]", re.DOTALL)


class Fact(NamedTuple):
    head: Span
    tail: Span
    label: int
    scores: list[float]  # the pair's probability for every label


def sentence_spans(text: str) -> Iterator[Span]:
    """The stretches of a text that are read. A very long sentence is divided at its commas."""
    for start, end in pairwise([0, *sentence_ends(text)]):
        while start < end:
            stop = min(end, start + LONGEST)
            if stop < end and (clauses := _CLAUSES.match(text, start + LONGEST // 2, stop)):
                stop = clauses.end()
            if content := _CONTENT.search(text, start, stop):
                yield content.span()
            start = stop


class FactFinder:
    """Runs the two graphs: one reads sentences and scores their spans, and one scores pairs."""

    def __init__(self, stage: Stage[FactStage], *, uncued_cost: float = UNCUED_COST) -> None:
        patterns = [stage.config.cues.get(label, "") for label in stage.config.labels]
        self.cues = Cues(patterns, stage.arrays["folds"])
        self._uncued_cost = np.float32(uncued_cost)
        self._features = CharacterFeatures(stage.arrays)
        self._read, self._pair = stage.graphs["spans"], stage.graphs["pairs"]
        self._batch_chars = _BATCH_CHARS * stage.call_size

    def find(
        self, sentences: Sequence[str], threshold: float, given: Sequence[list[Span]] | None = None
    ) -> list[list[Fact]]:
        """The facts of each sentence, between its `given` spans or else any that it has."""
        found: list[list[Fact]] = [[] for _ in sentences]
        for index, spans, scores in self.score(sentences, given):
            if scores.max() >= threshold:
                found[index] = choose(sentences[index], spans, scores, threshold)
        return found

    def score(
        self, sentences: Sequence[str], given: Sequence[list[Span]] | None = None
    ) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Yield each sentence that has two spans, in no order.

        It comes as its index, its spans' [n, 2] first and last characters, and the [head, tail,
        label] probabilities.
        """
        for own in self._batches(sentences):
            lengths, rows = self._features([sentences[i] for i in own])
            states, odds = self._read(lengths, rows)
            proposals = propose(odds) if given is None else Proposals.of([given[i] for i in own])
            for members, count in proposals.groups(np.unique(proposals.counts)):
                spans = proposals.spans[members, :count]
                firsts, lasts = spans[:, :, 0], spans[:, :, 1]
                if given is None:
                    own_odds = odds[members[:, None], firsts, lasts - firsts]
                else:
                    own_odds = np.full(firsts.shape, _GIVEN_ODDS, np.float32)
                (scores,) = self._pair(states[members], lengths[members], spans, own_odds)
                uncued = np.array([self.cues.missing(sentences[i]) for i in own[members]])
                scores = scores - self._uncued_cost * uncued[:, None, None]
                chances = 0.5 + 0.5 * np.tanh(scores / 2)
                yield from zip(own[members].tolist(), spans, chances, strict=True)

    def _batches(self, sentences: Sequence[str]) -> Iterator[np.ndarray]:
        """Sentences that are padded alike, so that no rounding depends on their neighbours."""
        lengths = np.array([padded_length(len(sentence)) for sentence in sentences], np.int64)
        for length in np.unique(lengths).tolist():
            own, size = (lengths == length).nonzero()[0], max(self._batch_chars // length, 1)
            yield from np.split(own, range(size, len(own), size))


def choose(sentence: str, spans: np.ndarray, scores: np.ndarray, threshold: float) -> list[Fact]:
    """The facts that reach the threshold, without those that only repeat a likelier one.

    Of two facts with one label, one repeats the other if both their heads and their tails have
    the same text or overlap.
    """
    places = [(first, last + 1) for first, last in spans.tolist()]
    texts = [sentence[start:end] for start, end in places]
    alike = (spans[:, None, 0] <= spans[:, 1]) & (spans[:, 0] <= spans[:, None, 1])
    same = np.array([[a == b for b in texts] for a in texts])
    alike |= same
    open_ = (scores >= threshold) & ~same[:, :, None]
    reached, facts = np.argwhere(open_), []
    for head, tail, label in reached[np.argsort(-scores[open_], kind="stable")].tolist():
        if open_[head, tail, label]:
            open_[:, :, label] &= ~(alike[head][:, None] & alike[tail])
            facts.append(Fact(places[head], places[tail], label, scores[head, tail].tolist()))
    return sorted(facts)
