import os

import pytest
import torch

import jiexi
from helpers import FIXTURES, recipe, stage
from jiexi.cli import main
from jiexi_export import export
from jiexi_training.fitting.loop import train
from tiny_bert import bert_settings, write_encoder

torch.set_num_threads(1)


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    os.environ["JIEXI_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def _one_thread():
    """`jiexi train` takes every core, and on a busy machine its threads then wait on each other."""
    yield
    torch.set_num_threads(1)


@pytest.fixture(scope="session")
def zh():
    return jiexi.load("zh", threads=1)


@pytest.fixture(scope="session")
def zh_ud():
    return jiexi.load("zh-ud", threads=1)


@pytest.fixture
def run(capfd):
    """Run a command in this process, and return its status, output and errors."""
    return lambda *arguments: (main(list(map(str, arguments))), *capfd.readouterr())


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """Train stages and export them. Returns the folder that holds `run` and `bundle`."""

    def build(data=FIXTURES, **stages):
        folder = tmp_path_factory.mktemp("model")
        train(recipe(**stages), [data], folder / "run")
        export(folder / "run", folder / "bundle")
        return folder

    return build


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def bert_network(tiny_encoder):
    return bert_settings(tiny_encoder)


@pytest.fixture(scope="session")
def bert_model(build, bert_network):
    """A tagger and a parser over the tiny encoder."""
    parser = {"lstm_layers": 1, "lstm_width": 16, "reduced_width": 16, "activation": "relu"}
    parser |= {"hidden_width": 32, "dropout": 0.0}
    return build(
        cut=stage("bilstm", network={**bert_network, "orders": [1]}),
        parse=stage("parser", network=parser, arc_loss=0.5, tag_noise=0.05),
    )
