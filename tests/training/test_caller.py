"""Training leaves its caller's process as it found it."""

import sys

import torch

import jiexi_training
from helpers import FIXTURES

RECIPE = """[stages.cut]
train = ["tiny.conllu"]
dev = "tiny.conllu"
epochs = 1
network = { output = "gaps", embedding_width = 4, widths = [8] }
"""


def test_threads_and_tiny_floats_are_as_they_were(tmp_path):
    (tmp_path / "mine.toml").write_text(RECIPE)
    torch.set_num_threads(3)
    torch.set_flush_denormal(False)
    jiexi_training.train(tmp_path / "mine.toml", data=FIXTURES, output=tmp_path / "run", threads=1)
    assert torch.get_num_threads() == 3
    assert sys.float_info.min / 2 > 0
