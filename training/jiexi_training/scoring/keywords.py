"""Score keywords against those that authors gave."""

from collections.abc import Iterable, Sequence

from jiexi.pipeline.pipeline import Pipeline
from jiexi_training.corpora.keywords import KeywordExample

TOP = 5


def keyword_f1(found: Iterable[Iterable[str]], gold: Sequence[KeywordExample]) -> float:
    """F1 in percent of exact matches in lower case, pooled over the texts."""
    n_right = n_listed = 0
    for phrases, example in zip(found, gold, strict=True):
        ours, theirs = ({phrase.lower() for phrase in own} for own in (phrases, example.keywords))
        n_right += len(ours & theirs)
        n_listed += len(ours) + len(theirs)
    return round(200 * n_right / max(n_listed, 1), 2)


def score_keywords(nlp: Pipeline, gold: Sequence[KeywordExample]) -> dict[str, float]:
    found = nlp.keywords_batch([example.text for example in gold], top=TOP)
    return {"keyword_f1": keyword_f1(([phrase for phrase, _ in own] for own in found), gold)}
