"""Entities: how they meet tokens and the dictionary, and the ways to show them."""

import itertools
import json
import pickle
from html.parser import HTMLParser

import numpy as np
import pytest

import jiexi
from helpers import odd_texts, stage, window
from jiexi.bundle.hardware import Hardware
from jiexi.bundle.loading import Bundle
from jiexi.pipeline.names import EntityFinder
from jiexi.relations.candidates import candidate_spans
from jiexi.tagging.lattice import B, E, M, S
from jiexi.tagging.scores import Lanes, LatticeScores


def found(doc):
    return [(entity.text, entity.label) for entity in doc.entities]


def test_entities_are_ordered_slices_whatever_their_batch(zh):
    texts = [text + "王小明在上海" * (i % 2) for i, text in enumerate(odd_texts(150))]
    for text, doc in zip(texts, zh.pipe(texts, tasks=["entities"]), strict=True):
        assert doc.entities == zh(text).entities
        done = 0
        for entity in doc.entities:
            assert done <= entity.start < entity.end
            assert text[entity.start : entity.end] == entity.text == entity.text.strip()
            assert len(entity.text.splitlines()) == 1
            done = entity.end


def test_a_long_text_has_the_entities_of_its_lines(zh):
    line = "王小明出生于上海，后来去了法国。" + "\n" * 12
    assert found(zh(line * 1500)) == found(zh(line)) * 1500 != []


def test_decoding_finds_the_best_names_for_their_costs():
    finder = EntityFinder(Bundle("zh").stages(Hardware(threads=1)))
    tags, rng, n = finder._tags, np.random.default_rng(0), 4
    outside, two = tags.index("O"), [tags.index("PER"), tags.index("LOC")]

    def analyses(start):
        yield []
        for a, b in itertools.combinations(range(start, n + 1), 2):
            yield from ([(a, b, tag), *rest] for tag in two for rest in analyses(b))

    for _ in range(30):
        scores = np.full((n, 4, len(tags)), -np.inf, np.float32)
        scores[:, S, outside], scores[:, :, two] = 0, rng.normal(0, 2, (n, 4, 2))
        costs = rng.choice(np.float32([0, 2]), n + 1)

        def worth(names, scores=scores, costs=costs):
            total = 0
            for a, b, tag in names:
                positions = [S] if b - a == 1 else [B, *[M] * (b - a - 2), E]
                total += scores[range(a, b), positions, tag].sum() - costs[a] - costs[b]
            return total

        lanes, free = Lanes(np.arange(n), np.array([0, n])), np.zeros((4 * len(tags) + 1, 1))
        spans = finder._decode(LatticeScores(lanes, scores.reshape(n, -1), free), costs)
        assert list(map(tuple, spans.T.tolist())) == max(analyses(0), key=worth)


@pytest.mark.parametrize(
    ("tag", "label"),
    [("nr", "PER"), ("nrf", "PER"), ("ns", "LOC"), ("nt", "ORG"), ("ORG", "ORG"), ("GPE", "LOC")],
)
@pytest.mark.parametrize("tasks", [None, ["entities"], ["cut"]], ids=str)
def test_an_entry_with_a_name_tag_is_an_entity(tag, label, tasks):
    nlp = jiexi.load("zh", user_dict=[f"小蓝盒 {tag}"], threads=1)
    doc = nlp("王小明很喜欢小蓝盒，在上海也是。", tasks=tasks)
    nlp.remove_word("小蓝盒")  # the Doc keeps the dictionary's word as it was
    expected = [("王小明", "PER"), ("小蓝盒", label), ("上海", "LOC")]
    assert found(pickle.loads(pickle.dumps(doc))) == found(doc) == expected


def test_an_entry_corrects_the_model():
    nlp, text = jiexi.load("zh", threads=1), "王小明出生于上海。"
    nlp.add_word("上海", tag="ORG")
    assert found(nlp(text)) == [("王小明", "PER"), ("上海", "ORG")]
    assert nlp(text)[-2].upos == "PROPN"
    nlp.add_word("王小明", tag="n")
    nlp.add_word("上海", tag="nz")
    assert found(nlp(text)) == [("上海", "LOC")]
    nlp.add_word("小蓝盒", tag="nt")
    assert found(nlp.from_words([["你好"], ["小蓝盒", "很", "好"]])) == [("小蓝盒", "ORG")]


def test_a_window_network_can_be_the_names_stage(build, tmp_path):
    (tmp_path / "own").write_text("王/B-PER 明/I-PER 来/O 了/O\n他/O 来/O 了/O\n", "utf-8")
    old = stage(network=window("joint"), corpus="own", epochs=20)
    folder = build(tmp_path, cut={"init": "zh-tiny"}, entities=old)
    assert found(jiexi.load(folder / "bundle")("王明来了")) == [("王明", "PER")]


def test_only_names_are_paired_for_relations(zh):
    doc = zh("甲乙丙丁戊")
    labels = ["PER", "DATE", "WORK", "MONEY", "DRUG"]
    doc.entities = [jiexi.Entity(doc.text[i], i, i + 1, own) for i, own in enumerate(labels)]
    assert candidate_spans(doc, None, False) == [(0, 1), (4, 5)]


def test_html_keeps_the_text_as_text(zh):
    class Page(HTMLParser):
        tags, text = [], ""

        def handle_starttag(self, tag, _):
            self.tags.append(tag)

        def handle_data(self, data):
            self.text += data

    doc = zh("<b>王小明</b> &amp; \x1b上海")
    doc.entities = [jiexi.Entity("王小明<", 3, 7, '"><i>')]
    (page := Page()).feed(doc._repr_html_())
    assert page.tags == ["div", "mark", "small"]
    assert page.text == '<b>王小明<"><i>/b> &amp; \ufffd上海'


def test_a_notebook_shows_names_or_trees_or_both(zh_ud):
    assert jiexi.load("zh-tiny")("上海")._repr_html_() is None
    assert zh_ud("我在上海")._repr_html_() is None
    both = zh_ud("我在上海", tasks=["parse", "entities"])._repr_html_()
    assert "<mark" in both
    assert "<svg" in both


def test_the_command(run, tmp_path):
    (path := tmp_path / "in.txt").write_text("王小明出生于上海。\n\n你好\n", "utf-8")
    assert run("entities", path) == (0, "王小明/PER\t上海/LOC\n\n\n", "")
    first = json.loads(run("entities", path, "-f", "jsonl")[1].splitlines()[0])
    assert first.keys() == {"text", "entities"}
    assert first["entities"][1] == {"text": "上海", "start": 6, "end": 8, "label": "LOC"}
    assert run("entities", path, "-f", "html")[1].count("<mark") == 2
    assert "gives no names" in run("entities", path, "-m", "zh-tiny")[2]
    (path := tmp_path / "in.jsonl").write_text('{"id": 1, "text": "在上海"}\n', "utf-8")
    assert json.loads(run("entities", path)[1]).keys() == {"id", "text", "entities"}
