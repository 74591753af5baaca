import dataclasses
import json
import shutil

import pytest

import jiexi
from helpers import FIXTURES
from jiexi.bundle.loading import Bundle, shipped_models
from jiexi.bundle.manifest import Manifest

GONE = object()


@pytest.fixture
def edited(tmp_path):
    """A copy of a released bundle with one value of its manifest changed."""

    def edited(keys, value):
        folder = shutil.copytree(FIXTURES / "format-1" / "bundle", tmp_path / "copy")
        table = manifest = json.loads((folder / "manifest.json").read_bytes())
        *path, last = keys.split("/")
        for key in path:
            table = table[key]
        if value is GONE:
            del table[last]
        else:
            table[last] = value
        (folder / "manifest.json").write_text(json.dumps(manifest))
        return folder

    return edited


@pytest.mark.parametrize(
    ("keys", "value", "message"),
    [
        ("format", "1", "states no format"),
        ("format", 0, "states no format"),
        ("precision", GONE, "lacks the key 'precision'"),
        ("precision", "int4", "must be 'int8' or 'float32'"),
        ("colour", "red", "unknown key 'colour'"),
        ("data", [{"credit": "x"}], r"data\[0\] lacks the key 'terms'"),
        ("stages", {}, "no stages"),
        ("stages/cut", [], "has the kind None"),
        ("stages/cut", GONE, "belongs to no stage"),
        ("stages/cut/kind", "forest", "the kind 'forest'; the kinds are"),
        ("stages/cut/kind", "parser", "unknown key"),
        ("stages/cut/reach", GONE, "cut lacks the key 'reach'"),
        ("stages/cut/reach", [1], "reach must be a list of 2"),
        ("stages/cut/reach", [1, -1], "cannot be negative"),
        ("stages/cut/orders", ["1"], r"orders\[0\] must be a whole number"),
        ("stages/cut/orders", GONE, "needs orders"),
        ("stages/cut/n_rows", 7, "cut.keys.npy does not fit"),
        ("stages/tag/tags", "NOUN", "must be a list"),
        ("stages/tag/tags", GONE, "needs tags"),
        ("stages/tag/templates", ["stem"], "templates has the unknown 'stem'"),
        ("stages/parse/slots", ["s9"], "slots has the unknown 's9'"),
        ("stages/parse/contextual", 1, "must be true or false"),
        ("files/parse.step.onnx", GONE, "its graphs lack 'step'"),
        ("files/cut.lexicon.npy", GONE, "its arrays lack 'lexicon'"),
        ("files/cut.extra.npy", "0", "the unknown 'extra'"),
        ("files/notes.txt", "0", "belongs to no stage"),
    ],
)
def test_an_edited_manifest_is_refused_on_loading(edited, keys, value, message):
    with pytest.raises(jiexi.ModelError, match=message):
        jiexi.load(edited(keys, value))


@pytest.mark.parametrize("name", shipped_models())
def test_a_manifest_survives_being_written_and_read(name):
    manifest = Bundle(name).manifest
    assert Manifest.parse(manifest.dump().encode()) == dataclasses.replace(manifest, format=2)


def test_format_2_notices_an_edit_that_keeps_every_type():
    written = Bundle("zh-ud").manifest.dump()
    assert (
        Manifest.parse(written.replace('"name": "zh-ud"', '"name": "mine"').encode()).name == "mine"
    )
    with pytest.raises(ValueError, match="stages were edited"):
        Manifest.parse(written.replace('"ADJ",', "").encode())
