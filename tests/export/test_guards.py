"""What stops a bad bundle from being written, and a good one from being lost."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import jiexi
from helpers import FIXTURES, TREEBANK
from jiexi.bundle.loading import Bundle
from jiexi_export import ExportError, export, scoring
from jiexi_export.graphs.verify import EXACT, QUANTIZED, compare
from jiexi_training.systems.model import GraphSpec

OLD = FIXTURES / "format-1"


@pytest.fixture
def lossy(monkeypatch):
    """Make the saved bundle lose its boundaries, as very bad rounding would."""

    class Lossy(Bundle):
        def stages(self, hardware):
            stages = super().stages(hardware)
            network = stages["cut"].graphs["network"]
            stages["cut"].graphs["network"] = lambda rows: [network(rows)[0] + 100]
            return stages

    monkeypatch.setattr(scoring, "Bundle", Lossy)


@pytest.mark.parametrize("options", [{}, {"target": "edge", "tasks": ["cut"]}])
def test_a_large_drop_fails_the_export(lossy, tmp_path, options):
    with pytest.raises(ExportError, match=r"quantization lowers word_f1 on tiny\.conllu from 100"):
        export(OLD / "checkpoint", tmp_path / "bundle", data=FIXTURES, **options)
    assert not list(tmp_path.iterdir())


def test_a_drop_can_be_accepted(lossy, run, tmp_path):
    options = "--data", FIXTURES, "--max-drop", 100
    assert run("export", OLD / "checkpoint", "-o", tmp_path, *options)[0] == 0
    assert Bundle(tmp_path).manifest.scores["tiny.conllu"]["word_f1"] < 80


def test_an_edge_bundle_has_its_own_scores(run, tmp_path):
    options = "--target", "edge", "--tasks", "cut", "--rows", 10, "-o", tmp_path
    assert "Not scored" in run("export", OLD / "bundle", *options)[1]
    assert not Bundle(tmp_path).manifest.scores
    assert run("export", OLD / "bundle", *options, "--data", FIXTURES)[0] == 0
    measured = json.loads(run("evaluate", tmp_path, TREEBANK, "--json")[1])
    assert Bundle(tmp_path).manifest.scores["tiny.conllu"]["word_f1"] == measured["word_f1"] < 100


def test_a_float_graph_is_judged_by_each_sample_and_a_rounded_one_by_the_usual_size():
    spec = GraphSpec(lambda x: x, {"x": [0]}, ["y"], lambda n: (torch.full((n,), float(n * n)),))
    compare(lambda x: [x + 0.5], "rounded", spec, QUANTIZED)
    with pytest.raises(ExportError, match="at size 1,"):
        compare(lambda x: [x + np.float32(0.01)], "float", spec, EXACT)


def test_paths_may_be_strings(tmp_path):
    manifest = export(str(OLD / "checkpoint"), str(tmp_path / "b"), data=str(FIXTURES), tasks="tag")
    assert manifest == Bundle(tmp_path / "b").manifest
    assert (manifest.format, list(manifest.stages)) == (2, ["cut", "tag"])


@pytest.mark.parametrize("nth_rename", [1, 2])
def test_an_interrupted_export_keeps_the_old_bundle(tmp_path, monkeypatch, nth_rename):
    folder = shutil.copytree(OLD / "bundle", tmp_path / "bundle")
    rename, calls = Path.rename, []

    def interrupted(path, target):
        calls.append(path)
        if len(calls) == nth_rename:
            raise KeyboardInterrupt
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        export(folder, folder, tasks=["cut"])
    assert jiexi.load(folder).tasks == ("cut", "tag", "parse")
    assert list(tmp_path.iterdir()) == [folder]


def test_a_loaded_pipeline_outlives_an_export_over_its_folder(tmp_path):
    folder = shutil.copytree(OLD / "bundle", tmp_path / "bundle")
    nlp = jiexi.load(folder)
    export("zh-tiny", folder)
    expected = json.loads((OLD / "expected.json").read_text("utf-8"))
    assert nlp(expected["text"]).to_dict() == expected
