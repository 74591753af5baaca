"""The jieba layer's keywords."""

import inspect

import jieba.analyse as real
import pytest

import jiexi
from helpers import odd_texts
from jiexi.compat import jieba
from jiexi.compat.jieba import analyse, posseg

TEXT = "上海的图书馆用机器学习整理古籍。古籍很多，图书馆请工程师用Python训练模型，模型能识别古籍。"


@pytest.mark.parametrize("name", ["extract_tags", "tfidf", "textrank", "set_idf_path", "TFIDF"])
def test_the_arguments_are_jiebas(name):
    ours, theirs = (inspect.signature(getattr(own, name)).parameters for own in (analyse, real))
    assert [(p.name, p.default) for p in ours.values()] == [
        (p.name, p.default) for p in theirs.values()
    ]


def test_the_keywords_are_jiexis():
    assert analyse.extract_tags(TEXT, 3, True) == jiexi.keywords(TEXT, top=3)
    everything = analyse.extract_tags(TEXT.encode(), topK=None)
    assert everything == analyse.extract_tags(TEXT, 0, withFlag=True)
    assert everything[:3] == analyse.extract_tags(TEXT, 3) != everything


@pytest.mark.parametrize("extract", [analyse.extract_tags, analyse.textrank])
def test_allowed_tags_give_single_words(extract):
    assert extract(TEXT, allowPOS=["ns"]) == extract(TEXT, allowPOS="ns") == ["上海"]
    found = extract(TEXT, allowPOS=("n", "v", "eng"), withFlag=True, withWeight=True)
    pairs, weights = zip(*found, strict=True)
    assert {posseg.pair("古籍", "n"), posseg.pair("Python", "eng")} < set(pairs)
    assert set(pairs) < set(posseg.cut(TEXT))
    assert list(weights) == sorted(weights, reverse=True)
    assert extract("") == extract("。的", withWeight=True) == []
    assert all(word in text for text in odd_texts(30) for word in extract(text))


def test_stop_words_and_dictionaries_belong_to_an_extractor(tmp_path):
    (path := tmp_path / "stop.txt").write_bytes("\ufeff古籍 \r\n\r\nPYTHON\r\n".encode())
    own = analyse.TFIDF()
    own.set_stop_words(path)
    assert "古籍" not in (found := "".join(own.extract_tags(TEXT))) and "Python" not in found
    assert "古籍" in "".join(analyse.extract_tags(TEXT))
    own.postokenizer = posseg.POSTokenizer(jieba.Tokenizer())
    own.postokenizer.add_word("训练模型", tag="task")
    assert own.extract_tags(TEXT, allowPOS=["task"]) == ["训练模型"]


def test_your_own_weights_give_jiebas_tf_idf(tmp_path):
    (path := tmp_path / "idf.txt").write_text("苹果 1.5\n香蕉 9\n葡萄 4", "utf-8")
    text = "苹果，香蕉，苹果，西瓜。"
    ours = analyse.TFIDF(path).extract_tags(text, withWeight=True)
    assert ours == real.TFIDF(str(path)).extract_tags(text, withWeight=True)
    path.write_bytes('\ufeff苹果\t1.5\r\n\r\n香蕉  9 \r\n"葡萄" "4"\r\n'.encode())
    assert analyse.TFIDF(path).extract_tags(text, withWeight=True) == ours
    assert analyse.TFIDF(path).extract_tags("") == []


@pytest.mark.parametrize("line", ["香蕉", "香蕉,9", "9 香蕉", "香蕉 nan", "香蕉 1,5", "香蕉 3 1.5"])
def test_a_bad_weight_is_named(tmp_path, line):
    (path := tmp_path / "idf.txt").write_text(f"苹果 1.5\n{line}\n", "utf-8")
    with pytest.raises(jiexi.InputError, match=r"idf\.txt, line 2"):
        analyse.TFIDF(path)
