"""Reading triples, scoring them, and training a network that finds them."""

import itertools
import json
import re

import numpy as np
import pytest

import jiexi
import jiexi_training
from helpers import recipe, stage
from jiexi_export import export
from jiexi_training.corpora.triples import FactExample, Triple, read_with_layout
from jiexi_training.fitting.loop import train
from jiexi_training.scoring.facts import triple_table
from jiexi_training.systems.facts.sentences import Negatives, Swapper, denied, labelled

PEOPLE, SONGS = ["张三", "李小四", "王五", "赵六"], ["春天", "小河水", "远方"]
BOTH = FactExample(
    "张三词曲《春天》", (Triple("春天", "作词", "张三"), Triple("春天", "作曲", "张三"))
)


def line(text, triples):
    items = [{"subject": h, "predicate": label, "object": {"@value": t}} for h, label, t in triples]
    return json.dumps({"text": text, "spo_list": items}, ensure_ascii=False) + "\n"


def write(path, patterns):
    rows = itertools.product(patterns.items(), PEOPLE, SONGS)
    lines = (line(p.format(a, b), [(b, own, a) for own in labels]) for (p, labels), a, b in rows)
    path.write_text("".join(lines), "utf-8")
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("facts")
    patterns = {"{}词曲《{}》": ["作词", "作曲"], "《{1}》由{0}演唱": ["歌手"]}
    write(folder / "train.jsonl", patterns)
    (folder / "words.txt").write_text("张三 nr 50\n春天 7 t\n", "utf-8")
    (folder / "news.txt").write_text(
        "".join(f"《{b}》由{a}收藏。\n" for a in PEOPLE for b in SONGS), "utf-8"
    )
    network = {"char_width": 16, "state_width": 16, "n_layers": 1, "pair_width": 32}
    own = stage("facts", network=network, corpus="train.jsonl", epochs=5, swap=0.2, clip=5)
    own |= {"word_lists": ["words.txt"], "negatives": ["news.txt"], "cues": {"歌手": "唱"}}
    own |= {"train": [{"corpus": "train.jsonl", "share": 10}], "n_negatives": 12, "n_screened": 12}
    train(recipe(relate=own), [folder], folder / "run")
    export(folder / "run", folder / "bundle")
    return folder


def test_a_trained_bundle_finds_spans_and_gives_a_pair_two_relations(folder):
    rel = jiexi.load_relations(folder / "bundle")
    found = rel.extract_batch([BOTH.text + "。", "《远方》由王五收藏。"])
    assert [[(r.head_text, r.label, r.tail_text) for r in own] for own in found] == [
        sorted(BOTH.triples),
        [],
    ]


def test_evaluate_scores_triples(folder, run):
    assert jiexi_training.evaluate(folder / "bundle", folder / "train.jsonl")["micro_f1"] == 100
    half = write(folder / "half.jsonl", {"{}词曲《{}》": ["作词", "歌手"]})
    status, output, _ = run("evaluate", folder / "bundle", half)
    assert (status, re.findall(r"(?m)^recall +(\S+)", output)) == (0, ["50.00"])


def test_fine_tuning_adds_a_relation(folder, tmp_path):
    write(tmp_path / "train.jsonl", {"{}喜欢《{}》": ["听众"], "{}爱听《{}》": ["听众"]})
    changes = ["stages.relate.learning_rate=0.03", "stages.relate.epochs=40"]
    jiexi_training.train(
        init=folder / "bundle", data=tmp_path, output=tmp_path / "run", overrides=changes, threads=1
    )
    export(tmp_path / "run", tmp_path / "bundle")
    rel = jiexi.load_relations(tmp_path / "bundle")
    assert rel.labels == ("作曲", "作词", "歌手", "听众", "none")
    assert "听众" in [r.label for r in rel.extract("张三喜欢《远方》")]


