import pytest

import jiexi
from helpers import odd_texts
from jiexi.relations.candidates import candidate_pairs, is_chinese
from jiexi.relations.examples import from_markers

FIRE = from_markers("The <e1>fire</e1> was caused by a faulty <e2>heater</e2>.")


@pytest.fixture(scope="module")
def english():
    return jiexi.load_relations("en-relations", threads=1)


@pytest.fixture(scope="module")
def chinese():
    return jiexi.load_relations("zh-relations", threads=1)


def test_e1_is_the_head_wherever_it_stands(english):
    ahead, back = english.classify(*FIRE), english.classify(FIRE.text, FIRE.tail, FIRE.head)
    assert (ahead.label, back.label) == ("Cause-Effect(e2,e1)", "Cause-Effect(e1,e2)")
    assert ahead.score == back.score == max(ahead.scores.values())
    assert tuple(ahead.scores) == english.labels
    assert sum(ahead.scores.values()) == pytest.approx(1)


def test_padding_and_neighbours_change_nothing(english, chinese):
    examples = [
        (f"我{text}a", (0, len(text) + 1), (len(text) // 2, len(text) + 2))
        for text in odd_texts(80)
    ]
    for rel in (english, chinese):
        assert rel.classify_batch(examples) == [rel.classify(*example) for example in examples]
        assert rel.classify_batch([]) == []


@pytest.mark.parametrize("span", [(3, 3), (5, 4), (-1, 2), (0, 99), (3, 4), (0.0, 2), None, (1,)])
def test_a_bad_span_names_its_example(english, span):
    with pytest.raises((TypeError, ValueError), match=r"examples\[1\]: tail"):
        english.classify_batch([FIRE, (FIRE.text, FIRE.head, span)])


def test_markers_may_nest():
    assert from_markers("<e2><E1>母亲</E1>的家</e2>") == ("母亲的家", (0, 2), (0, 4))


@pytest.mark.parametrize(
    "line",
    ["<e1>a</e1> b", "<e1>a</e1><e2></e2>", "</e1>a<e1><e2>b</e2>", "<e1>a<e1></e1><e2>b</e2>"],
)
def test_bad_markers(line):
    with pytest.raises(ValueError, match=r"missing|empty|before|more than once"):
        from_markers(line)


def test_marker_like_text_stays_text(english):
    assert english.classify("the <e2> tag of a page", (4, 8), (18, 22)).head_text == "<e2>"


def test_extract_gives_document_offsets_within_sentences(chinese, zh):
    doc = zh("天黑了。小鸟落在树枝上。父亲走了。")
    spans = [(4, 6), (8, 10), (12, 14)]
    (found,) = chinese.extract(doc, spans=spans, threshold=0)
    assert (found.label, found.head, found.tail) == ("Located", (4, 6), (8, 10))
    assert chinese.extract(doc, spans=spans, threshold=1) == []
    with_nouns = chinese.extract(doc, nouns=True, threshold=0)
    assert [doc.text[slice(*relation.head)] for relation in with_nouns] == ["小鸟"]


def test_every_pair_within_the_distance_is_taken(zh):
    spans = [(i, i + 2) for i in range(0, 900, 3)]
    pairs = list(candidate_pairs(zh("张三、" * 300), spans))
    assert [(shift + p.head[0], shift + p.tail[0]) for shift, p in pairs] == [
        (a[0], b[0]) for a in spans for b in spans if a < b and b[1] - a[0] <= 150
    ]
    assert max(len(pair.text) for _, pair in pairs) <= 350


def test_extract_gives_the_same_in_several_batches(chinese, zh, monkeypatch):
    doc = zh("小鸟落在树枝上，猫趴在屋顶上。")
    whole = chinese.extract(doc, nouns=True, threshold=0)
    monkeypatch.setattr("jiexi.relations.pairs._BATCH_PAIRS", 2)
    assert len(whole) > 2
    assert chinese.extract(doc, nouns=True, threshold=0) == whole


def test_strings_docs_and_batches_give_the_same(chinese, zh):
    texts = ["天黑了。小鸟落在树枝上。", "", "王小明住在上海的一条小河边。", *odd_texts(20)]
    texts = [text for text in texts if is_chinese(text) is not False]
    options = {"nouns": True, "threshold": 0}
    expected = [chinese.extract(zh(text), **options) for text in texts]
    assert expected[0]
    assert [chinese.extract(text, **options) for text in texts] == expected
    mixed = (zh(text) if index % 2 else text for index, text in enumerate(texts))
    assert chinese.extract_batch(mixed, **options) == expected
    assert chinese.extract_batch([FIRE.text, texts[0]], **options) == [[], expected[0]]
    assert chinese.extract_batch([]) == []


def test_a_string_takes_spans(english):
    (found,) = english.extract(FIRE.text, spans=[FIRE.head, FIRE.tail])
    assert found == english.classify(*FIRE)


def test_a_batch_holds_strings_or_docs(chinese, zh):
    for texts in ("小鸟", zh("小鸟"), ["小鸟", None]):
        with pytest.raises(TypeError, match="expected"):
            chinese.extract_batch(texts)


def test_a_doc_that_cannot_suit_the_model_is_refused_with_the_reason(english, chinese, zh):
    for rel, text, options, reason in [
        (
            english,
            "小鸟落在树枝上。",
            {"nouns": True},
            "not read Chinese, and this text is in",
        ),
        (chinese, FIRE.text, {"nouns": True}, "this text is not in Chinese"),
        (english, FIRE.text, {}, "a Doc from en-ud"),
        (english, FIRE.text, {"nouns": True}, "every word for a foreign one"),
    ]:
        with pytest.raises(jiexi.ModelError, match=reason):
            rel.extract(zh(text), **options)
    (found,) = english.extract(zh(FIRE.text), spans=[FIRE.head, FIRE.tail])
    assert found.label == "Cause-Effect(e2,e1)"
    assert chinese.extract(zh("OK")) == chinese.extract(zh("")) == english.extract(zh("")) == []


def test_an_english_line_does_not_end_a_chinese_run(run, tmp_path):
    (tmp_path / "in").write_text(f"{FIRE.text}\n小鸟落在树枝上。\n", "utf-8")
    status, output, _ = run("relate", "-m", "zh-relations", "--nouns", tmp_path / "in")
    assert (status, output[:8]) == (0, "\nLocated")


def test_chinese_for_the_default_model_is_refused(run, tmp_path):
    (tmp_path / "in").write_text("小鸟落在树枝上。\n", "utf-8")
    status, _, error = run("relate", tmp_path / "in")
    assert status
    assert "line 1: en-relations does not read Chinese: pass -m zh-facts" in error
