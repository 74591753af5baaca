"""What always holds, for every kind of model."""

import pickle
import subprocess
import sys

import pytest

import jiexi
from helpers import check_doc, odd_texts
from jiexi_training.corpora.examples import is_tree

TEXTS = odd_texts(120)


@pytest.fixture(scope="module", params=["zh", "zh-ud", "zh-ud-open", "en-ud", "bert"])
def model(request):
    if request.param == "bert":
        return request.getfixturevalue("bert_model") / "bundle"
    return request.param


@pytest.fixture(scope="module")
def nlp(model):
    return jiexi.load(model, threads=1, user_dict=["自然语言 5 nz", "a 0\t\tn", "天气 0", "。“"])


def test_tokens_cover_the_text(nlp):
    for text, doc in zip(TEXTS, nlp.pipe(TEXTS), strict=True):
        assert doc.text == text
        check_doc(doc)


def test_results_do_not_depend_on_batch_or_threads(model):
    one, two = jiexi.load(model, threads=1), jiexi.load(model, threads=2)
    alone = [one(text).to_dict() for text in TEXTS]
    assert [doc.to_dict() for doc in one.pipe(TEXTS)] == alone
    assert [doc.to_dict() for doc in two.pipe(TEXTS[::-1])] == alone[::-1]


def test_every_call_gives_the_same_words(nlp):
    tagged = [[(token.text, token.pos) for token in doc] for doc in nlp.pipe(TEXTS)]
    words = [[word for word, _ in own] for own in tagged]
    assert nlp.cut_batch(TEXTS) == [nlp.cut(text) for text in TEXTS] == words
    assert nlp.cut_spaced(TEXTS) == list(map(" ".join, words))
    assert nlp.tag_batch(TEXTS) == [nlp.tag(text) for text in TEXTS] == tagged


def test_every_parse_is_a_tree(nlp):
    if "parse" not in nlp.tasks:
        with pytest.raises(jiexi.ModelError, match="zh-ud"):
            nlp("你好", tasks=["parse"])
        return
    for sentence in (sentence for doc in nlp.pipe(TEXTS) for sentence in doc.sentences):
        assert is_tree([token.head_id for token in sentence])
        assert all((token.deprel == "root") == (token.head is None) for token in sentence)


@pytest.mark.parametrize("text", ["", " ", " \t\r\n\u3000"])
def test_blank_text_has_no_words(nlp, text):
    assert nlp.cut(text) == nlp.tag(text) == nlp(text).sentences == nlp.search(text) == []
    assert nlp.cut_batch([]) == nlp.tag_batch([]) == nlp.cut_spaced([]) == list(nlp.pipe([])) == []
    assert nlp.cut_spaced([text, "好", text]) == ["", "好", ""]


def test_long_text_loses_nothing(nlp):
    text = "".join(odd_texts(2500, seed=1)).replace("\n", "")
    check_doc(doc := nlp(text))
    assert [token.text for token in doc] == nlp.cut(text) == nlp.cut_batch(["你好", text])[1]


def test_spaced_words_of_long_text(zh):
    texts = ["好", "".join(odd_texts(2500, seed=2)) + " " * 70_000 + "完了", ""]
    assert zh.cut_spaced(texts) == list(map(" ".join, zh.cut_batch(texts)))


def test_a_pickled_doc_leaves_its_batch_behind(zh_ud):
    doc = list(zh_ud.pipe(["我们学习中文。他喜欢音乐。"] * 300))[7]
    assert len(pickle.dumps(doc)) < 2 * len(pickle.dumps(zh_ud(doc.text)))
    expected = doc.to_conllu()
    assert pickle.loads(pickle.dumps(doc)).to_conllu() == expected


def test_search_offsets_hold_in_long_text(zh):
    text = "他在中华人民共和国生活" * 7000
    found = zh.search_batch(["好", text])[1]
    assert all(text[start:end] == word for word, start, end in found)
    assert found[-1][2] == len(text)


def test_pieces_break_no_entry_or_url():
    nlp = jiexi.load(user_dict=["松风渡口客栈"])
    url = "https://example.com/" + "a-b/c" * 90
    assert nlp.cut("到了松风渡口客栈" * 20_000).count("松风渡口客栈") == 20_000
    assert nlp.cut(f"请看{url}" * 300).count(url) == 300
    assert nlp.cut("看" + "a" * 100_000 + "吧") == ["看", "a" * 100_000, "吧"]


def test_work_is_done_in_bounded_batches(zh, monkeypatch):
    sizes, segment = [], zh._analyser.segment
    monkeypatch.setattr(
        zh._analyser,
        "segment",
        lambda texts, **_: sizes.append(sum(map(len, texts))) or segment(texts),
    )
    assert "".join(zh.cut("哈" * 300_000)) == "哈" * 300_000
    assert max(sizes) <= 32768
    assert sum(sizes) < 330_000


def test_pipe_is_lazy(zh):
    read = []
    docs = zh.pipe(read.append(1) or "我们学习中文。" * 20 for _ in range(10**9))
    next(docs)
    assert 0 < len(read) < 1000


def test_importing_and_loading_are_silent_and_light(tmp_path):
    code = (
        "import sys, jiexi; jiexi.tag('你好'); jiexi.parse('你好');"
        "assert not {'torch', 'onnx', 'transformers', 'jiexi_training'} & set(sys.modules)"
    )
    home = {"HOME": str(tmp_path)}
    result = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, cwd=tmp_path, env=home
    )
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")
    assert not list(tmp_path.iterdir())
