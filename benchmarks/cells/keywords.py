"""The ten best keywords of each text, beside jieba's TF-IDF."""

from functools import partial
from pathlib import Path

import jieba.analyse

import jiexi
import peers
from cells import Calls, Headline, Task, each


def _ours(words: Path | None) -> Calls:
    nlp = jiexi.load("zh", threads=1, user_dict=words)
    return {"single": each(nlp.keywords), "batch": nlp.keywords_batch}


def _peers(words: Path | None) -> Calls:
    extractor = jieba.analyse.TFIDF()
    extractor.tokenizer = peers.jieba_tokenizer(words)
    return {"jieba": each(partial(extractor.extract_tags, topK=10))}


TASK = Task(
    ours=_ours,
    peers=_peers,
    n_chars=30_000,
    takes_dictionary=True,
    command=("keywords",),
    headlines={"`keywords_batch`": Headline("batch", "jieba")},
)
