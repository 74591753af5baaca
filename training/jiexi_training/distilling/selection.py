"""Choose the unlabelled text that is most worth a teacher's time."""

import random
import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from jiexi.bundle.hardware import Hardware
from jiexi.bundle.loading import Bundle
from jiexi.bundle.stages import NamesStage
from jiexi.features.hashing import Hasher
from jiexi.pipeline.analyser import Analyser
from jiexi.tagging.names import NameScorer
from jiexi.text.batch import Batch, batch_slices
from jiexi.text.dictionary import Dictionary
from jiexi.text.files import read_lines
from jiexi.text.rules import constraints
from jiexi.text.sentences import sentence_ends
from jiexi.text.shapes import HAN
from jiexi_training.features.folding import script_folds

SHORTEST, LONGEST = 4, 200  # sentences outside these lengths are mostly lists and debris
_UNSURE = 2.0  # log-odds
_BATCH_CHARS = 32768
_CLAUSE_END = re.compile("[，；：]")


def choose_sentences(
    files: Sequence[Path],
    encoding: str,
    n_chars: int | None,
    student: str | None,
    *,
    phrases: bool = False,
    names: bool = False,
) -> list[str]:
    """Distinct sentences in a fixed random order, so that any prefix is a fair sample.

    Of `n_chars`, each file gets a share by the square root of its size, which keeps small domains
    in. With a `student`, a file's share is drawn in proportion to that model's doubts, which are
    about words or, with `names`, about names. With `phrases`, it is the clauses that bring in the
    most set phrases, such as idioms and names.
    """
    rng, seen = random.Random(0), set[str]()
    pools = [_read(path, encoding, seen, clauses=phrases) for path in files]
    novelties = _novelties(pools) if phrases and n_chars else []
    roots = [sum(map(len, pool)) ** 0.5 for pool in pools]
    doubts, chosen = _name_doubts if names else _doubts, []
    for index, (pool, root) in enumerate(zip(pools, roots, strict=True)):
        if n_chars and pool:
            if phrases:
                order = np.argsort(-novelties[index], kind="stable")
            else:
                weights = doubts(pool, student) ** 2 if student else np.ones(len(pool))
                order = np.argsort([rng.expovariate(1) / (weight + 1e-9) for weight in weights])
            totals = np.cumsum([len(pool[i]) for i in order])
            pool = [pool[i] for i in order[: totals.searchsorted(n_chars * root / sum(roots)) + 1]]
        chosen += pool
    rng.shuffle(chosen)
    return chosen


def _read(path: Path, encoding: str, seen: set[str], *, clauses: bool) -> list[str]:
    pool = []
    for line in read_lines(path, encoding):
        ends = sentence_ends(line)
        if clauses:
            ends = sorted(ends + [mark.end() for mark in _CLAUSE_END.finditer(line)])
        for start, end in pairwise([0, *ends]):
            sentence = line[start:end].strip()
            if SHORTEST <= len(sentence) <= LONGEST and sentence not in seen:
                seen.add(sentence)
                pool.append(sentence)
    return pool


def _doubts(sentences: list[str], student: str) -> np.ndarray:
    """The share of each sentence's gaps that a model finds close calls."""
    analyser = Analyser(Bundle(student).stages(Hardware()), Dictionary())
    shares = []
    for run in batch_slices(sentences, analyser.segmenter.batch_chars):
        words = analyser.segment(sentences[run])
        assert words.scores
        close = np.abs(words.scores.leanings(len(words.gaps)) + words.gaps) < _UNSURE
        shares.append(
            np.add.reduceat(close, words.batch.offsets[:-1]) / np.diff(words.batch.offsets)
        )
    return np.concatenate(shares)


def _name_doubts(sentences: list[str], student: str) -> np.ndarray:
    """The share of each sentence's characters that may or may not be in a name, or of one kind.

    A doubt counts for less the more often it comes up, so that no one name fills the selection.
    """
    stages = Bundle(student).stages(Hardware())
    config = stages["entities"].config if "entities" in stages else None
    if not isinstance(config, NamesStage) or config.vector_width:  # it has no quick finder of names
        return _doubts(sentences, student)
    scorer, hasher = NameScorer(stages["entities"]), Hasher(script_folds())
    holders, keys = [], []
    for run in batch_slices(sentences, _BATCH_CHARS):
        batch = Batch(sentences[run], scorer.margin)
        found = scorer.score(batch, constraints(batch.shapes))
        second, best = np.sort(found.scores)[:, -2:].T
        places = found.lanes.visible[best - second < _UNSURE]
        holders.append(batch.offsets.searchsorted(places, "right") - 1 + run.start)
        keys.append(hasher.ngram_keys(batch.codes, [2])[places, 0])
    _, kinds, counts = np.unique(np.concatenate(keys), return_inverse=True, return_counts=True)
    totals = np.bincount(np.concatenate(holders), counts[kinds] ** -0.5, len(sentences))
    return totals / [len(sentence) for sentence in sentences]


def _novelties(pools: list[list[str]]) -> list[np.ndarray]:
    """For each text, the worth for its length of the Han trigrams that it is the first to hold.

    A trigram is worth the logarithm of its count, times its cohesion: the share of its rarer
    bigram's occurrences that lie in it. Small pools go first, so that they hold what they can.
    """
    order = sorted(range(len(pools)), key=lambda index: len(pools[index]))
    batch = Batch([text for index in order for text in pools[index]], 1)
    keys = Hasher(script_folds()).ngram_keys(batch.codes, [2, 3])
    bigrams, bigram_counts = np.unique(keys[:, 0], return_counts=True)
    han = batch.shapes == HAN
    centres = (han[:-2] & han[1:-1] & han[2:]).nonzero()[0] + 1
    _, firsts, counts = np.unique(keys[centres, 1], return_index=True, return_counts=True)
    centres = centres[firsts]
    halves = bigram_counts[bigrams.searchsorted(keys[[centres - 1, centres], 0])]
    worth = np.log(counts) * np.minimum(counts / halves.min(axis=0), 1)
    holders = np.searchsorted(batch.offsets, centres, "right") - 1
    novelties = np.bincount(holders, worth, len(batch.texts)) / np.diff(batch.offsets)
    parts = np.split(novelties, np.cumsum([len(pools[index]) for index in order]))
    return [parts[order.index(index)] for index in range(len(pools))]
