"""recipes/build.sh makes every shipped model."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import jiexi
import jiexi_training
from jiexi.bundle.loading import Bundle, shipped_models
from jiexi_training.corpora.catalogue import catalogue
from jiexi_training.fitting.recipe import tomllib
from tiny_bert import write_encoder
from tiny_corpora import PIECES, write_corpora

SCRIPT = Path(jiexi_training.__file__).with_name("recipes") / "build.sh"
needs_bash = pytest.mark.skipif(os.name == "nt", reason="the script needs bash")


def build(*arguments):
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    return subprocess.run([SCRIPT, *arguments], env=environment, capture_output=True, text=True)


def test_the_script_makes_each_input_before_it_is_used():
    labels = {
        name: corpus.path.rstrip("*")
        for name, corpus in catalogue().items()
        if corpus.path.startswith("labelled/")
    }
    made, used = set(), set()
    steps = r"(?m)-o \$(labelled/\S+)|^bundle \S+ (?:jiexi_models/)?(\S+)|^(make|ship) (\S+)"
    for file, folder, verb, name in re.findall(steps, SCRIPT.read_text("utf-8")):
        if verb:
            recipe = SCRIPT.with_name(f"{name}.toml").read_text("utf-8")
            corpora = {path for corpus, path in labels.items() if f'"{corpus}"' in recipe}
            starts = {stage.get("init") for stage in tomllib.loads(recipe)["stages"].values()}
            assert corpora | starts - {None} <= made, name
            used |= corpora
        made.add(file or folder or (name if verb == "ship" else f"runs/{name}-bundle"))
    assert set(shipped_models()) <= made
    assert used == set(labels.values()) == {own for own in made if own.startswith("labelled/")}


@needs_bash
def test_the_script_refuses_missing_text_and_a_folder_in_use(tmp_path):
    found = build(tmp_path, tmp_path / "out")
    assert found.returncode == 2 and "sources.toml" in found.stderr
    found = build(write_corpora(tmp_path / "data"), tmp_path)
    assert found.returncode == 2 and "choose another folder" in found.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


@needs_bash
@pytest.mark.large
def test_a_short_build_makes_every_shipped_model(tmp_path):
    shipped = {name: Bundle(name).manifest for name in shipped_models()}
    (tmp_path / "tiny bert").mkdir()
    encoder = write_encoder(tmp_path / "tiny bert", width=128, more_pieces=PIECES)
    arguments = "--short", encoder, write_corpora(tmp_path / "tiny data"), tmp_path / "a build"
    found = build(*arguments)
    assert found.returncode == 0, found.stderr[-3000:]

    built = {path.parent.name: path.parent for path in tmp_path.glob("*/jiexi_models/*/*.md")}
    assert built.keys() == shipped.keys()
    for name, old in shipped.items():
        new = Bundle(built[name])
        assert Bundle(name).manifest == old
        assert new.manifest.stages.keys() == old.stages.keys()
        changed = {t for t, own in old.stages.items() if new.manifest.stages[t].kind != own.kind}
        assert changed <= ({"cut"} if name == "zh-relations" else set())  # as the script says
        assert bool(new.absent_encoders()) == bool(Bundle(name).absent_encoders())
        # Nothing was inherited from a shipped model, which would bring its encoder's credit.
        encoders = {c.credit for c in new.manifest.data if "The pretrained encoder" in c.credit}
        assert encoders <= {"The pretrained encoder runs/encoder"}
    assert "".join(jiexi.load(built["zh"]).cut("他喜欢音乐")) == "他喜欢音乐"

    again = build(*arguments)
    assert again.returncode == 0 and "==" not in again.stderr
