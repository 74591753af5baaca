import dataclasses

import numpy as np
import pytest
import torch

import jiexi
from helpers import odd_texts, stage, window
from jiexi.bundle.hardware import Hardware
from jiexi.bundle.loading import Bundle
from jiexi.tagging.window import integer_network
from jiexi_export.bundle import export
from jiexi_export.verify import ExportError
from jiexi_training.fitting.restore import restore

TEXTS = odd_texts(60)


def networks(model, task):
    own = Bundle(model).stages(Hardware(threads=1))[task]
    rows = restore(Bundle(model), task).network.graphs()["network"].sample
    torch.manual_seed(0)
    fast = integer_network(own.arrays["table"], own.graphs["integer"])
    return fast, own.graphs["network"], rows(3000)[0].numpy()


@pytest.mark.parametrize("model", ["zh", "zh-tiny"])
def test_gap_scores_are_those_of_the_float_graph(model):
    fast, plain, rows = networks(model, "cut")
    errors = fast(rows)[0] - plain(rows)[0].ravel().clip(-16, 16)
    assert abs(errors.mean()) < 0.1
    assert np.abs(errors).max() < 1


def test_best_tags_are_those_of_the_float_graph():
    fast, plain, rows = networks("zh", "tag")
    scores = plain(rows)[0]
    chosen = scores[np.arange(len(scores)), fast(rows)[0].argmax(axis=1)]
    assert (scores.max(axis=1) - chosen).max() < 1


def test_other_providers_get_the_float_graph(zh):
    stages = Bundle("zh").stages(Hardware(providers=("CUDAExecutionProvider",)))
    assert not any("table" in own.arrays for own in stages.values())
    on_cpu = Bundle("zh").stages(Hardware())
    stages = {t: dataclasses.replace(s, graphs=on_cpu[t].graphs) for t, s in stages.items()}
    text = "我们今天去图书馆，他喜欢音乐。"
    assert jiexi.Pipeline("zh", stages).tag(text) == zh.tag(text)


@pytest.mark.parametrize("options", [{}, {"edge_rows": 10**6}])
def test_exporting_again_changes_no_result(zh, tmp_path, options):
    manifest = export("zh", tmp_path / "again", tasks=["tag"], **options)
    assert set(manifest["tables"]) == {"cut", "tag"}
    assert jiexi.load(tmp_path / "again").tag_batch(TEXTS) == zh.tag_batch(TEXTS)


def test_a_float_export_has_no_integer_graph(tmp_path):
    manifest = export("zh-tiny", tmp_path / "float", quantized=False)
    assert not manifest["tables"]
    assert not [name for name in manifest["files"] if "integer" in name]


def test_a_network_of_any_shape_learns_its_corpus_in_integers(build):
    shape = {"activation": "relu6", "embedding_width": 30, "windows": [2, 3], "widths": [20, 9]}
    folder = build(
        cut=stage(network=window("gaps", orders=[1, 2, 3], **shape), rows_by="gain"),
        tag=stage(network=window("tags", **shape), epochs=8),
    )
    manifest = Bundle(folder / "bundle").manifest
    assert "cut" in manifest.tables
    assert manifest.scores["tiny.conllu"]["tag_f1"] > 95


def test_a_wrong_integer_graph_fails_the_export(tmp_path, monkeypatch):
    monkeypatch.setattr("jiexi_export.integer._ACTIVATIONS", (np.float32(1 / 255), np.uint8(0)))
    with pytest.raises(ExportError, match=r"cut\.integer\.onnx disagrees"):
        export("zh-tiny", tmp_path / "bundle")
