"""A relation teacher, the examples that it makes, and a student that learns its probabilities."""

import itertools
import json

import pytest

import jiexi
from helpers import stage
from jiexi.relations.examples import Pair, from_markers
from jiexi_training.corpora.relations import read_relations
from jiexi_training.distilling.relations import negatives
from jiexi_training.distilling.relations.__main__ import main
from jiexi_training.distilling.relations.settings import TeacherRecipe
from jiexi_training.distilling.relations.variants import cropped, in_chunks, variants


def write_records(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.mark.parametrize(
    ("context", "expected"),
    [
        ((1, 1), "b <e1>c</e1> d <e2>e</e2>,"),
        ((0, 0), "<e1>c</e1> d <e2>e</e2>"),
        ((5, 5), "a b <e1>c</e1> d <e2>e</e2>, f g"),
    ],
)
def test_cropping_keeps_the_spans(context, expected):
    whole = from_markers("a b <e1>c</e1> d <e2>e</e2>, f g")
    assert cropped(whole, *context) == from_markers(expected)


def test_variants_are_new_and_their_spans_move_with_the_words():
    pairs = [from_markers(f"the <e1>{a}</e1> ate <e2>rice</e2> today") for a in ("cat", "horse")]
    similar = {"cat": ["kitten"], "ate": ["devoured"]}
    recipe = TeacherRecipe(train="", dev="", encoder="", n_variants=60, exchange=0.5)
    made = variants(pairs, ["Eat", "Eat"], similar, recipe)
    every = itertools.product(["cat", "kitten", "horse"], ["ate", "devoured"])
    expected = {from_markers(f"the <e1>{a}</e1> {v} <e2>rice</e2> today") for a, v in every}
    assert sorted(made) == sorted(expected - set(pairs))


def test_a_student_picks_the_third_that_it_doubts():
    sure = from_markers("The <e1>fire</e1> was caused by a <e2>heater</e2>.")
    unsure = from_markers("<e1>cheese</e1> <e2>knife</e2> from")
    student = jiexi.load_relations("en-relations", threads=1)
    assert list(in_chunks(iter([sure, unsure, sure]), student)) == [[unsure]]


def test_a_teacher_labels_what_it_makes(tiny_encoder, tmp_path, capsys):
    verbs = {"喜欢": "Like(e1,e2)", "学习": "Learn(e2,e1)"}
    rows = [("我", "中"), ("他", "文"), ("我们", "音乐")] * 8
    records = [
        Pair(a + verb + b, (0, len(a)), (len(a) + 2, len(a + b) + 2))._asdict() | {"label": label}
        for (a, b), (verb, label) in itertools.product(rows, verbs.items())
    ]
    write_records(tmp_path / "train.jsonl", records)
    (recipe := tmp_path / "teacher.toml").write_text(
        f"train = 'train.jsonl'\ndev = 'train.jsonl'\nencoder = '{tiny_encoder}'\n"
        "encoder_layers = 1\nwidth = 8\nn_networks = 2\nbatch_size = 12\nlearning_rate = 0.02\n"
    )
    main([str(recipe), "--data", str(tmp_path), "-o", str(output := tmp_path / "out.jsonl.gz")])
    assert "macro-F1 100.00" in capsys.readouterr().out
    made = read_relations(output)
    assert len(made) > 4
    for (text, head, tail), label, scores in made:
        assert label == verbs[text[head[1] : tail[0]]] == max(scores, key=scores.get)
        assert sum(scores.values()) == pytest.approx(1, abs=0.01)


def test_a_bad_teacher_recipe_names_its_key(tmp_path):
    (recipe := tmp_path / "teacher.toml").write_text("layers = 3")
    with pytest.raises(SystemExit, match="unknown key layers"):
        main([str(recipe), "--data", str(tmp_path), "-o", str(tmp_path / "out.jsonl")])


def test_negatives_are_other_pairs_with_the_labelled_relation(tmp_path):
    text = "The storm caused floods and fires, and the strike caused delays."
    record = {"text": text, "head": [4, 9], "tail": [17, 23], "label": "Cause-Effect(e1,e2)"}
    write_records(tmp_path / "a.jsonl", [record, record | {"label": "Message-Topic(e1,e2)"}])
    output = tmp_path / "out.jsonl"
    negatives.main(["en-relations", "a.jsonl", "--data", str(tmp_path), "-o", str(output)])
    found = [(*(text[a:b] for a, b in e.pair[1:]), e.label) for e in read_relations(output)]
    assert found == [("strike", "delays", "Other")]


RECORD = {"text": "rice fed cats", "head": [9, 13], "tail": [0, 4], "label": "Eat(e1,e2)"}


def test_a_student_learns_the_probabilities(build, tmp_path):
    scores = {"Eat(e1,e2)": 0.7, "See(e2,e1)": 0.3}
    write_records(tmp_path / "train.jsonl", [RECORD | {"teacher_scores": scores}] * 20)
    network = {"chars": False, "word_width": 4, "word_state_width": 8, "dropout": 0.0}
    folder = build(tmp_path, relate=stage("relations", network=network, corpus="train.jsonl"))
    found = jiexi.load_relations(folder / "bundle").classify("rice fed cats", (9, 13), (0, 4))
    assert {label: found.scores[label] for label in scores} == pytest.approx(scores, abs=0.05)


@pytest.mark.parametrize("scores", [{}, [0.5], {"a": 0}, {"a": 2}, {"a": "1"}, {"a": float("nan")}])
def test_bad_probabilities_name_their_line(tmp_path, scores):
    path = write_records(tmp_path / "a.jsonl", [RECORD, RECORD | {"teacher_scores": scores}])
    with pytest.raises(jiexi.InputError, match=r"line 2: .*teacher_scores"):
        read_relations(path)
