"""A pipeline inside someone else's program: threads, processes and pickles."""

import multiprocessing
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import jiexi
from helpers import odd_texts

TEXTS = odd_texts(60, seed=3)


@pytest.mark.parametrize("model", ["zh", "zh-ud"])
def test_threads_share_a_fresh_pipeline(model):
    expected = [doc.to_dict() for doc in jiexi.load(model, user_dict=["天气很"]).pipe(TEXTS)]
    nlp = jiexi.load(model, user_dict=["天气很"])
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda text: nlp(text).to_dict(), TEXTS)) == expected


@pytest.mark.parametrize("model", ["zh", "zh-ud"])
def test_a_used_pipeline_pickles_small_with_its_dictionary(model):
    nlp = jiexi.load(model)
    nlp.add_word("天气很", tag="mine")
    doc = nlp("今天天气很好")
    assert len(pickled := pickle.dumps(nlp)) < 20_000
    assert pickle.loads(pickled)(doc.text).to_dict() == doc.to_dict()
    assert pickle.loads(pickle.dumps(doc)).to_dict() == doc.to_dict()


def test_a_used_relation_model_pickles():
    rel = jiexi.load_relations("zh-relations")
    expected = rel.classify("幽兰在山谷", (0, 2), (3, 5))
    assert pickle.loads(pickle.dumps(rel)).classify("幽兰在山谷", (0, 2), (3, 5)) == expected


def test_spawned_workers(zh):
    expected = zh.cut_batch(TEXTS)
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        assert pool.map(zh.cut, TEXTS) == expected


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("child", ["assert nlp(text).to_dict() == expected", "del nlp", "pass"])
def test_fork_after_use(child):
    code = f"""
import os, sys, jiexi
nlp, text = jiexi.load("zh-ud", threads=2), "我们学习中文。" * 300
expected = nlp(text).to_dict()
if os.fork() == 0:
    {child}
    sys.exit(0)
sys.exit(os.wait()[1] != 0)
"""
    assert subprocess.run([sys.executable, "-c", code], timeout=60).returncode == 0
