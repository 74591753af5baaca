"""What the trainers of segmenters and taggers share: sentences, tag sets and the search lexicon."""

from typing import Any

import numpy as np

from jiexi.features.hashing import Hasher
from jiexi.features.lexicon import WORD_LENGTHS
from jiexi_training.corpora.examples import Example
from jiexi_training.features.layout import Layout
from jiexi_training.features.vocabulary import NO_KEYS, choose_keys
from jiexi_training.systems.joiner.lessons import lessons_from
from jiexi_training.systems.tagging.keeping import rehearsal
from jiexi_training.systems.tagging.phrases import transplant
from jiexi_training.systems.tagging.settings import TaggingSettings, WordSettings
from jiexi_training.systems.trainer import Job, Trainer, extended

_SNIPPET_STRIDE = 4  # a tagger has rows for few of the listed words, so it needs few snippets


class WordTrainer(Trainer):
    """Reads sentences of words, at both grains if the recipe has word lists."""

    job: Job[WordSettings]

    def __init__(self, job: Job[Any], language: str = "zh") -> None:
        super().__init__(job)
        corpora, self.lessons = [source.corpus for source in job.recipe.train], None
        if job.recipe.word_lists:
            self.lessons = lessons_from(job.data, corpora, job.recipe.word_lists)
            self.sources = [list(own.fine) for own in self.lessons.corpora]
        else:
            self.sources = [
                [part for example in job.data.examples(name) for part in example.sentences()]
                for name in corpora
            ]
        self.inherited = job.init.arrays if job.init else {}
        self.arrays = {"folds": job.folds(language)}
        self.hasher = Hasher(self.arrays["folds"])
        if not self.examples_of("main"):
            raise job.fail("no training corpus is for the head 'main'")
        if job.task == "cut":
            self.arrays["lexicon"] = self._lexicon()

    def examples_of(self, head: str) -> list[Example]:
        pairs = zip(self.job.recipe.train, self.sources, strict=True)
        return [example for source, own in pairs if source.head == head for example in own]

    def _lexicon(self) -> np.ndarray:
        layout = Layout(self.examples_of("main"), 1)
        short = np.isin(layout.ends - layout.starts, WORD_LENGTHS)
        keys = self.hasher.word_keys(
            layout.codes, layout.starts[short], layout.ends[short], ["word"]
        )
        known = self.inherited.get("lexicon", NO_KEYS)
        return choose_keys(list(keys.T), [2], len(known) + self.job.recipe.lexicon_size, known)


class TaggingTrainer(WordTrainer):
    job: Job[TaggingSettings]

    def __init__(self, job: Job[TaggingSettings], language: str = "zh") -> None:
        super().__init__(job, language)
        if self.lessons:
            for source, own in zip(self.sources, self.lessons.corpora, strict=True):
                source += own.coarse
            for offset, grain in enumerate(self.lessons.snippets):
                self.sources[-1] += grain[offset::_SNIPPET_STRIDE]
        if job.recipe.phrase_tags:
            if job.recipe.train[0].head != "main":
                raise job.fail("with phrase_tags, the first corpus must be for the head 'main'")
            phrases = job.recipe.phrase_tags, job.recipe.phrase_copies
            self.sources[0] += transplant(self.examples_of("main"), *phrases)
        if job.recipe.keep and job.recipe.keeps_labels and job.task != "entities":
            first = [source.head for source in job.recipe.train].index("main")
            self.sources[first] += rehearsal(job, self.examples_of("main"))
        self.tags: dict[str, list[str]] = {}

    def choose_tags(self, *, tagged: bool) -> tuple[tuple[str, ...], dict[str, tuple[str, ...]]]:
        """Set `tags` for each head: none where a corpus has none, or none are wanted.

        Returns those of the main head, and those of the others.
        """
        for head in dict.fromkeys(source.head for source in self.job.recipe.train):
            examples = self.examples_of(head)
            known = self.job.init.config.tags if self.job.init and head == "main" else ()
            if tagged and all(example.tags for example in examples):
                seen = {tag for example in examples for tag in example.tags or []}
                self.tags[head] = extended([] if self.job.recipe.new_head else known, seen)
            elif tagged and head == "main":
                raise self.job.fail("this network learns tags, and a training corpus has none")
            else:
                self.tags[head] = []
        others = {head: tuple(tags) for head, tags in self.tags.items() if head != "main"}
        return tuple(self.tags["main"]), others
