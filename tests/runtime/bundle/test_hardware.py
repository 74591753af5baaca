"""Choosing a device, with stand-ins for the providers that this machine lacks."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import onnx
import onnxruntime
import pytest

import jiexi
from jiexi.bundle import hardware, webgpu
from jiexi.bundle.hardware import Hardware

CUDA, DIRECTML = "CUDAExecutionProvider", "DmlExecutionProvider"


@pytest.fixture
def build(monkeypatch):
    """ONNX Runtime as if it had CUDA and DirectML. The CPU does their work."""
    state = SimpleNamespace(events=[], starts=True, busy=threading.Lock())

    class Session(onnxruntime.InferenceSession):
        def __init__(self, graph, options, providers, enable_fallback):
            state.events.append("session")
            super().__init__(graph, options, providers=["CPUExecutionProvider"])
            self.asked = providers

        def get_providers(self):
            return self.asked if state.starts else super().get_providers()

        def run(self, names, feeds):
            assert state.busy.acquire(blocking=False), "two calls at once"
            try:
                return super().run(names, feeds)
            finally:
                state.busy.release()

    def preload():
        state.events.append("preload")
        print("Failed to load libcublas.so")

    available = [CUDA, DIRECTML, "CPUExecutionProvider"]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: available)
    monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
    monkeypatch.setattr(onnxruntime, "preload_dlls", preload, raising=False)
    monkeypatch.setattr(hardware, "_gpu_owners", set())
    monkeypatch.setattr(hardware, "_working", set())
    return state


def test_cuda_has_its_libraries_loaded_first(build, capfd):
    jiexi.load(device="cuda")
    assert build.events == ["preload", "session"]
    assert capfd.readouterr() == ("", "")


def test_cuda_that_does_not_start_fails_at_load_with_the_cause(build, capfd):
    build.starts = False
    with pytest.raises(jiexi.ModelError, match=r"did not start.*Failed to load libcublas"):
        jiexi.load(device="cuda")
    assert capfd.readouterr() == ("", "")
    assert not hardware.gpu_is_started()


def test_directml_gets_one_call_at_a_time(build):
    nlp, text = jiexi.load("zh-ud", providers=[DIRECTML], threads=1), "我们今天去图书馆" * 100
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(nlp.cut, [text] * 12)) == [nlp.cut(text)] * 12


def test_only_a_gpu_is_given_float16(build):
    assert Hardware(providers=(CUDA,)).has_float16()
    assert not Hardware(providers=("OpenVINOExecutionProvider",)).has_float16()


def test_a_missing_plugin_names_the_extra(monkeypatch, capfd):
    monkeypatch.setitem(sys.modules, "onnxruntime_ep_webgpu", None)
    monkeypatch.setattr(hardware, "_working", set())
    with pytest.raises(jiexi.ModelError, match=r'pip install "\.\[gpu\]"'):
        jiexi.load(device="gpu")
    assert capfd.readouterr() == ("", "")


def test_the_plugin_cannot_follow_another_provider():
    with pytest.raises(ValueError, match="must come first"):
        jiexi.load(providers=["CPUExecutionProvider", webgpu.NAME])


@pytest.mark.parametrize(("dtype", "code"), hardware._TYPE_CODES.items())
def test_the_trial_graph_is_one_product(dtype, code):
    graph = onnx.load_from_string(hardware._SQUARE % (code, code)).graph
    assert [node.op_type for node in graph.node] == ["MatMul"]
    element = graph.input[0].type.tensor_type.elem_type
    assert onnx.helper.tensor_dtype_to_np_dtype(element) == np.dtype(dtype)
