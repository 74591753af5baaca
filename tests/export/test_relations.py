"""A relation bundle carries the segmenter that it was trained with."""

import json
import pickle
import shutil

import pytest

import jiexi
from helpers import FIXTURES, recipe, stage
from jiexi.bundle.loading import Bundle
from jiexi_export import export
from jiexi_training.fitting.loop import train

ROWS = [
    ("小猫", "鱼", "Eat", "那只小猫在厨房里吃鱼。"),
    ("小鸟", "树枝", "Located", "一只小鸟落在树枝上。"),
    ("老师", "图书馆", "Located", "老师今天在图书馆看书。"),
]
PAIR = "那只小猫在北京大学的图书馆里吃鱼。", (2, 4), (15, 16)
NETWORK = {"word_state_width": 8, "chars": False}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "train.tsv").write_text("".join("\t".join(r) + "\n" for r in ROWS * 4), "utf-8")
    shutil.copytree(Bundle("zh-tiny").folder, tmp_path / "words")
    return tmp_path


def trained(folder, segmenter):
    network = {**NETWORK, "segmenter": str(segmenter)}
    own = stage("relations", network=network, corpus="train.tsv", epochs=1)
    train(recipe(relate=own), [folder], folder / "run")
    return folder / "run"


def cuts_like(bundle, model):
    carried = jiexi.Pipeline("carried", {"cut": jiexi.load_relations(bundle)._stages["cut"]})
    return carried.cut(PAIR[0]) == jiexi.load(model).cut(PAIR[0])


def test_the_checkpoint_and_the_bundle_outlive_the_segmenter(folder, run):
    export(trained(folder, folder / "words"), folder / "first")
    expected = jiexi.load_relations(folder / "first").classify(*PAIR)
    shutil.rmtree(folder / "words")
    shutil.copytree(FIXTURES / "format-1" / "bundle", folder / "words")
    assert not cuts_like(folder / "first", folder / "words")
    export(trained(folder, folder / "words"), folder / "second")  # resumed, with nothing to do
    assert cuts_like(folder / "second", "zh-tiny")
    shutil.rmtree(folder / "words")
    for name in ("first", "second"):
        rel = pickle.loads(pickle.dumps(jiexi.load_relations(folder / name)))
        assert rel.classify(*PAIR) == expected
    (folder / "in.txt").write_text("小鸟落在树枝上。\n", "utf-8")
    options = "--nouns", "--threshold", 0, folder / "in.txt"
    assert "树枝" in run("relate", "-m", folder / "first", *options)[1]


def test_any_kind_of_segmenter_is_carried(folder, bert_model):
    manifest = export(trained(folder, bert_model / "bundle"), folder / "bundle")
    assert [own.kind for own in manifest.stages.values()] == ["bilstm", "relations"]
    assert cuts_like(folder / "bundle", bert_model / "bundle")


def test_fine_tuning_keeps_the_carried_segmenter(folder, run):
    export(trained(folder, folder / "words"), folder / "first")
    shutil.rmtree(folder / "words")
    options = "--data", folder, "-o", folder / "more", "--set", "stages.relate.epochs=1"
    assert run("train", "--init", folder / "first", *options)[0] == 0
    new, old = export(folder / "more", folder / "second"), Bundle(folder / "first").manifest
    assert new.files["cut.weights.npy"] == old.files["cut.weights.npy"]


def test_a_format_1_bundle_reads_the_segmenter_that_it_names(folder):
    export(trained(folder, folder / "words"), folder / "old")
    expected = jiexi.load_relations(folder / "old").classify(*PAIR)
    manifest = json.loads((path := folder / "old" / "manifest.json").read_bytes())
    del manifest["stages_checksum"], manifest["stages"]["cut"]
    files = {name: own for name, own in manifest["files"].items() if name.startswith("relate.")}
    path.write_text(json.dumps({**manifest, "format": 1, "files": files}))
    assert jiexi.load_relations(folder / "old").classify(*PAIR) == expected
    assert list(export(folder / "old", folder / "new").stages) == ["cut", "relate"]
    assert jiexi.load_relations(folder / "new").classify(*PAIR) == expected


def test_a_format_1_bundle_that_names_zh_keeps_the_words_of_that_time(tmp_path):
    old = shutil.copytree(Bundle("zh-relations").folder, tmp_path / "old")
    manifest = json.loads((path := old / "manifest.json").read_bytes())
    # Format 1's zh was a window network. Retraining zh-relations must keep that stage somewhere.
    assert manifest["stages"].pop("cut")["kind"] == "window"
    del manifest["stages_checksum"]
    files = {name: own for name, own in manifest["files"].items() if name.startswith("relate.")}
    path.write_text(json.dumps({**manifest, "format": 1, "files": files}))
    pair = "王小明穿着T恤站在直播间里", (0, 3), (9, 12)
    expected = jiexi.load_relations("zh-relations").classify(*pair)
    assert jiexi.load_relations(old).classify(*pair) == expected
