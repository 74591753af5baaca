import json

import pytest
import torch

from helpers import FIXTURES, recipe, stage, window
from jiexi.errors import InputError
from jiexi_training.features.encoder import Encoder
from jiexi_training.fitting.checkpoint import Checkpoint
from jiexi_training.fitting.loop import train

PLAN = recipe(cut=stage(network=window("joint", dropout=0.2), feature_dropout=0.1))


def test_a_resumed_run_is_the_same_run(tmp_path, monkeypatch):
    whole = train(PLAN, [FIXTURES], tmp_path / "whole")
    save = Checkpoint.save

    def save_then_stop(self, task, name, *rest):
        save(self, task, name, *rest)
        if name == "latest":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoint, "save", save_then_stop)
        train(PLAN, [FIXTURES], tmp_path / "parts")
    parts = train(PLAN, [FIXTURES], tmp_path / "parts")
    torch.testing.assert_close(
        whole.load("cut", "latest")[0], parts.load("cut", "latest")[0], rtol=0, atol=0
    )
    log = (tmp_path / "parts" / "log.jsonl").read_text().splitlines()
    assert [json.loads(line)["epoch"] for line in log] == [2, 3, 4]


def test_no_other_work_is_overwritten(tmp_path):
    train(PLAN, [FIXTURES], tmp_path / "run")
    with pytest.raises(InputError, match="other settings"):
        train(recipe(cut=stage(network=window("words"))), [FIXTURES], tmp_path / "run")
    with pytest.raises(InputError, match="neither empty nor a checkpoint"):
        train(PLAN, [FIXTURES], tmp_path)


def test_a_frozen_encoder_runs_once(bert_model, bert_network, tmp_path, monkeypatch):
    for method in ("forward", "masked"):
        monkeypatch.setattr(Encoder, method, lambda *_: pytest.fail("the vectors are cached"))
    again = train(recipe(cut=stage("bilstm", network=bert_network, epochs=1)), [FIXTURES], tmp_path)
    assert again.model("cut").config.encoder.n_layers == 2
