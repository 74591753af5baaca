import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch

import jiexi
from helpers import FIXTURES, odd_texts
from jiexi.bundle.hardware import Hardware
from jiexi.bundle.loading import Bundle
from jiexi_export import ExportError, export
from jiexi_export import stages as exporting
from jiexi_training.fitting.checkpoint import Checkpoint
from jiexi_training.fitting.restore import restore

OLD = FIXTURES / "format-1"
TEXTS = odd_texts(40)
SMALL = ["zh", "zh-tiny", "zh-ud", "en-relations", "zh-relations"]


def test_a_float_bundle_loads_back_exactly(bert_model, tmp_path):
    export(bert_model / "run", tmp_path / "float", quantized=False)
    for task in ("cut", "parse"):
        saved = Checkpoint(bert_model / "run").model(task).network.state_dict()
        saved = {name: value for name, value in saved.items() if not name.startswith("arcs.")}
        restored = restore(Bundle(tmp_path / "float"), task).network.state_dict()
        torch.testing.assert_close(restored, saved, rtol=0, atol=0)


@pytest.mark.parametrize("name", ["zh", "zh-ud"])
def test_shipped_graphs_agree_with_pytorch(name):
    bundle = Bundle(name)
    stages = {task: restore(bundle, task).stage() for task in bundle.manifest.stages}
    text = "王小明出生于上海，后来在法国学习了三年。"
    assert jiexi.Pipeline(name, stages)(text).to_dict() == jiexi.load(name)(text).to_dict()


def test_disagreement_fails_the_export_and_keeps_the_old_bundle(tmp_path, monkeypatch):
    export(OLD / "checkpoint", tmp_path / "bundle", data=[FIXTURES])
    before, trace = Bundle(tmp_path / "bundle").manifest, exporting.trace

    def faulty(network, spec):
        graph = trace(network, spec)
        for node in graph.graph.node:
            node.op_type = node.op_type.replace("Relu", "Abs")
        return graph

    monkeypatch.setattr(exporting, "trace", faulty)
    with pytest.raises(ExportError, match="disagrees with PyTorch"):
        export(OLD / "checkpoint", tmp_path / "bundle")
    assert Bundle(tmp_path / "bundle").manifest == before
    assert [path.name for path in tmp_path.iterdir()] == ["bundle"]


def test_no_other_folder_is_replaced(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(jiexi.InputError, match="other than a bundle"):
        export("zh", tmp_path)


def test_the_encoder_can_be_left_out_and_fetched_again(bert_model, tiny_encoder, tmp_path):
    export(bert_model / "run", tmp_path / "heads", with_encoder=False)
    with pytest.raises(jiexi.ModelError, match="jiexi fetch"):
        jiexi.load(tmp_path / "heads")
    export(
        tmp_path / "heads", tmp_path / "full", encoder=shutil.copytree(tiny_encoder, tmp_path / "e")
    )
    assert jiexi.load(tmp_path / "full").tag_batch(TEXTS) == jiexi.load(
        bert_model / "bundle"
    ).tag_batch(TEXTS)
    weights = bytearray((tmp_path / "e" / "model.safetensors").read_bytes())
    weights[len(weights) // 3] ^= 1
    (tmp_path / "e" / "model.safetensors").write_bytes(weights)
    with pytest.raises(jiexi.ModelError, match="not the one"):
        export(tmp_path / "heads", tmp_path / "wrong", encoder=str(tmp_path / "e"))


def test_an_edge_bundle(run, tmp_path):
    folder = tmp_path / "edge"
    assert run("export", "zh", "--target", "edge", "--tasks", "cut", "-o", folder)[0] == 0
    assert sum(path.stat().st_size for path in folder.iterdir()) < 1_500_000
    assert "QLinearConv" in (folder / "required_operators.config").read_text()
    nlp = jiexi.load(folder)
    assert nlp.tasks == ("cut",)
    assert nlp.cut("我们今天去图书馆") == ["我们", "今天", "去", "图书馆"]


def test_the_tiny_edge_bundle(run, tmp_path):
    assert run("export", "zh-tiny", "--target", "edge", "-o", tmp_path)[0] == 0
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 720_000
    assert jiexi.load(tmp_path).cut_batch(TEXTS) == jiexi.load("zh-tiny").cut_batch(TEXTS)


def test_format_1_still_opens(tmp_path):
    expected = json.loads((OLD / "expected.json").read_text("utf-8"))
    export(OLD / "checkpoint", tmp_path / "from-checkpoint", data=[FIXTURES])
    export(OLD / "bundle", tmp_path / "from-bundle")
    for folder in (OLD / "bundle", *tmp_path.iterdir()):
        assert jiexi.load(folder)(expected["text"]).to_dict() == expected


@pytest.mark.large
@pytest.mark.parametrize("name", SMALL)
def test_graphs_run_under_onnxruntime_web(name, tmp_path):
    """Needs Node, with NODE_PATH set to a node_modules that holds onnxruntime-web."""
    bundle, calls = Bundle(name), []
    for task, stage in bundle.stages(Hardware()).items():
        network = restore(bundle, task).network
        samples = {
            graph: {key: t.numpy() for key, t in zip(spec.inputs, spec.sample(9), strict=True)}
            for graph, spec in network.graphs().items()
        }
        if "integer" in stage.graphs:
            (given,) = onnx.load(bundle.graphs(task)["integer"]).graph.input
            width = given.type.tensor_type.shape.dim[-1].dim_value
            embedded = np.random.default_rng(0).integers(100, 156, (1, 40, width))
            samples["integer"] = {"embedded": embedded.astype(np.uint8)}
        for graph, inputs in samples.items():
            file = bundle.graphs(task)[graph]
            tables = {i.name for i in onnx.load(file).graph.input} & set(stage.config.tables)
            feeds = {
                key: [array.dtype.name, array.ravel().tolist(), array.shape]
                for key, array in (inputs | {name: stage.arrays[name] for name in tables}).items()
            }
            path = os.fspath(file)
            calls.append(({"path": path, "feeds": feeds}, stage.graphs[graph](*inputs.values())))
    script = Path(__file__).with_name("run_in_wasm.cjs")
    asked = json.dumps([call for call, _ in calls]).encode()
    answers = json.loads(
        subprocess.run(["node", script], input=asked, stdout=subprocess.PIPE, check=True).stdout
    )
    for (_, expected), found in zip(calls, answers, strict=True):
        for ours, theirs in zip(expected, found, strict=True):
            np.testing.assert_allclose(theirs, ours.ravel(), atol=1e-3)
