"""Padded batches and float encoders, which are a GPU's, run here on the CPU's provider."""

import dataclasses
import json
import random
import shutil

import numpy as np
import onnx
import pytest
import torch

import jiexi
from helpers import odd_texts
from jiexi.bundle.encoders import FloatEncoder
from jiexi.bundle.hardware import Hardware
from jiexi.bundle.holding import hold
from jiexi.bundle.loading import Bundle
from jiexi.features.wordpieces import NO_PIECE
from jiexi.tagging.bilstm import BilstmSegmenter, similar_lengths
from jiexi.text.batch import Batch
from jiexi.text.rules import constraints
from jiexi_export.graphs.trace import trace
from jiexi_training.features.encoder import Encoder
from jiexi_training.fitting.restore import restore
from jiexi_training.systems.model import GraphSpec

TEXTS, CPU = odd_texts(40), Hardware(threads=1)


def scored(stage):
    """The scores of the texts, and the inputs of each call, by its graph's name."""
    calls = {name: [] for name in stage.graphs}

    def recording(name):
        return lambda *arrays: calls[name].append(arrays) or stage.graphs[name](*arrays)

    recorded = dataclasses.replace(stage, graphs={name: recording(name) for name in calls})
    batch = Batch(TEXTS, 1)
    return BilstmSegmenter(recorded).score(batch, constraints(batch.shapes)).scores, calls


def float_encoder(bundle, monkeypatch, has_float16):
    monkeypatch.setattr(Hardware, "has_float16", lambda _: has_float16)
    return FloatEncoder(hold(bundle.graphs("cut")["encoder"]), CPU, bundle.outline("cut"))


@pytest.mark.parametrize("fill", [1.0, 0.7])
def test_groups_hold_everything_once_and_keep_their_limits(fill):
    rng = random.Random(0)
    for _ in range(100):
        lengths = [rng.randint(1, rng.choice([5, 90])) for _ in range(rng.randrange(60))]
        groups = list(similar_lengths(lengths, 64, fill))
        assert sorted(index for group in groups for index in group) == list(range(len(lengths)))
        for own in ([lengths[index] for index in group] for group in groups):
            assert len(own) == 1 or len(own) * max(own) <= min(64, sum(own) / fill + 1e-9)


def test_only_a_gpu_is_given_padding_and_it_changes_no_score(bert_model, monkeypatch):
    bundle = Bundle(bert_model / "bundle")
    stage, encoder = bundle.stage("cut", CPU), float_encoder(bundle, monkeypatch, False)
    stage = dataclasses.replace(stage, graphs={**stage.graphs, "encoder": encoder})
    expected, alone = scored(stage)
    found, together = scored(dataclasses.replace(stage, call_size=16))
    np.testing.assert_allclose(found, expected, atol=1e-3)
    assert not any(NO_PIECE in pieces for (pieces,) in alone["encoder"])
    assert {len(inputs[-1]) for inputs in alone["network"]} == {1}
    assert any(NO_PIECE in pieces for (pieces,) in together["encoder"])
    assert all(3 * len(together[name]) < len(alone[name]) for name in alone)


@pytest.mark.parametrize("has_float16", [False, True])
def test_a_float_encoder_agrees_with_pytorch(bert_model, tiny_encoder, monkeypatch, has_float16):
    bundle, pieces = Bundle(bert_model / "bundle"), np.array([[2, 9, 8, 7, 3], [2, 6, 3, -1, -1]])
    (found,) = float_encoder(bundle, monkeypatch, has_float16)(pieces)
    np.testing.assert_allclose(found, Encoder(tiny_encoder, 2).run(pieces)[0], atol=0.06)
    front = bundle.outline("cut").fronts["float16" if has_float16 else "float32"]
    content = bundle.graphs("cut")["encoder"].read_bytes()
    graph = onnx.load_from_string(front + content[slice(*bundle.outline("cut").plan.initializers)])
    halves = [
        node.op_type for node in graph.graph.node if node.input[:1] and ".half" in node.input[0]
    ]
    assert halves == ["MatMul"] * 12 * has_float16  # six linear layers in each of two blocks


def test_the_graphs_of_format_1_still_run(bert_model, tmp_path):
    """Their head takes one sentence and no lengths, and they have no outline."""
    folder = shutil.copytree(bert_model / "bundle", tmp_path / "old")
    manifest, network = Bundle(folder).manifest, restore(Bundle(folder), "cut").network

    def one_sentence(vectors, rows):
        return network([vectors, rows], torch.ones_like(rows[:, 0]).sum(0, keepdim=True))

    new = network.graphs()["network"]
    spec = GraphSpec(
        one_sentence, {"vectors": [0], "rows": [0]}, new.outputs, lambda n: new.sample(n)[:2]
    )
    onnx.save(trace(network, spec), folder / "cut.network.onnx")
    files = {name: hold(folder / name).checksum for name in manifest.files if ".npz" not in name}
    table = json.loads(dataclasses.replace(manifest, files=files).dump()) | {"format": 1}
    del table["stages_checksum"], table["stages"]["cut"]["padded"]
    (folder / "manifest.json").write_text(json.dumps(table), "utf-8")
    assert jiexi.load(folder).tag_batch(TEXTS) == jiexi.load(bert_model / "bundle").tag_batch(TEXTS)
    _, calls = scored(dataclasses.replace(Bundle(folder).stage("cut", CPU), call_size=16))
    assert not any(NO_PIECE in pieces for (pieces,) in calls["encoder"])
    with pytest.raises(jiexi.ModelError, match=r"(?s)fall back to the CPU.*jiexi export"):
        Bundle(folder).stages(Hardware(providers=("CUDAExecutionProvider",)))
