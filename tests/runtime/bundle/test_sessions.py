import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from jiexi.bundle.hardware import Hardware
from jiexi.bundle.holding import hold
from jiexi.bundle.loading import Bundle
from jiexi.bundle.sessions import IntegerGraph, OnnxGraph, by_size
from jiexi.bundle.stages import EMBEDDINGS


@pytest.fixture
def case():
    """An integer graph, inputs that repeat their shapes, and what a plain session gives."""
    bundle, hardware = Bundle("zh-relations"), Hardware(threads=2)
    file = hold(bundle.graphs("cut")["integer"])
    width = bundle.arrays("cut")[EMBEDDINGS].shape[1] * len(bundle.manifest.stages["cut"].orders)
    rng, plain = np.random.default_rng(0), OnnxGraph(file, hardware)
    inputs = [rng.integers(90, 166, (1, n, width), np.uint8) for n in [9, 9, 20, 999] * 100]
    return IntegerGraph(file, hardware), inputs, [plain(array)[0].tolist() for array in inputs]


def test_threads_do_not_share_bound_buffers(case):
    graph, inputs, expected = case
    with ThreadPoolExecutor(4) as pool:
        outputs = list(pool.map(graph, inputs))
    assert [scores.tolist() for (scores,) in outputs] == expected


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_binds_buffers_of_its_own(case):
    graph, inputs, expected = case
    graph(inputs[0])
    context = multiprocessing.get_context("fork")
    results = context.Queue()
    child = context.Process(target=lambda: results.put([graph(a)[0].tolist() for a in inputs[:4]]))
    child.start()
    assert results.get(timeout=60) == expected[:4]
    child.join()


def test_only_a_large_call_gets_the_threads():
    graph = by_size(lambda *_: "alone", lambda *_: "threaded")
    assert graph(np.zeros(900), np.zeros((1, 30, 768))) == "alone"
    assert graph(np.zeros(40), np.zeros((40, 30, 3))) == "threaded"


def test_onnx_runtime_is_imported_by_the_first_graph():
    program = "import sys, jiexi; nlp = jiexi.load(); assert 'onnxruntime' not in sys.modules\n"
    program += "nlp.tag('text'); assert 'onnxruntime' in sys.modules"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
