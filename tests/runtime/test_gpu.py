"""The WebGPU provider against the CPU. `.ci/gpu` runs these on a software adapter.

With a real GPU, fetch the BERT models and run `pytest -m "gpu and not large"`.
"""

import json
import math
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
import pytest

import jiexi
from helpers import command, odd_texts
from jiexi.bundle import webgpu
from jiexi.bundle.encoders import cache_folder
from jiexi.bundle.hardware import Hardware
from jiexi.bundle.loading import Bundle, shipped_models
from jiexi_export import export

pytestmark = pytest.mark.gpu

CACHE = cache_folder()  # the user's own, before the tests are given an empty one
HEAVY = ("MatMul", "Gemm", "Conv", "LSTM", "GRU", "Attention", "Softmax")  # parts of their names
SHORT = ["他喜欢音乐。", "王小明出生于上海。"]  # BERT takes a software adapter seconds for these
CHINESE = [
    *SHORT,
    "李华在北京大学学习了三年，后来写了小说《春天的河》。",
    "这家店的酸菜鱼真不错，就是排队太久了",
    "研究生命起源的学者们说，种草和拔草都得看性价比。",
    "请把 config.yaml 里的超时改成 30 秒，再重启服务。",
]
ENGLISH = ["The storm caused a flood.", "Marie wrote a short book about rivers in Paris last year."]


class Twin:
    """A session on the device. The CPU repeats each call, and must get the same numbers."""

    answers = {}  # noqa: RUF012  # the models that share an encoder ask it the same

    def __init__(self, session, graph):
        self.session, self.key = session, hash(graph)
        self.twin = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])

    def __getattr__(self, name):
        return getattr(self.session, name)

    def run(self, names, feeds):
        key = self.key, *((array.shape, array.tobytes()) for array in feeds.values())
        if key not in self.answers:
            self.answers[key] = self.session.run(names, feeds)
        for found, expected in zip(self.answers[key], self.twin.run(names, feeds), strict=True):
            size = np.abs(expected).max(initial=1)
            tolerance = 0.02 if self.has_halves else 0.001
            np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance * size)
        return self.answers[key]

    def placed(self):
        """Each heavy operator that ran, with its provider."""
        with open(self.session.end_profiling(), encoding="utf-8") as file:
            nodes = [event["args"] for event in json.load(file) if event["cat"] == "Node"]
        return {
            (node["op_name"], node["provider"])
            for node in nodes
            if any(name in node["op_name"] for name in HEAVY)
        }


@pytest.fixture
def twins(monkeypatch, tmp_path):
    """The sessions that are made on the device from now on."""
    device, made, start = Hardware.choose(1, "gpu", None), [], Hardware.session
    has_halves = device.has_float16()

    def session(hardware, graph, options):
        if hardware.is_cpu:
            return start(hardware, graph, options)
        options.enable_profiling, options.profile_file_prefix = True, f"{tmp_path}/{len(made)}"
        made.append(Twin(start(hardware, graph, options), graph))
        made[-1].has_halves = has_halves and isinstance(graph, bytes)
        return made[-1]

    monkeypatch.setattr(Hardware, "has_float16", lambda _: has_halves)
    monkeypatch.setattr(Hardware, "session", session)
    return made


def results(model, device, texts):
    """Everything that a model says of the texts, as a set of small facts."""
    stages = Bundle(model).manifest.stages
    if "relate" in stages:
        rel = jiexi.load_relations(model, device=device, threads=1)
        pairs = [(text, (0, 3), (len(text) - 6, len(text) - 1)) for text in texts if len(text) > 9]
        found = rel.classify_batch(pairs)
        found += [fact for own in rel.extract_batch(texts * rel.finds_spans) for fact in own]
        return {(own.head_text, own.label, own.tail_text) for own in found}
    nlp = jiexi.load(model, device=device, threads=1)
    docs = enumerate(doc.to_dict() for doc in nlp.pipe(texts, tasks=nlp.tasks))
    items = ((i, item) for i, doc in docs for item in doc["tokens"] + doc.get("entities", []))
    keywords = nlp.keywords("".join(texts)) if "keywords" in stages else []
    return {(i, *item.values()) for i, item in items} | {word for word, _ in keywords}


def check(model, texts, twins, may_differ):
    expected, found = results(model, "cpu", texts), results(model, "gpu", texts)
    assert found & expected and len(expected - found) <= math.ceil(may_differ * len(expected))
    placed = set().union(*(twin.placed() for twin in twins))
    assert {provider for _, provider in placed} == {webgpu.NAME}, placed


@pytest.mark.parametrize("model", shipped_models())
def test_a_shipped_model_agrees_with_the_cpu(model, twins, monkeypatch):
    """The CPU rounds to integers where a GPU does not, so a close call may go the other way."""
    monkeypatch.setenv("JIEXI_CACHE", str(CACHE))
    texts = SHORT if Bundle(model).absent_encoders() else CHINESE
    check(model, ENGLISH if model.startswith("en") else texts, twins, 0.1)


def test_padded_batches_agree_with_the_cpu(bert_model, twins, tmp_path):
    export(bert_model / "run", tmp_path / "float", quantized=False)
    check(tmp_path / "float", odd_texts(12, longest=25), twins, 0)


@pytest.mark.large
def test_a_float_bert_bundle_agrees_with_the_cpu(twins, tmp_path):
    export("zh-ud-bert", tmp_path / "float", quantized=False)
    check(tmp_path / "float", SHORT, twins, 0)


def test_threads_and_pickles_share_the_device():
    nlp = jiexi.load("zh-ud", device="gpu")
    expected, pipelines = list(map(nlp.tag, SHORT)), [nlp, pickle.loads(pickle.dumps(nlp))]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda own: list(map(own.tag, SHORT)), pipelines * 4))
    assert found == [expected] * 8


def test_the_command_is_quiet_and_its_jobs_use_the_device():
    done = command("tag", "-m", "zh-ud", "--device", "gpu", "--jobs", 2, input=SHORT[0])
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout.decode().split() == ["他/PRON", "喜欢/VERB", "音乐/NOUN", "。/PUNCT"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_is_told_to_spawn():
    program = (
        "import multiprocessing, jiexi; nlp = jiexi.load('zh-ud', device='gpu'); "
        "multiprocessing.get_context('fork').Process(target=nlp.cut, args=['你好']).start()"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert b"ModelError: a GPU cannot be used in a process that was forked" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="hides the Vulkan drivers")
def test_without_a_driver_loading_fails_in_one_line(tmp_path):
    hidden = dict.fromkeys(["VK_ICD_FILENAMES", "VK_DRIVER_FILES"], str(tmp_path / "none.json"))
    done = command("cut", "--device", "gpu", env=os.environ | hidden)
    (line,) = done.stderr.decode().splitlines()
    assert (done.returncode, done.stdout) == (1, b"")
    assert "No supported adapters" in line and "Vulkan driver" in line and ".cc:" not in line
