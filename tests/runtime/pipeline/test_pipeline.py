import json

import pytest

import jiexi

TEXT = "我们在北京大学学习自然语言处理"


def test_the_main_job():
    assert jiexi.cut("我们今天去图书馆看书。")[:4] == ["我们", "今天", "去", "图书馆"]
    assert jiexi.tag(TEXT)[:2] == [("我们", "r"), ("在", "p")]


def test_script_and_width_change_features_only(zh):
    assert zh.tag("我們學習漢語") == [("我們", "r"), ("學習", "v"), ("漢語", "nz")]
    assert list(map(len, zh.cut("１９９８年有３５人"))) == list(map(len, zh.cut("2024年有71人")))


@pytest.mark.parametrize("value", [None, 5, b"abc", ["你好"]])
def test_a_non_string_is_a_type_error(zh, value):
    for call in (zh.cut, zh.tag, zh, zh.search):
        with pytest.raises(TypeError, match="must be a str"):
            call(value)
    for call in (zh.cut_batch, zh.tag_batch, lambda texts: list(zh.pipe(texts))):
        with pytest.raises(TypeError, match="must be a str"):
            call(["好", value])


def test_a_string_is_not_a_batch(zh):
    for call in (zh.cut_batch, zh.tag_batch, zh.pipe, zh.columns):
        with pytest.raises(TypeError, match="not one string"):
            call(TEXT)


@pytest.mark.parametrize(
    "options", [{"threads": 0}, {"device": "tpu"}, {"providers": "CPUExecutionProvider"}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        jiexi.load(**options)


def test_an_absent_provider_is_an_error_not_a_fallback():
    with pytest.raises(jiexi.ModelError, match="is not installed"):
        jiexi.load(providers=["AbsentExecutionProvider"])


def test_tasks_ask_for_less(zh):
    doc = zh(TEXT, tasks=["cut"])
    assert (doc[0].text, doc[0].pos, doc[0].upos) == ("我们", None, None)
    assert zh(TEXT)[0].upos == "PRON"
    with pytest.raises(ValueError, match="unknown task"):
        zh(TEXT, tasks=["lemma"])
    with pytest.raises(jiexi.ModelError, match="zh-ud"):
        _ = doc[0].head


@pytest.mark.parametrize("model", ["zh", "zh-ud"])
def test_from_words_keeps_words_and_sentences(model):
    sentences = [["我们在", "北京。他", "New York", "open", "source", "3", "5"], ["好"]]
    doc = jiexi.load(model).from_words(sentences)
    assert [[token.text for token in sentence] for sentence in doc.sentences] == sentences
    assert doc.text == "我们在北京。他New York open source 3 5\n好"
    assert all(token.pos for token in doc)


@pytest.mark.parametrize("sentences", ["我们", ["我们"], [[]], [["好", ""]], [[" 好"]], [["a\nb"]]])
def test_from_words_refuses_what_it_cannot_keep(zh, sentences):
    with pytest.raises((TypeError, ValueError), match="sentence 1"):
        zh.from_words(sentences)


def test_columns_agree_with_docs(zh_ud):
    texts = [TEXT, "", "你好。再见！"]
    columns = zh_ud.columns(texts)
    tokens = [token for doc in zh_ud.pipe(texts) for token in doc]
    assert len(columns) == 3
    assert columns.offsets[1] == columns.offsets[2]
    assert columns.starts.tolist() == [token.start for token in tokens]
    assert columns.heads.tolist() == [token.head_id for token in tokens]
    assert [columns.tag_names[tag] for tag in columns.tags] == [token.pos for token in tokens]


def test_search_adds_the_words_inside(zh):
    found = zh.search("他在 中华人民共和国")
    assert found[-1] == ("中华人民共和国", 3, 10)
    assert {("人民", 5, 7), ("共和国", 7, 10)} <= set(found)


def test_names_are_found_only_when_asked_for(zh):
    doc = zh("王小明出生于上海，后来去了法国。")
    assert "entities" not in doc.to_dict()
    names = [(entity.text, entity.label) for entity in doc.entities]
    assert names == [("王小明", "PER"), ("上海", "LOC"), ("法国", "LOC")]
    assert json.loads(json.dumps(doc.to_dict()))["entities"][1]["start"] == 6
    assert next(zh.pipe([doc.text], tasks=["entities"])).to_dict()["entities"]