@pytest.mark.parametrize(
    "content",
    [
        line("甲，乙", [("甲", "父亲", "乙")]),
        '{"text": "甲，乙", "spo_list": [{"subject": "甲", "predicate": "父亲", "object": "乙"}]}',
        "sentence,relation,head,head_offset,tail\n甲，乙,父亲,甲,0,乙\n",
        '\ufeffEntity;Attribute;Attribute_value;Sentence\r\n;;;\r\n甲;父亲;乙;"甲，乙"\r\n',
    ],
)
def test_layouts(tmp_path, content):
    (tmp_path / "in").write_text(content, "utf-8")
    layout, examples = read_with_layout(tmp_path / "in")
    assert examples == [("甲，乙", (("甲", "父亲", "乙"),), layout == "duie")]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (line("甲", []) + '{"text": "甲"}', 'line 2: expected an object with a "text"'),
        ('{"text": "甲", "spo_list": [{"subject": "甲"}]}', "line 1: each item"),
        ("甲\t乙\t父亲\t甲，乙", "line 1: expected a header"),
        ("sentence,relation,head,tail\n甲,乙,父亲,甲,乙", "line 2: this row has 5 columns"),
        ("sentence,relation,head,tail\nTotal,,,", "line 2: a row needs"),
        ("[\n{}\n]", "line 1: each line must be one JSON object"),
        ("sentence,relation,head,tail\n", "is empty"),
    ],
)
def test_a_bad_corpus_names_its_line(tmp_path, content, problem):
    (tmp_path / "in").write_text(content, "utf-8")
    with pytest.raises(jiexi.InputError, match=problem):
        read_with_layout(tmp_path / "in")


def test_a_triple_counts_once_and_only_where_the_corpus_speaks_of_its_relation():
    def found(*triples):
        return [jiexi.Relation(label, 1, (0, 0), (0, 0), h, t, {}) for h, label, t in triples]

    words, music = BOTH.triples
    partial = FactExample(BOTH.text, (words,), complete=False)
    wrong, foreign = ("春", "作词", "张三"), ("春天", "歌手", "张三")
    table = triple_table([BOTH, partial], [found(words, words, wrong, foreign), found(music)])
    assert table == {"作词": (1, 2, 2), "作曲": (0, 0, 1)}


def test_what_each_sort_of_sentence_says_of_each_relation():
    labels = ["作词", "作曲", "歌手"]
    whole, part = labelled([BOTH, FactExample(BOTH.text, BOTH.triples[:1], False)], labels)
    news = Negatives([], labels, {"歌手": "唱"}).sentence("他作词，也唱歌")
    assert [own.known.tolist() for own in (whole, part, news)] == [[1, 1, 0], [1, 0, 0], [0, 1, 0]]


def test_swapped_spans_stay_in_their_sentences():
    examples = [
        FactExample(f"{a}的父亲是{b}，{a}说", (Triple(a, "父亲", b),))
        for a, b in itertools.permutations([*PEOPLE, "张三丰"], 2)
    ]
    sentences, rng = labelled(examples, ["父亲"]), np.random.default_rng(0)
    swapped = [Swapper(sentences, 0.8)(sentence, rng) for sentence in sentences]
    assert sum(a.text != b.text for a, b in zip(sentences, swapped, strict=True)) > 5
    for text, ((head, _, tail),), *_ in swapped:
        assert text == f"{head}的父亲是{tail}，{head}说"


def test_a_denied_clause_states_no_fact():
    facts = (Triple("周明", "毕业院校", "南江大学"),)
    stated, other = (
        labelled([FactExample(text, facts, True)], ["毕业院校"])[0]
        for text in ("据说，周明毕业于南江大学", "周明是作家，毕业于南江大学")
    )
    denials = [denied(stated, np.random.default_rng(seed)) for seed in range(30)]
    assert "周明没有毕业于南江大学" in {own.text for own in denials}
    assert not any(own.triples or "周明毕业" in own.text for own in denials)
    assert denied(other, np.random.default_rng(0)) is other  # no one clause holds the fact
