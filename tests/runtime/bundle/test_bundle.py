import json
import shutil

import pytest

import jiexi
from jiexi.bundle.loading import Bundle, shipped_models


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(Bundle("zh").folder, tmp_path / "copy")


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(jiexi.ModelError, match=r"unknown model 'zhh'.*zh, zh-bert"):
        jiexi.load("zhh")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "manifest.json").unlink(), "manifest.json is missing"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "corrupt: manifest.json"),
        (lambda folder: (folder / "manifest.json").write_text("[]"), "corrupt: manifest.json"),
        (lambda folder: (folder / "tag.keys.npy").unlink(), "tag.keys.npy is missing"),
        (lambda folder: (folder / "cut.network.onnx").write_bytes(b"x"), "corrupt: cut.network"),
        (lambda f: (f / "manifest.json").write_text(json.dumps({"format": 99})), "newer format 99"),
    ],
)
def test_damage_is_named(copy, damage, message):
    assert jiexi.load(copy).cut("你好世界")
    damage(copy)
    with pytest.raises(jiexi.ModelError, match=message):
        jiexi.load(copy)


def test_a_bundle_without_its_encoder_gives_the_command():
    with pytest.raises(jiexi.ModelError, match=r"jiexi fetch zh-bert$"):
        jiexi.load("zh-bert")


def test_the_wrong_loader_names_the_right_one():
    with pytest.raises(jiexi.ModelError, match="load_relations"):
        jiexi.load("en-relations")
    with pytest.raises(jiexi.ModelError, match="en-relations"):
        jiexi.load_relations("zh")


@pytest.mark.parametrize("name", shipped_models())
def test_shipped_bundles_state_their_scores_and_terms(name):
    bundle = Bundle(name)
    assert bundle.manifest.scores
    assert all(item.terms != "not stated" for item in bundle.manifest.data)
    assert "These weights are not" in (bundle.folder / "README.md").read_text("utf-8")
