"""How well BM25 retrieves with each kind of token, how many it needs, and how fast they come.

Run it alone for other settings: `python benchmarks/retrieval.py --help`.
"""

import argparse
import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import bm25s
import numpy as np
import opencc
import rjieba

import jiexi
from jiexi.text.files import read_lines
from measure import fastest, table
from peers import jieba

Tokenize = Callable[[list[str]], list[list[str]]]

_HAN = "\u3400-\u9fff\U00020000-\U0003ffff"
_RUNS = re.compile(f"([{_HAN}]+)|([^\\W_{_HAN}]+)")
_BASELINE = "jieba's search mode"


class Collection(NamedTuple):
    documents: list[str]
    queries: list[str]
    relevant: list[list[int]]  # for each query, indices of documents


def _titles(path: Path) -> Collection:
    """All the titles, and the queries that have one of grade 2."""
    rows = list(map(json.loads, read_lines(path)))
    titles = {title: i for i, title in enumerate(dict.fromkeys(row["title"] for row in rows))}
    relevant: dict[str, list[int]] = {}
    for row in rows:
        if int(row["label"]) == 2:
            relevant.setdefault(row["query"], []).append(titles[row["title"]])
    return Collection(list(titles), list(relevant), list(relevant.values()))


def _passages(path: Path) -> Collection:
    """A file in SQuAD's format. A question's own passage is the relevant one."""
    articles = json.loads("".join(read_lines(path)))["data"]
    passages = [passage for article in articles for passage in article["paragraphs"]]
    asked = [(qa["question"], [i]) for i, passage in enumerate(passages) for qa in passage["qas"]]
    return Collection([p["context"] for p in passages], *map(list, zip(*asked, strict=True)))


def collections(data: Path, half: int | None = None) -> dict[str, Collection]:
    """The sets, with all their queries or with the first or second half."""
    found = {
        "QBQTC": _titles(data / "ir-qbqtc/dev.jsonl.xz"),
        "CMRC": _passages(data / "ir-cmrc2018/dev.json.xz"),
        "XQuAD": _passages(data / "ir-xquad/xquad.zh.json.xz"),
    }
    for name, (documents, queries, relevant) in found.items():
        own = {None: slice(None), 1: slice(len(queries) // 2), 2: slice(len(queries) // 2, None)}
        found[name] = Collection(documents, queries[own[half]], relevant[own[half]])
    return found


@cache
def _plain(token: str) -> str:
    """In NFKC and lower case. Empty if it is only punctuation."""
    return unicodedata.normalize("NFKC", token).lower() if any(map(str.isalnum, token)) else ""


def _cleaned(tokenize: Tokenize) -> Tokenize:
    return lambda texts: [list(filter(None, map(_plain, own))) for own in tokenize(texts)]


def _ngrams(*lengths: int) -> Tokenize:
    """N-grams of Han characters, and whole runs of other letters and digits."""

    def grams(text: str) -> Iterator[str]:
        for han, other in _RUNS.findall(unicodedata.normalize("NFKC", text).lower()):
            if len(han) < min(lengths):
                yield han or other
            yield from (han[i : i + n] for n in lengths for i in range(len(han) - n + 1))

    return lambda texts: [list(grams(text)) for text in texts]


def tokenizers(nlp: jiexi.Pipeline) -> dict[str, Tokenize]:
    return {
        _BASELINE: _cleaned(lambda texts: list(map(jieba.lcut_for_search, texts))),
        "character bigrams": _ngrams(2),
        "unigrams and bigrams": _ngrams(1, 2),
        "`nlp.search`": _cleaned(
            lambda texts: [[w for w, _, _ in own] for own in nlp.search_batch(texts)]
        ),
        "`nlp.terms`": nlp.terms_batch,
    }


def score(tokenize: Tokenize, collection: Collection) -> tuple[float, float]:
    """MRR@10 in percent, and the documents' terms a character.

    A document that ties with others takes the middle rank among them.
    """
    documents = tokenize(collection.documents)
    index = bm25s.BM25()
    index.index(documents, show_progress=False)
    total = 0.0
    for query, relevant in zip(tokenize(collection.queries), collection.relevant, strict=True):
        if query and (best := (scores := index.get_scores(query))[relevant].max()) > 0:
            rank = (np.count_nonzero(scores > best) + np.count_nonzero(scores >= best) + 1) / 2
            total += 1 / rank if rank <= 10 else 0
    density = sum(map(len, documents)) / sum(map(len, collection.documents))
    return 100 * total / len(collection.queries), density


def _accuracy(nlp: jiexi.Pipeline, sets: dict[str, Collection]) -> Iterator[list[object]]:
    converted = list(map(opencc.OpenCC("s2t").convert, sets["CMRC"].documents))
    traditional = sets["CMRC"]._replace(documents=converted)
    means = {}
    for name, tokenize in tokenizers(nlp).items():
        scores = {title: score(tokenize, own) for title, own in sets.items()}
        means[name] = mean(mrr for mrr, _ in scores.values())
        cells = [f"{mrr:.1f} ({density:.2f})" for mrr, density in scores.values()]
        lost = scores["CMRC"][0] - score(tokenize, traditional)[0]
        yield [name, *cells, f"{means[name] - means[_BASELINE]:+.2f}", f"{lost:.2f}"]


def _speed(nlp: jiexi.Pipeline, texts: list[str]) -> list[object]:
    calls = {
        "terms": lambda: nlp.terms_batch(texts),
        "terms' peer": lambda: [rjieba.cut_for_search(text) for text in texts],
        "search": lambda: nlp.search_batch(texts),
        "search's peer": lambda: [rjieba.tokenize(text, "search") for text in texts],
    }
    times, n_chars = fastest(calls, 0.5, at_least=3, collect=True), sum(map(len, texts))
    return [n_chars / seconds for seconds in times.values()]


def run(data: Path, model: str = "zh", half: int | None = None, speed: bool = True) -> None:
    nlp, sets = jiexi.load(model, threads=1), collections(data, half)
    header = ["tokens", *sets, "mean, over jieba", "lost on traditional CMRC"]
    table("Retrieval: MRR@10 (terms a character)", header, _accuracy(nlp, sets))
    if speed:
        header = ["", "`terms_batch`", "rjieba `cut_for_search`"]
        header += ["`search_batch`", "rjieba search `tokenize`"]
        rows = ([name, *_speed(nlp, own.documents)] for name, own in sets.items())
        table("Retrieval: characters a second", header, rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--model", default="zh")
    parser.add_argument("--half", type=int, choices=[1, 2], help="of each set's queries")
    parser.add_argument("--no-speed", action="store_false", dest="speed")
    run(**vars(parser.parse_args()))
