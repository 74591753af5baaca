"""The recipe keys that an English pipeline needs."""

import json

import pytest

import jiexi
from helpers import recipe, stage, window
from jiexi.bundle.loading import Bundle
from jiexi_training.fitting.loop import train


def write_tagged(path, sentences):
    """Each word is `form/tag`, and one that ends in ~ has no space after it."""
    with path.open("w") as file:
        for sentence in sentences:
            for number, item in enumerate(sentence.split(), 1):
                form, tag = item.rstrip("~").split("/")
                misc = "SpaceAfter=No" if item.endswith("~") else "_"
                print(number, form, "_", tag, *"_____", misc, sep="\t", file=file)
            print(file=file)


def english(**changes):
    network = window("gaps", language="en", orders=[1, 2])
    return stage(network=network, corpus="train.conllu", **changes)


def tagger(templates, **changes):
    network = window("tags", templates=templates, embedding_width=2, windows=[1])
    return stage(network=network, corpus="train.conllu", epochs=12, **changes)


def test_a_model_learns_hyphens_under_the_english_rules(build, tmp_path):
    write_tagged(tmp_path / "train.conllu", ["an/X e-mail/X", "a/X big/X~ -/X~ city/X"] * 3)
    bundle = build(tmp_path, cut=english(), tag=tagger(["word"])) / "bundle"
    words = jiexi.load(bundle).cut("e-mail isn’t big-city")
    assert words == ["e-mail", "is", "n’t", "big", "-", "city"]
    folds = Bundle(bundle).arrays("tag")["folds"]  # a later stage folds as the cut stage does
    assert dict(folds.tolist())[ord("’")] == ord("'")


@pytest.mark.parametrize("bfloat16", [False, True])
def test_the_case_template_sees_what_folding_hides(build, tmp_path, bfloat16):
    write_tagged(tmp_path / "train.conllu", ["Bill/PROPN bill/NOUN BILL/X"] * 4)
    own = tagger(["word", "case"], bfloat16=bfloat16)
    nlp = jiexi.load(build(tmp_path, cut=english(epochs=1), tag=own) / "bundle")
    assert [tag for _, tag in nlp.tag("BILL bill Bill")] == ["X", "NOUN", "PROPN"]


def test_wider_vectors_carry_a_tag_over_to_words_that_training_lacks(build, tmp_path):
    write_tagged(tmp_path / "train.conllu", ["cat/NOUN eats/VERB"] * 4)
    vectors = {
        "cat": [1, 0, 1, 0],
        "dog": [1, 0.1, 1, 0],
        "eats": [0, 1, 0, 1],
        "ran": [0, 1, 0, 0.9],
    }
    lines = (" ".join([word, *map(str, own)]) for word, own in vectors.items())
    (tmp_path / "vectors.txt").write_text("\n".join(lines))
    own = tagger(["word"], vectors="vectors.txt", vectors_width=4)
    nlp = jiexi.load(build(tmp_path, cut=english(epochs=1), tag=own) / "bundle")
    assert nlp.tag("ran dog") == [("ran", "VERB"), ("dog", "NOUN")]


def test_the_english_rules_are_for_gaps(tmp_path):
    write_tagged(tmp_path / "train.conllu", ["a/X b/X"])
    own = stage(network=window("joint", language="en"), corpus="train.conllu")
    with pytest.raises(jiexi.InputError, match="is for the output 'gaps'"):
        train(recipe(cut=own), [tmp_path], tmp_path / "run")


def test_stopping_early_leaves_the_schedule_as_it_is(tmp_path):
    write_tagged(tmp_path / "train.conllu", ["an/X e-mail/X", "a/X big/X~ -/X~ city/X"])
    losses = {}
    for stop_after in (0, 2):
        train(
            recipe(cut=english(stop_after=stop_after)),
            [tmp_path],
            run := tmp_path / str(stop_after),
        )
        lines = (run / "log.jsonl").read_text().splitlines()
        losses[stop_after] = [json.loads(line)["loss"] for line in lines]
    assert losses[2] == losses[0][:2] != losses[0]
