"""The shipped segmenters and taggers stay as good as they are, on everyday sentences.

In the fixture, a bar marks a fine boundary inside a coarse word. Each floor lies a point or so
under the model's score, and the same model with most of its rows disabled must fall below it.
"""

import pytest

import jiexi
from helpers import FIXTURES
from jiexi.bundle.hardware import Hardware
from jiexi.bundle.loading import Bundle
from jiexi.bundle.stages import Stage
from jiexi_training.corpora.examples import Example
from jiexi_training.corpora.readers import read_corpus
from jiexi_training.scoring.metrics import score

LINES = (FIXTURES / "everyday_words.txt").read_text("utf-8").splitlines()
WORDS = {
    "coarse": [Example(line.replace("|", "").split()) for line in LINES],
    "fine": [Example(line.replace("|", " ").split()) for line in LINES],
}


def sound_and_damaged(model, task, grain):
    """The model, and a copy in which only the first eighth of a stage's rows can be found."""
    stages = Bundle(model).stages(Hardware(threads=1))
    keys = stages[task].arrays["keys"].copy()
    keys[len(keys) // 8 :] = 1
    broken = Stage(stages[task].config, {**stages[task].arrays, "keys": keys}, stages[task].graphs)
    return (jiexi.Pipeline(model, own, grain=grain) for own in (stages, {**stages, task: broken}))


@pytest.mark.parametrize(
    ("model", "grain", "floor"),
    [
        ("zh", "coarse", 93),
        ("zh", "fine", 91),
        ("zh-tiny", "coarse", 91),
        ("zh-tiny", "fine", 90),
        ("zh-open", "coarse", 86),
    ],
)
def test_words(model, grain, floor):
    sound, damaged = (score(nlp, WORDS[grain]) for nlp in sound_and_damaged(model, "cut", grain))
    assert damaged["word_f1"] < floor <= sound["word_f1"]


@pytest.mark.parametrize(("model", "floor"), [("zh", 98.5)])
def test_tags(model, floor):
    gold = read_corpus(FIXTURES / "everyday_tags.txt")
    pipelines = sound_and_damaged(model, "tag", "coarse")
    sound, damaged = (score(nlp, gold, gold_words=True) for nlp in pipelines)
    assert damaged["tag_f1"] < floor <= sound["tag_f1"]
