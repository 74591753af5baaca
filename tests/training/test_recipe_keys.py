"""Keys that the shipped recipes depend on, each against the same recipe without it."""

import itertools

import pytest
import torch

from helpers import FIXTURES, TREEBANK, recipe, stage, window
from jiexi.bundle.loading import Bundle
from jiexi_training.corpora.data import Data
from jiexi_training.fitting.loop import train
from jiexi_training.fitting.restore import restore
from jiexi_training.scoring.evaluation import score_corpus


def learn(folder, data, **stages):
    """Each stage's model, and the scores of them all on the last stage's dev corpus."""
    checkpoint = train(recipe(**stages), [data], folder)
    models = {task: checkpoint.model(task) for task in stages}
    runnable = {task: model.stage() for task, model in models.items()}
    return models, score_corpus(runnable, Data({}, [data]), [*stages.values()][-1]["dev"])


def write_relations(path, verbs):
    rows = itertools.product(["cat", "dog"], ["fish", "rice"], verbs.items())
    path.write_text("".join(f"{a}\t{b}\t{label}\t{a} {v} {b}\n" for a, b, (v, label) in rows))


def classifier(corpus, **settings):
    network = {"chars": False, "word_width": 4, "word_state_width": 16, "freeze_words": True}
    network |= {"dropout": 0.0, "input_dropout": 0.0}
    return stage("relations", network=network, corpus=corpus, **settings)


def test_word_vectors_carry_a_relation_over_to_words_that_training_lacks(tmp_path):
    write_relations(tmp_path / "train.tsv", {"eats": "Eat", "sees": "See"})
    write_relations(tmp_path / "dev.tsv", {"devours": "Eat", "watches": "See"})
    (tmp_path / "vectors.txt").write_text(
        "eats 1 0 1 0\ndevours 0.9 0.1 1 0\nsees 0 1 0 1\nwatches 0 0.9 0.1 1\n"
    )
    plain = classifier("train.tsv", dev="dev.tsv")
    assert learn(tmp_path / "a", tmp_path, relate=plain)[1]["micro_f1"] <= 50
    given = plain | {"vectors": "vectors.txt"}
    assert learn(tmp_path / "b", tmp_path, relate=given)[1]["micro_f1"] == 100


def test_a_parser_starts_from_word_vectors(tmp_path):
    (path := tmp_path / "vectors.txt").write_text("龘 3 -1 1 -3\n", "utf-8")  # not in the treebank
    network = {"embedding_width": 4, "hidden_width": 8, "initial_scale": 0.5}
    plain = stage("parser", network=network, epochs=1)
    without = learn(tmp_path / "a", FIXTURES, parse=plain)[0]["parse"]
    model = learn(tmp_path / "b", FIXTURES, parse=plain | {"vectors": str(path)})[0]["parse"]
    assert model.config.n_rows == without.config.n_rows + 1
    expected = torch.tensor([3.0, -1, 1, -3]) * 0.5 / 5**0.5  # of the deviation `initial_scale`
    torch.testing.assert_close(model.network.words[-1], expected)


@pytest.mark.parametrize("new_head", [False, True])
def test_new_head_drops_the_tags_and_keeps_the_shared_layers(build, tmp_path, new_head):
    start = build(cut=stage(network=window("joint"), epochs=1))
    old = restore(Bundle(start / "bundle"), "cut")
    (tmp_path / "own.txt").write_text("我们/who 学习/does\n", "utf-8")
    own = stage(network={}, corpus="own.txt", init=str(start / "bundle"), new_head=new_head)
    new = learn(tmp_path / "run", tmp_path, cut=own | {"learning_rate": 0, "epochs": 1})[0]["cut"]
    assert new.config.tags == (*(() if new_head else old.config.tags), "does", "who")
    assert torch.equal(new.network.layers[0].weight, old.network.layers[0].weight)
    first_labels = (model.network.heads["main"].output.weight[:8] for model in (new, old))
    assert torch.equal(*first_labels) != new_head


def test_new_head_replaces_a_relation_models_labels(tmp_path):
    write_relations(tmp_path / "own.tsv", {"eats": "Eat", "sees": "See"})
    own = stage("relations", network={}, corpus="own.tsv", init="en-relations", epochs=2)
    kept = learn(tmp_path / "a", tmp_path, relate=own | {"epochs": 1})[0]["relate"].config
    assert {"Eat", "See", "Other"} < set(kept.labels)
    models, scores = learn(tmp_path / "b", tmp_path, relate=own | {"new_head": True})
    assert (models["relate"].config.labels, scores["micro_f1"]) == (("Eat", "See"), 100)


def test_predicted_tags_teach_a_parser_its_taggers_mistakes(tmp_path):
    """The tagger is taught to swap nouns with verbs, and pronouns with punctuation."""
    swap = {"NOUN": "VERB", "VERB": "NOUN", "PRON": "PUNCT", "PUNCT": "PRON"}
    rows = [line.split("\t") for line in TREEBANK.read_text("utf-8").splitlines()]
    swapped = "\n".join("\t".join(swap.get(cell, cell) for cell in row) for row in rows)
    (tmp_path / "swapped.conllu").write_text(swapped + "\n", "utf-8")
    cut = stage(network=window("joint"), corpus=str(tmp_path / "swapped.conllu"))
    network = {"embedding_width": 16, "hidden_width": 32, "dropout": 0.0, "activation": "relu"}
    parse = stage("parser", network=network, feature_dropout=1, max_rows=0)  # it reads only tags
    las = [
        learn(tmp_path / str(on), FIXTURES, cut=cut, parse=parse | {"predicted_tags": on})[1]["las"]
        for on in (False, True)
    ]
    assert las[0] < 60 < 90 < las[1]
