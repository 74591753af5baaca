"""How many of their authors' keywords are found in paper abstracts, and how fast."""

from pathlib import Path

import jieba.analyse

import jiexi
from jiexi_training.corpora.catalogue import catalogue
from jiexi_training.corpora.data import Data
from jiexi_training.scoring.keywords import TOP, keyword_f1
from measure import fastest, table


def run(data: Path) -> None:
    gold = Data(catalogue(), [data]).keywords("csl-keywords-test")
    texts = [example.text for example in gold]
    zh, zh_open = (jiexi.load(name, threads=1) for name in ("zh", "zh-open"))
    calls = {
        "`zh`": lambda: zh.keywords_batch(texts, top=TOP),
        "`zh-open`": lambda: zh_open.keywords_batch(texts, top=TOP),
        "`zh`, one text at a time": lambda: [zh.keywords(text, top=TOP) for text in texts],
        "jieba `extract_tags`": lambda: [jieba.analyse.extract_tags(t, TOP, True) for t in texts],
    }
    found = {name: [[word for word, _ in own] for own in call()] for name, call in calls.items()}
    times, n_chars = fastest(calls, at_least=3), sum(map(len, texts))
    rows = ([name, keyword_f1(found[name], gold), n_chars / times[name]] for name in calls)
    table("Keywords of CSL's abstracts", ["", "F1 at 5", "characters a second"], rows)
