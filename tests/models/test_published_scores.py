"""The score tables of the manual say what the shipped manifests say."""

import re
from pathlib import Path

import pytest

from jiexi.bundle.loading import Bundle

DOCS = Path(__file__).parents[2] / "docs"
WORDS, NAMES = ["zh", "zh-tiny", "zh-bert"], ["zh", "zh-open", "zh-bert"]
TREE = ["word_f1", "tag_f1", "uas", "las"]


def across(models, corpus, measure):
    return [(model, corpus, measure) for model in models]


def along(model, corpus, measures):
    return [(model, corpus, measure) for measure in measures]


# A page, and the scores that one of its rows has, from left to right.
ROWS = [
    ("models", across(WORDS, "pku-test", "word_f1")),
    ("models", across(WORDS, "pku-test", "oov_recall")),
    ("models", across(WORDS, "pku-test", "coarse_word_f1")),
    ("models", across(WORDS, "pd-test", "word_f1")),
    ("models", across(["zh", "zh-bert"], "pd-test", "tag_f1")),
    ("models", along("zh-open", "gsd-test", TREE[:2])),
    ("models", along("zh-ud-bert", "gsd-test", TREE)),
    *(
        ("models", [*along(model, "gsd-test", TREE), (model, "gsd-traditional-test", "las")])
        for model in ("zh-ud", "zh-ud-open")
    ),
    ("models", [("en-relations", "semeval-test", "macro_f1")]),
    ("models", [("zh-relations", "sanwen-test", "micro_f1")]),
    ("english", along("en-ud", "ewt-test", TREE)),
    *(("keywords", [(model, "csl-keywords-test", "keyword_f1")]) for model in ("zh", "zh-open")),
    *(
        ("names", across(NAMES, f"{corpus}-test", "name_f1"))
        for corpus in ("msra", "uner", "cluener", "weibo")
    ),
]


@pytest.mark.parametrize(("page", "cells"), ROWS, ids=lambda value: str(value[0]))
def test_a_row_has_the_manifests_scores(page, cells):
    expected = [Bundle(model).manifest.scores[corpus][measure] for model, corpus, measure in cells]
    lines = (DOCS / f"{page}.md").read_text("utf-8").splitlines()
    rows = [re.findall(r"\d\d\.\d+", line) for line in lines if line.startswith("|")]
    assert any(len(row) == len(expected) and all(map(rounds_to, expected, row)) for row in rows)


def rounds_to(score, written):
    return abs(score - float(written)) <= 0.501 * 10 ** (3 - len(written))
