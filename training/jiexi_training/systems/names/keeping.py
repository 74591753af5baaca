"""General text in endless variants, on which a fine-tuned finder practises its old labels."""

from collections import defaultdict
from random import Random
from typing import Any

from jiexi.document.tagsets import QUANTITIES
from jiexi.pipeline.pipeline import Pipeline
from jiexi_training.corpora.rehearsal import general_sentences
from jiexi_training.systems.trainer import Job

_RESPELT = 0.6  # the chance that a character of a name is replaced


class Rehearsal:
    """The texts have no labels. The starting model says what it finds in each, right or wrong."""

    def __init__(self, job: Job[Any], *, varied: bool) -> None:
        self.texts, self._varied = general_sentences(), varied
        self._names: list[list[tuple[int, int]]] = [[] for _ in self.texts]
        # The names of three characters or fewer are mostly Chinese, and the longer ones foreign.
        self._spellings: dict[bool, str] = defaultdict(str)
        if varied and job.init:
            stages = {"cut": job.earlier["cut"].stage(), "entities": job.init.stage()}
            docs = Pipeline("the starting model", stages).pipe(self.texts, tasks=["entities"])
            for own, doc in zip(self._names, docs, strict=True):
                own += [(e.start, e.end) for e in doc.entities if e.label not in QUANTITIES]
                for start, end in own:
                    self._spellings[end - start > 3] += doc.text[start:end]

    def draw(self, n_chars: int, rng: Random) -> list[str]:
        """About so much text. Its names are respelt, and its sentences spliced."""
        texts: list[str] = []
        while n_chars > 0:
            text = self._sentence(rng)
            if self._varied and rng.random() < 0.5:
                other = self._sentence(rng)
                text = text[: rng.randint(1, len(text))] + other[rng.randrange(len(other)) :]
            texts.append(text)
            n_chars -= len(text)
        return texts

    def _sentence(self, rng: Random) -> str:
        index = rng.randrange(len(self.texts))
        chars = list(self.texts[index])
        for start, end in self._names[index]:
            spelling = self._spellings[end - start > 3]
            for place in range(start, end):
                if rng.random() < _RESPELT:
                    chars[place] = rng.choice(spelling)
        return "".join(chars)
