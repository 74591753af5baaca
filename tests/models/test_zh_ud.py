"""The shipped Chinese parsers, on model-written sentences labelled by GSDSimp's conventions."""

import dataclasses

import numpy as np
import pytest

import jiexi
from jiexi.bundle.hardware import Hardware
from jiexi.bundle.loading import Bundle
from jiexi_training.corpora.examples import Example
from jiexi_training.scoring.metrics import score

# Each word is text/tag/head/relation, and a blank line ends a sentence.
TREES = """
她/PRON/2/nsubj 买/VERB/0/root 了/AUX/2/aux 三/NUM/6/nummod 本/NOUN/4/clf 小说/NOUN/2/obj
。/PUNCT/2/punct

我们/PRON/3/det 的/PART/1/case 老师/NOUN/7/nsubj 是/AUX/7/cop 一/NUM/7/nummod 位/NOUN/5/clf
作家/NOUN/0/root 。/PUNCT/7/punct

该/DET/2/det 公司/NOUN/6/nsubj 于/ADP/5/case 1987/NUM/5/nummod 年/NOUN/6/obl 成立/VERB/0/root
。/PUNCT/6/punct

当地/NOUN/2/nmod 居民/NOUN/4/nsubj 主要/ADV/4/advmod 种植/VERB/0/root 水稻/NOUN/4/obj
和/CCONJ/7/cc 茶叶/NOUN/5/conj 。/PUNCT/4/punct

這/DET/2/det 座/NOUN/3/clf 橋樑/NOUN/5/nsubj 被/AUX/5/aux:pass 拆除/VERB/0/root 了/AUX/5/aux
。/PUNCT/5/punct

医生/NOUN/2/nsubj 认为/VERB/0/root 病人/NOUN/5/nsubj 可以/AUX/5/aux 出院/VERB/2/ccomp
。/PUNCT/2/punct

参加/VERB/4/acl:relcl 比赛/NOUN/1/obj 的/SCONJ/1/mark:rel 学生/NOUN/5/nsubj 来自/VERB/0/root
法国/PROPN/7/nmod 南部/NOUN/5/obj 。/PUNCT/5/punct

城市/NOUN/4/nmod 的/PART/1/case 交通/NOUN/4/nmod 问题/NOUN/6/nsubj 非常/ADV/6/advmod
严重/ADJ/0/root 。/PUNCT/6/punct

他/PRON/5/nsubj 把/ADP/4/case 所有/DET/4/det 文件/NOUN/5/obl:patient 删除/VERB/0/root
了/AUX/5/aux 。/PUNCT/5/punct

用户/NOUN/3/nsubj 必须/AUX/3/aux 输入/VERB/0/root 正确/ADJ/6/amod 的/SCONJ/4/mark:rel
密码/NOUN/3/obj 。/PUNCT/3/punct

2003/NUM/2/nummod 年/NOUN/5/nmod:tmod ，/PUNCT/2/punct 政府/NOUN/5/nsubj 决定/VERB/0/root
修建/VERB/5/xcomp 两/NUM/9/nummod 条/NOUN/7/clf 铁路/NOUN/6/obj 。/PUNCT/5/punct

湖泊/NOUN/2/nsubj 位於/VERB/0/root 德國/PROPN/4/nmod 北部/NOUN/2/obj ，/PUNCT/7/punct
面積/NOUN/7/nsubj 達/VERB/2/parataxis 40/NUM/9/nummod 公頃/NOUN/7/obj 。/PUNCT/2/punct

孩子/NOUN/2/nsubj 喜欢/VERB/0/root 苹果/NOUN/2/obj 、/PUNCT/5/punct 香蕉/NOUN/3/conj
和/CCONJ/7/cc 葡萄/NOUN/3/conj 。/PUNCT/2/punct

他们/PRON/5/nsubj 从/ADP/3/case 上海/PROPN/5/obl 直接/ADV/5/advmod 前往/VERB/0/root
东京/PROPN/5/obj 。/PUNCT/5/punct
"""
FLOORS = {"word_f1": 96, "tag_f1": 92, "las": 82}


def example(block):
    words, tags, heads, relations = zip(*(word.split("/") for word in block.split()), strict=True)
    return Example([*words], [*tags], heads=[*map(int, heads)], deprels=[*relations])


GOLD = list(map(example, TREES.split("\n\n")))


@pytest.fixture(params=["zh-ud", "zh-ud-open"])
def stages(request):
    return Bundle(request.param).stages(Hardware(threads=1))


def failures(stages):
    scores = score(jiexi.Pipeline("model", stages), GOLD)
    return {name: scores[name] for name, floor in FLOORS.items() if scores[name] < floor}


def test_words_tags_and_trees(stages):
    assert failures(stages) == {}


def test_the_floors_catch_a_stage_whose_rows_are_out_of_step(stages):
    for task in stages.keys() - {"entities"}:
        arrays = dict(stages[task].arrays)
        arrays["keys"] = np.roll(arrays["keys"], 1)
        assert failures({**stages, task: dataclasses.replace(stages[task], arrays=arrays)}), task
