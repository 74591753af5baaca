"""Checkpoints and manifests of format 1 stored every key for every kind of stage."""

import json
import shutil

import pytest
import torch

import jiexi
from helpers import FIXTURES, TREEBANK
from jiexi.errors import InputError
from jiexi_training.fitting.checkpoint import Checkpoint
from jiexi_training.fitting.loop import train
from jiexi_training.fitting.recipe import make_recipe

OLD = FIXTURES / "format-1"
# The fixture is older than these keys, which make up the 30.
LATER_KEYS = {"rows_by": "count", "lexicon_size": 40000, "phrase_tags": [], "phrase_copies": 4}
LATER_KEYS |= {"tag_noise": 0.0, "arc_loss": 0.0, "boundary_weight": 1.0}
WRITTEN = ("kind", "train", "dev", "epochs", "batch_size", "learning_rate", "network")


def old_run(tmp_path, **changes):
    """A copy of the checkpoint with changes to its stages, and the recipe that its user wrote."""
    folder = shutil.copytree(OLD / "checkpoint", tmp_path / "run")
    index = json.loads((folder / "checkpoint.json").read_text())
    stages = index["recipe"]["stages"]
    written = {task: {key: own[key] for key in WRITTEN} for task, own in stages.items()}
    for task, own in stages.items():
        own |= LATER_KEYS | changes.get(task, {})
        assert len(own) == 30
    (folder / "checkpoint.json").write_text(json.dumps(index))
    return folder, make_recipe(index["recipe"] | {"stages": written}, "test")


def test_an_unfinished_run_resumes_and_exports(run, tmp_path):
    ignored = {"cut": {"tag_noise": 0.2}, "tag": {"lexicon_size": 5}, "parse": {"rows_by": "gain"}}
    folder, recipe = old_run(tmp_path, **ignored)
    old = Checkpoint(folder)
    tensors, facts = old.load("parse", "latest")
    old.save("parse", "latest", tensors, facts | {"epoch": 7})
    cut = (folder / "cut.best.safetensors").read_bytes()
    resumed = train(recipe, [FIXTURES], folder)
    (epoch,) = map(json.loads, (folder / "log.jsonl").read_text().splitlines())
    assert (epoch["task"], epoch["epoch"]) == ("parse", 8)
    assert epoch["las"] >= facts["best"]
    assert (folder / "cut.best.safetensors").read_bytes() == cut
    moved = resumed.load("parse", "latest")[0]["weights/words"] - tensors["weights/words"]
    assert 0 < torch.max(moved.abs()) < 0.05
    assert run("export", folder, "-o", tmp_path / "bundle")[0] == 0
    assert jiexi.load(tmp_path / "bundle").tasks == ("cut", "tag", "parse")


@pytest.mark.parametrize("change", [{"optimizer": "sgd"}, {"decay": False}], ids=str)
def test_a_run_with_a_retired_option_exports_and_is_not_resumed_otherwise(run, tmp_path, change):
    folder, recipe = old_run(tmp_path, cut=change)
    assert run("export", folder, "--data", FIXTURES, "-o", tmp_path / "bundle")[0] == 0
    manifest = json.loads((tmp_path / "bundle" / "manifest.json").read_text("utf-8"))
    assert change.items() <= manifest["recipe"]["stages"]["cut"].items()
    with pytest.raises(InputError, match=f"{min(change)} that training no longer offers"):
        train(recipe, [FIXTURES], folder)


def test_a_bundle_is_fine_tuned(run, tmp_path):
    corpus = TREEBANK.read_text("utf-8").replace("nsubj", "mine")
    (tmp_path / "train.conllu").write_text(corpus * 10, "utf-8")
    rate = "stages.parse.learning_rate=0.02"
    arguments = "--data", tmp_path, "-o", tmp_path / "run", "--threads", 1, "--set", rate
    assert run("train", "--init", OLD / "bundle", *arguments)[0] == 0
    assert run("export", tmp_path / "run", "-o", tmp_path / "bundle")[0] == 0
    assert "\tmine\t" in run("parse", "-m", tmp_path / "bundle", TREEBANK)[1]
