"""The names system: its patterns, its targets, and a tiny stage from training to the runtime."""

import itertools
import json
import pickle
from random import Random

import numpy as np
import pytest

import jiexi
from helpers import TREEBANK, stage
from jiexi.bundle.loading import Bundle
from jiexi.features.hashing import Hasher
from jiexi.features.names import NameFeatures
from jiexi.tagging import names as scoring
from jiexi.text.batch import code_points
from jiexi_training.corpora.examples import Example
from jiexi_training.corpora.readers import read_corpus
from jiexi_training.features.folding import script_folds
from jiexi_training.systems.names import lessons
from jiexi_training.systems.names.lessons import DERIVED, Lesson, Targets
from jiexi_training.systems.names.patterns import quantities
from jiexi_training.systems.names.variation import Variation
from jiexi_training.systems.names.word_lists import word_arrays

FOLDS = dict(script_folds().tolist())
NETWORK = {"character_width": 16, "gram_width": 4, "width": 32, "dilations": [1, 2], "dropout": 0.0}
PEOPLE, PLACES = ["王明", "李小红", "Ann Lee"], ["上海", "石家庄"]


def write_names(path, labels):
    """The same sentences, with only the names that have one of the labels."""
    with path.open("w", encoding="utf-8") as file:
        for person, place, verb in itertools.product(PEOPLE, PLACES, ["去了", "喜欢", "住在"]):
            start = len(person + verb)
            names = [[0, len(person), "PER"], [start, start + len(place), "LOC"]]
            entities = [name for name in names if name[2] in labels]
            print(json.dumps({"text": f"{person}{verb}{place}。", "entities": entities}), file=file)


def found(doc):
    return [(entity.text, entity.label) for entity in doc.entities]


@pytest.fixture(scope="module")
def corpora(tmp_path_factory):
    folder = tmp_path_factory.mktemp("names")
    for name, labels in {"people": ["PER"], "places": ["LOC"], "both": ["PER", "LOC"]}.items():
        write_names(folder / name, labels)
    return folder


@pytest.fixture(scope="module")
def tiny(build, corpora):
    own = stage("names", network=NETWORK, corpus="people", dev="both")
    own["train"] = [{"corpus": name, "share": 10} for name in ("people", "places")]
    return build(corpora, cut={"init": "zh-tiny"}, entities=own)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("定于２０３１年４月９日上午１０时开庭", "２０３１年４月９日/DATE 上午１０时/TIME"),
        ("從上週二跌了百分之三點五", "上週二/DATE 百分之三點五/PERCENT"),
        ("花了 1,250.5 万美元和三十块。", "1,250.5 万美元/MONEY 三十块/MONEY"),
        ("利率在2至3%之间，约合$45", "2至3%/PERCENT $45/MONEY"),
        ("搬来五块砖，用了三个小时，有一点累，以21:19获胜", ""),
        ("提出三点意见", "三点/time"),
    ],
)
def test_the_patterns(text, expected):
    """A doubtful match has its label in lower case."""
    matches = quantities(text.translate(FOLDS))
    shown = (f"{text[a:b]}/{label if sure else label.lower()}" for a, b, label, sure in matches)
    assert " ".join(shown) == expected


@pytest.mark.parametrize(("tag", "names"), [("t", [(0, 2, "TIME")]), ("m", [])])
def test_a_tag_settles_a_doubtful_match(tag, names):
    example, targets = Example(["三点", "到"], [tag, "v"]), Targets(["PER", *DERIVED])
    assert lessons.from_words(example, targets, {tag: 0, "v": 1}, example.text).names == names


def test_a_title_hides_the_names_in_it_and_loses_its_marks():
    targets, text = Targets(["PER", *DERIVED]), "《王明传》和《小河》"
    names = [(1, 3, "PER"), (6, 10, "WORK")]
    lesson = lessons.from_names(text, names, targets, targets.outside(["PER"]), text)
    assert lesson.names == [(1, 4, "WORK"), (7, 9, "WORK")]


def test_variation_keeps_each_character_with_its_target():
    targets = Targets(["LOC", "PER"])
    outside, names = targets.outside(["LOC", "PER"]), [(1, 4, "PER"), (5, 7, "LOC"), (8, 10, "LOC")]
    lesson = lessons.from_names("请李小红去上海、南京。", names, targets, outside, None)
    vary, texts = Variation([lesson], {"拉萨": ["ns"], "赵云": ["nr"]}, targets), set()
    for seed in range(200):
        new: Lesson = vary(lesson, Random(seed))
        pairs = zip(new.text, new.targets, strict=True)
        assert "".join(c for c, target in pairs if target == outside) in ("请去、。", "请去。")
        texts.add(new.text)
    assert any("赵云" in text and "拉萨" in text for text in texts)


