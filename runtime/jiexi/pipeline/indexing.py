"""Take texts of any length to their index terms."""

import hashlib
import json
from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from jiexi.bundle.stages import Stage
from jiexi.pipeline.analyser import Analyser, Words
from jiexi.pipeline.portions import Portions
from jiexi.search.terms import TERMS_VERSION, Indexer
from jiexi.text.dictionary import Dictionary
from jiexi.text.entries import LONGEST_ENTRY

_CONTEXT = 2 * LONGEST_ENTRY  # characters that a portion sees of its neighbours


def terms_of_one(text: str, analyser: Analyser, indexer: Indexer) -> list[str]:
    """The terms of a text, with the least overhead if it is short."""
    if len(text) > analyser.segmenter.batch_chars // 8:  # respelling may lengthen it
        return terms_of([text], analyser, indexer)[0]
    return _terms(analyser.segment([indexer.folder.respell(text)], fine=True), indexer)[0].tolist()


def terms_of(texts: list[str], analyser: Analyser, indexer: Indexer) -> list[list[str]]:
    """The terms of each text.

    A term may span two words, and so two portions of a long text. Each portion is therefore read
    with some of the text around it, and gives the terms that start within it.
    """
    texts = indexer.folder.respell_all(texts)
    parts = Portions(texts, analyser)
    # [2, n_portions]: where each portion starts and ends in what is read for it
    extents = np.array([[0] * len(parts.texts), list(map(len, parts.texts))], np.int64)
    for text, (first, last) in zip(texts, pairwise(parts.firsts), strict=False):
        for index in range(first, last) if last - first > 1 else ():
            start, length = parts.shifts[index], len(parts.texts[index])
            before = min(start, _CONTEXT)
            parts.texts[index] = text[start - before : start + length + _CONTEXT]
            extents[:, index] += before

    def of_batch(run: slice, words: Words) -> list[list[str]]:
        terms, starts = _terms(words, indexer)
        firsts, lasts = starts.searchsorted(extents[:, run] + words.batch.offsets[:-1]).tolist()
        return [terms[a:b].tolist() for a, b in zip(firsts, lasts, strict=True)]

    return parts.join(parts.map(of_batch, fine=True))


def terms_id(stages: Mapping[str, Stage], dictionary: Dictionary, grain: str) -> str:
    """A digest of all that decides the terms."""
    entries = dictionary.boundary_effects()
    forced = bool(entries) and dictionary.force
    cutting = [stages[task] for task in ("cut", "join") if task in stages]
    # The graphs tell the device: only a CPU runs the integer one, which rounds in its own way.
    model = [(stage.fingerprint(), sorted(stage.graphs)) for stage in cutting]
    facts = [TERMS_VERSION, model, entries, forced, grain]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]


def _terms(words: Words, indexer: Indexer) -> tuple[np.ndarray, np.ndarray]:
    entries = words.matches.won() if words.matches else None
    return indexer.terms(words.batch.codes, words.boundaries, words.fine, entries)
