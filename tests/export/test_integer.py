import dataclasses
import json

import numpy as np
import onnx
import pytest
import torch

import jiexi
from helpers import odd_texts, stage, window
from jiexi.bundle.hardware import Hardware
from jiexi.bundle.holding import hold
from jiexi.bundle.loading import Bundle
from jiexi.bundle.stages import EMBEDDINGS
from jiexi.tagging.scores import BYTE_LOG_ODDS
from jiexi.tagging.window import integer_network
from jiexi_export import ExportError, export
from jiexi_export.graphs.verify import open_graph
from jiexi_export.kinds.window import write_integer
from jiexi_training.fitting.restore import restore

TEXTS = odd_texts(60)


def networks(model, task):
    own = Bundle(model).stages(Hardware(threads=1))[task]
    rows = restore(Bundle(model), task).network.graphs()["network"].sample
    torch.manual_seed(0)
    fast = integer_network(own.arrays[EMBEDDINGS], own.graphs["integer"])
    return fast, own.graphs["network"], rows(3000)[0].numpy()


@pytest.fixture(scope="module")
def windows(build):
    shape = {"activation": "relu6", "embedding_width": 30, "windows": [2, 3], "widths": [20, 9]}
    folder = build(
        cut=stage(network=window("gaps", orders=[1, 2, 3], **shape), rows_by="gain"),
        tag=stage(network=window("tags", **shape), epochs=8),
    )
    return folder / "bundle"


def test_gap_scores_are_those_of_the_float_graph(windows):
    fast, plain, rows = networks(windows, "cut")
    errors = fast(rows)[0] - plain(rows)[0].ravel().clip(-16, 16)
    assert abs(errors.mean()) < 0.1
    assert np.abs(errors).max() < 1


@pytest.mark.parametrize("model", ["zh", "zh-tiny"])
def test_corrections_are_those_of_the_float_graph(model):
    graphs = Bundle(model).stages(Hardware(threads=1))["cut"].graphs
    torch.manual_seed(0)
    evidence = restore(Bundle(model), "cut").network.graphs()["network"].sample(3000)[0].numpy()
    fast = BYTE_LOG_ODDS[graphs["integer"](evidence[None])[0][0, :, :2]]
    errors = fast - graphs["network"](evidence)[0].clip(-16, 16)
    assert abs(errors.mean()) < 0.1
    assert np.abs(errors).max() < 1


def test_best_tags_are_those_of_the_float_graph():
    fast, plain, rows = networks("zh", "tag")
    scores = plain(rows)[0]
    chosen = scores[np.arange(len(scores)), fast(rows)[0].argmax(axis=1)]
    assert (scores.max(axis=1) - chosen).max() < 1


def test_other_providers_get_the_float_graph(zh):
    stages = Bundle("zh").stages(Hardware(providers=("CUDAExecutionProvider",)))
    assert not any("integer" in own.graphs for own in stages.values())
    on_cpu = Bundle("zh").stages(Hardware())
    stages = {
        t: dataclasses.replace(s, graphs={"network": on_cpu[t].graphs["network"]})
        for t, s in stages.items()
    }
    text = "我们今天去图书馆，他喜欢音乐。"
    assert jiexi.Pipeline("zh", stages).tag(text) == zh.tag(text)


@pytest.mark.parametrize("options", [{}, {"target": "edge", "rows": 10**6}])
def test_exporting_again_changes_no_result(zh, tmp_path, options):
    manifest = export("zh", tmp_path / "again", tasks=["tag"], **options)
    assert {task for task, own in manifest.stages.items() if own.tables} == {"cut", "tag"}
    assert jiexi.load(tmp_path / "again").tag_batch(TEXTS) == zh.tag_batch(TEXTS)


def test_a_float_export_has_no_integer_graph(windows, tmp_path):
    manifest = export(windows, tmp_path / "float", quantized=False)
    assert not manifest.stages["cut"].tables
    assert not [name for name in manifest.files if "integer" in name]


def test_a_network_of_any_shape_learns_its_corpus_in_integers(windows):
    manifest = Bundle(windows).manifest
    assert "cut.integer.onnx" in manifest.files
    assert manifest.scores["tiny.conllu"]["tag_f1"] > 95


def test_a_wrong_integer_graph_fails_the_export(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "jiexi_export.graphs.integer.ACTIVATIONS", (np.float32(1 / 255), np.uint8(0))
    )
    with pytest.raises(ExportError, match=r"cut\.integer\.onnx disagrees"):
        export("zh-tiny", tmp_path / "bundle")


def test_a_table_is_stored_once_and_serves_both_graphs_and_pytorch(windows, tmp_path):
    export(windows, tmp_path)
    table = np.load(tmp_path / "cut.embedding.weight.npy")
    holders = [path.name for path in tmp_path.iterdir() if table.tobytes() in path.read_bytes()]
    assert holders == ["cut.embedding.weight.npy"]
    *graphs, rows = networks(tmp_path, "cut")
    for new, shipped in zip(graphs, networks(windows, "cut"), strict=False):
        np.testing.assert_allclose(new(rows)[0], shipped(rows)[0], atol=1e-4)
    weights = [restore(Bundle(name), "cut").network.state_dict() for name in (tmp_path, windows)]
    torch.testing.assert_close(*weights)


def test_a_format_1_table_is_read_from_inside_its_graph(windows, tmp_path):
    export(windows, tmp_path, tasks=["cut"])
    expected = jiexi.load(tmp_path).cut_batch(TEXTS)
    # Lay the bundle out as format 1 did.
    table = np.load(tmp_path / "cut.embedding.weight.npy")
    graph = onnx.load(path := tmp_path / "cut.network.onnx")
    del graph.graph.input[1:]
    graph.graph.initializer.append(onnx.numpy_helper.from_array(table, EMBEDDINGS))
    onnx.save(graph, path)
    manifest = json.loads((tmp_path / "manifest.json").read_bytes())
    del manifest["stages_checksum"], manifest["stages"]["cut"]["tables"]
    files = {name: hold(tmp_path / name).checksum for name in manifest["files"]}
    place = {"file": path.name, "offset": path.read_bytes().index(table.tobytes())}
    manifest |= {"format": 1, "files": {k: v for k, v in files.items() if EMBEDDINGS not in k}}
    manifest["tables"] = {"cut": {**place, "shape": table.shape}}
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    assert jiexi.load(tmp_path).cut_batch(TEXTS) == expected
    manifest["tables"]["cut"]["offset"] += 10**7
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(jiexi.ModelError, match="no table where"):
        jiexi.load(tmp_path)


@pytest.mark.parametrize("model", ["zh", "zh-ud"])  # one has two channels to spare, one has none
def test_the_tags_bias_is_added_inside_the_product(model, tmp_path):
    bundle = Bundle(model)
    tagger, arrays = restore(bundle, "tag"), bundle.arrays("tag")
    head = tagger.network.heads["main"]
    head.weight.data *= 0.01
    head.bias.data = -(torch.arange(len(head.bias)) - 5.0).abs()
    write_integer(tmp_path / "graph.onnx", tagger, arrays)
    fast = integer_network(arrays[EMBEDDINGS], open_graph(tmp_path / "graph.onnx"))
    assert set(fast(networks(model, "tag")[2])[0].argmax(axis=1)) == {5}
