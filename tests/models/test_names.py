"""The shipped finders of names, on 200 model-written and model-labelled modern sentences."""

import dataclasses
import itertools
import json

import numpy as np
import pytest

import jiexi
import jiexi_training
from helpers import FIXTURES
from jiexi.bundle.hardware import Hardware
from jiexi.bundle.loading import Bundle
from jiexi.bundle.stages import NAME_TABLES
from jiexi_training.corpora.readers import read_corpus
from jiexi_training.fitting.checkpoint import Checkpoint
from jiexi_training.scoring.metrics import name_table, score_names

MODERN = FIXTURES / "modern_names.jsonl"
NAMES, OTHERS = ("PER", "LOC", "ORG"), ("WORK", "DATE", "TIME", "MONEY", "PERCENT")


@pytest.fixture(scope="module")
def gold():
    return read_corpus(MODERN)


def f1(table, *labels):
    return score_names({label: table[label] for label in labels})["name_f1"]


def pipeline_of(run):
    checkpoint = Checkpoint(run.folder)
    return jiexi.Pipeline(
        "tuned", {t: checkpoint.model(t).stage() for t in checkpoint.recipe.stages}
    )


@pytest.mark.parametrize(("model", "names", "others"), [("zh", 90, 95), ("zh-open", 65, 80)])
def test_each_label_is_found(gold, model, names, others):
    table = name_table(jiexi.load(model, threads=1), gold)
    assert f1(table, *NAMES) >= names
    assert min(f1(table, label) for label in OTHERS) >= others


@pytest.mark.parametrize("damaged", [NAME_TABLES[0], NAME_TABLES[2]])
def test_a_damaged_table_shows(gold, damaged):
    stages = Bundle("zh").stages(Hardware(threads=1))
    arrays = dict(stages["entities"].arrays)
    arrays[damaged] = np.random.default_rng(0).permutation(arrays[damaged])
    stages["entities"] = dataclasses.replace(stages["entities"], arrays=arrays)
    assert f1(name_table(jiexi.Pipeline("damaged", stages), gold), *NAMES) < 80


def test_zh_ud_has_the_same_finder():
    assert len({Bundle(name).manifest.fingerprint("entities") for name in ("zh", "zh-ud")}) == 1


def test_a_new_type_leaves_the_old_ones(zh, gold, tmp_path):
    drugs = ["布洛芬", "阿司匹林", "头孢克肟", "奥美拉唑", "氯雷他定", "甲硝唑", "红霉素", "胰岛素"]
    frames = ["医生给他开了#。", "#不能空腹吃。", "请问#有副作用吗？", "服用#以后不要喝酒。"]
    with (tmp_path / "train.jsonl").open("w", encoding="utf-8") as file:
        for _, drug, frame in itertools.product(range(3), drugs, frames):
            name = [frame.index("#"), frame.index("#") + len(drug), "DRUG"]
            print(json.dumps({"text": frame.replace("#", drug), "entities": [name]}), file=file)
    nlp = pipeline_of(
        jiexi_training.train(init="zh", data=tmp_path, output=tmp_path / "run", threads=1)
    )
    found = nlp("王小明在上海服用阿司匹林。").entities
    assert [entity.label for entity in found] == ["PER", "LOC", "DRUG"]
    before, after = (f1(name_table(own, gold), *NAMES, *OTHERS) for own in (zh, nlp))
    assert after > before - 2


def test_a_narrow_corpus_leaves_the_tags_that_it_lacks(zh, gold, tmp_path):
    lines = [
        f"我/r {verb}/v {noun}/drug" for verb in "吃买" for noun in ("布洛芬", "红霉素", "甲硝唑")
    ]
    (tmp_path / "train.txt").write_text("\n".join(lines * 30), "utf-8")
    nlp = pipeline_of(
        jiexi_training.train(init="zh", data=tmp_path, output=tmp_path / "run", threads=1)
    )
    assert nlp.tag("我吃红霉素")[-1] == ("红霉素", "drug")
    words = [zh.cut(example.text) for example in gold]
    pairs = zip(zh.from_words(words), nlp.from_words(words), strict=True)
    assert np.mean([old.pos == new.pos for old, new in pairs]) > 0.9


def test_short_texts_and_symbols(zh):
    texts = ["¥200", "截止日期：2025/1/8", "何小鹏回应裁员传闻", "医生开了阿莫西林和布洛芬"]
    texts.append("服务器地址是192.168.1.10")
    found = [[(e.text, e.label) for e in zh(text).entities] for text in texts]
    assert found == [[("¥200", "MONEY")], [("2025/1/8", "DATE")], [("何小鹏", "PER")], [], []]
