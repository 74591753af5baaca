"""Score a model's stages on a corpus, in the way that suits both."""

from collections.abc import Mapping

from jiexi.bundle.hardware import Hardware
from jiexi.bundle.stages import COARSE, FINE, Stage
from jiexi.document.tagsets import OUTSIDE
from jiexi.errors import InputError
from jiexi.pipeline.grains import grains_of
from jiexi.pipeline.pipeline import Pipeline
from jiexi.relations.classifier import RelationClassifier
from jiexi.text.files import read_lines
from jiexi_training.corpora.data import Data
from jiexi_training.scoring import metrics
from jiexi_training.scoring.facts import triple_table
from jiexi_training.scoring.keywords import score_keywords
from jiexi_training.scoring.relations import label_table, summarise

_COARSE_MEASURES = ("word_f1", "crossing", "tag_f1")


class Scores(dict[str, float]):
    """Scores by measure. For names and relations, `by_label` has counts: right, found, expected."""

    by_label: dict[str, tuple[int, int, int]] | None = None


def score_corpus(
    stages: Mapping[str, Stage],
    data: Data,
    name: str,
    *,
    gold_words: bool = False,
    model: str = "the model",
    grain: str | None = None,
) -> Scores:
    """Unless one `grain` is asked for, the coarse grain's scores follow the fine one's."""
    corpus = data.corpus(name)
    has_words = "relate" not in stages and "words" in data.annotations(name)
    if not has_words and (gold_words or corpus.joined or corpus.known_words):
        raise InputError("--joined, --gold-words and --known-words are not for names or relations")
    if "relate" in stages:
        table = relation_table(stages, data, name)
        scores = Scores(summarise(table))
        scores.by_label = table
        return scores
    if data.annotations(name) == ["keywords"]:
        return Scores(score_keywords(Pipeline(model, stages), data.keywords(name)))
    gold = data.examples(name)
    if not has_words:
        # A lattice whose words are whole names can stand in for the segmenter, or be one.
        if len(stages) == 1 and OUTSIDE in (finder := next(iter(stages.values()))).config.tags:
            stages = dict.fromkeys(["cut", "entities"], finder)
        table = metrics.name_table(Pipeline(model, stages, grain=grain), gold)
        scores = Scores(metrics.score_names(table))
        scores.by_label = table
        return scores
    known = None
    if corpus.known_words:
        lines = read_lines(data.paths(corpus.known_words)[0], corpus.encoding)
        known = {word for line in lines for word in line.split()}
    nlp = Pipeline(model, stages, grain=grain or FINE)
    scores = Scores(
        metrics.score(nlp, gold, known_words=known, joined=corpus.joined, gold_words=gold_words)
    )
    if COARSE in grains_of(stages) and not (grain or gold_words):
        coarse = metrics.score(Pipeline(model, stages, grain=COARSE), gold, joined=corpus.joined)
        scores |= {f"coarse_{key}": coarse[key] for key in _COARSE_MEASURES if key in coarse}
    return scores


def relation_table(
    stages: Mapping[str, Stage], data: Data, name: str
) -> dict[str, tuple[int, int, int]]:
    rel = RelationClassifier("the model", stages, Hardware(threads=1))
    if rel.finds_spans:
        examples = data.triples(name)
        return triple_table(examples, rel.extract_batch(example.text for example in examples))
    gold = data.relations(name)
    found = rel.classify_batch(example.pair for example in gold)
    return label_table([e.label for e in gold], [r.label for r in found], rel.null_label)