def test_corpora_that_each_label_one_type_teach_both(tiny):
    manifest = Bundle(tiny / "bundle").manifest
    assert "entities.integer.onnx" in manifest.files
    assert manifest.scores["both"]["name_f1"] == 100
    nlp = jiexi.load(tiny / "bundle")
    assert nlp.entity_labels == ("LOC", "PER")
    assert found(nlp("Ann Lee住在上海。")) == [("Ann Lee", "PER"), ("上海", "LOC")]


def test_blocks_and_batches_change_nothing(tiny, monkeypatch):
    rng, pieces = Random(0), [*PEOPLE, *PLACES, "去了", "。", " ", "\n", "3", "😀"]
    texts = ["".join(rng.choices(pieces, k=rng.randrange(30))) for _ in range(40)]
    expected = [doc.entities for doc in map(jiexi.load(tiny / "bundle"), texts)]
    assert sum(map(len, expected)) > 100
    monkeypatch.setattr(scoring, "_BLOCK", 7)
    docs = jiexi.load(tiny / "bundle").pipe(texts, tasks=["entities"])
    assert [doc.entities for doc in docs] == expected


def test_word_lists_mark_where_their_words_start_and_end():
    rng, folds = Random(1), script_folds()
    words = {"".join(rng.choices("甲乙丙", k=k)): ["n"] for k in [2, 3, 4, 5, 6] * 3}
    none = np.zeros(0, np.uint32)
    arrays = {"folds": folds, "keys": none, "characters": none}
    features = NameFeatures(arrays | word_arrays(words, Hasher(folds), 100))
    text = "".join(rng.choices([*words, "甲", "丁"], k=60))
    rows = features.rows(code_points(text), np.zeros(len(text), int))
    expected = np.zeros((len(text), 6), int)
    for length, start in itertools.product(range(2, 7), range(len(text))):
        if start + length <= len(text) and text[start : start + length] in words:
            column = 2 * (min(length, 4) - 2)
            expected[start, column] = expected[start + length - 1, column + 1] = 14 + length
    assert np.array_equal(rows[:, 4:], expected)


def test_a_stage_shares_the_segmenters_encoder(build, bert_model, corpora, monkeypatch):
    own = stage("names", network=NETWORK | {"encoded": True}, corpus="both")
    folder = build(corpora, cut={"init": str(bert_model / "bundle")}, entities=own) / "bundle"
    assert [path.name for path in folder.glob("*encoder*")] == ["cut.encoder.onnx"]
    nlp, expected = jiexi.load(folder), [("王明", "PER"), ("上海", "LOC")]
    later = nlp("王明去了上海。")
    calls, encoder = [], nlp._analyser.segmenter._encoder
    monkeypatch.setattr(encoder, "encode", lambda s, run=encoder.encode: calls.append(s) or run(s))
    assert found(nlp("王明喜欢上海。", tasks=["entities"])) == expected
    assert len(calls) == 1
    assert found(pickle.loads(pickle.dumps(later))) == found(later) == expected


def test_tagged_text_teaches_quantities_and_helps_by_its_tags(build, corpora, tmp_path):
    lines = [f"他/r {day}/t 花/v 了/u {n}/m 元/q 。/w" for day in ("今天", "周三") for n in (5, 80)]
    (tmp_path / "tagged").write_text("\n".join(lines * 5), "utf-8")
    own = stage("names", network=NETWORK, corpus="both", epochs=25, derive=True)
    own["train"] = ["both", {"corpus": str(tmp_path / "tagged"), "head": "words"}]
    nlp = jiexi.load(build(corpora, cut={"init": "zh-tiny"}, entities=own) / "bundle")
    assert found(nlp("他周三花了17元。")) == [("周三", "DATE"), ("17元", "MONEY")]


def test_label_writes_names_that_read_back(run, tiny, tmp_path):
    texts = ["Ann Lee去了上海。", "王明喜欢 石家庄。", "今天天气很好。"]
    (tmp_path / "raw").write_text("\n".join(texts), "utf-8")
    arguments = "label", tmp_path / "raw", "--names", "-o", tmp_path / "out", "-m"
    assert "gives no names" in run(*arguments, "zh-tiny")[2]
    assert run(*arguments, tiny / "bundle")[0] == 0
    nlp = jiexi.load(tiny / "bundle")
    read = {e.text: lessons.names_of(e) for e in read_corpus(tmp_path / "out", "conllu-xpos")}
    assert read == {t: [(e.start, e.end, e.label) for e in nlp(t).entities] for t in texts}


def test_a_corpus_is_scored_on_its_own_labels_only(run, tiny, corpora):
    output = run("evaluate", tiny / "bundle", corpora / "people")[1]
    assert "\nPER " in output
    assert "LOC" not in output
    assert output.split()[-2:] == ["name_f1", "100.00"]


def test_a_treebank_is_no_corpus_of_names(build):
    with pytest.raises(jiexi.InputError, match="needs names"):
        build(cut={"init": "zh-tiny"}, entities=stage("names", network={}, corpus=str(TREEBANK)))
