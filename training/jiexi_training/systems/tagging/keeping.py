"""Keep the tags that a small corpus lacks, by teaching general text as the model tagged it."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any

from jiexi.pipeline.pipeline import Pipeline
from jiexi_training.corpora.examples import Example
from jiexi_training.corpora.rehearsal import general_sentences
from jiexi_training.scoring.metrics import examples_of
from jiexi_training.systems.trainer import Job

_SAME_TAG_SET = 0.5  # the share of a corpus's distinct tags that the model must know
_RARE = 5  # a corpus with fewer examples of a tag than this cannot teach it
_NEGLIGIBLE = 0.02  # of general text
_SHARE = 0.5  # how much general text there is at least, against the corpus


def rehearsal(job: Job[Any], examples: Sequence[Example]) -> list[Example]:
    """The examples to add. There are none if the corpus has a tag set of its own, or a full one."""
    assert job.init
    counts = Counter(chain.from_iterable(example.tags or () for example in examples))
    n_known = len(counts.keys() & job.init.config.tags)
    is_chinese = all(
        getattr(model.config, "language", "zh") == "zh"
        for model in (job.init, *job.earlier.values())
    )
    if not (n_known and is_chinese) or n_known < _SAME_TAG_SET * len(counts):
        return []
    models = {**job.earlier, job.task: job.init}
    nlp = Pipeline("the starting model", {task: model.stage() for task, model in models.items()})
    general = [e for doc in nlp.pipe(general_sentences(), tasks=["tag"]) for e in examples_of(doc)]
    tags = [tag for example in general for tag in example.tags or ()]
    if sum(counts[tag] < _RARE for tag in tags) < _NEGLIGIBLE * len(tags):
        return []
    return general * max(round(_SHARE * counts.total() / len(tags)), 1)
