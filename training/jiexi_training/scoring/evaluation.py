"""Score a model's stages on a corpus, in the way that suits both."""

from collections.abc import Mapping

from jiexi.bundle.hardware import Hardware
from jiexi.bundle.stages import Stage
from jiexi.document.tagsets import OUTSIDE
from jiexi.pipeline.pipeline import Pipeline
from jiexi.relations.classifier import RelationClassifier
from jiexi.text.files import read_lines
from jiexi_training.corpora.data import Data
from jiexi_training.scoring import metrics
from jiexi_training.scoring.relations import label_table, summarise


def score_corpus(
    stages: Mapping[str, Stage], data: Data, name: str, *, gold_words: bool = False
) -> dict[str, float]:
    if "relate" in stages:
        return summarise(relation_table(stages["relate"], data, name))
    corpus, gold = data.corpus(name), data.examples(name)
    finders = [s for s in stages.values() if OUTSIDE in s.config.tags]
    if any(OUTSIDE in (example.tags or []) for example in gold):
        # A names stage is scored alone, so it can stand in for the segmenter, or be one.
        stages = dict.fromkeys(["cut", "entities"], finders[-1]) if finders else stages
        return metrics.score_names(Pipeline("the model", stages), gold)
    nlp = Pipeline("the model", stages)
    known = None
    if corpus.known_words:
        known = {w for line in read_lines(data.paths(corpus.known_words)[0]) for w in line.split()}
    return metrics.score(nlp, gold, known_words=known, joined=corpus.joined, gold_words=gold_words)


def relation_table(stage: Stage, data: Data, name: str) -> dict[str, tuple[int, int, int]]:
    rel, gold = (
        RelationClassifier("the model", stage, Hardware(threads=1)),
        data.relations(name),
    )
    found = rel.classify_batch(example.pair for example in gold)
    return label_table([e.label for e in gold], [r.label for r in found], rel.null_label)
