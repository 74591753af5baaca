"""The jieba layer, beside the real jieba."""

import io
import types

import jieba as real
import jieba.posseg as real_posseg
import pytest

from helpers import odd_texts
from jiexi.compat import jieba
from jiexi.compat.jieba import posseg

TEXT = " 我们  喜欢Python，\r\n你\t呢 "


@pytest.mark.parametrize("name", ["cut", "lcut", "cut_for_search", "lcut_for_search", "tokenize"])
def test_same_types_and_whitespace(name):
    ours, theirs = getattr(jieba, name)(TEXT), getattr(real, name)(TEXT)
    assert type(ours) is type(theirs)
    assert list(ours) == list(theirs)


def test_pairs_behave_alike():
    ours, theirs = posseg.lcut("我们 喜欢，"), real_posseg.lcut("我们 喜欢，")
    assert isinstance(posseg.cut(TEXT), types.GeneratorType)
    for convert in (tuple, str, repr, lambda pair: (pair.word, pair.flag)):
        assert list(map(convert, ours)) == list(map(convert, theirs))


def test_nothing_is_lost():
    for text in [*odd_texts(100), "在 中华人民共和国 的"]:
        assert "".join(jieba.cut(text)) == "".join(pair.word for pair in posseg.cut(text)) == text
        spans = list(jieba.tokenize(text, mode="search"))
        assert all(text[start:end] == word for word, start, end in spans)
        plain = list(jieba.tokenize(text))
        assert [span for span in spans if span in plain] == plain


def test_each_tokenizer_has_its_own_dictionary():
    own = jieba.Tokenizer()
    own.load_userdict(io.BytesIO("\ufeff我们喜欢 3 nz\r\n".encode()))
    assert ("我们喜欢", "nz") in map(tuple, posseg.POSTokenizer(own).cut("我们喜欢"))
    assert jieba.lcut("我们喜欢") == ["我们", "喜欢"]
    own.del_word("我们喜欢")
    own.suggest_freq(("喜", "欢"), tune=True)
    assert own.lcut("我们喜欢") == ["我们", "喜", "欢"]
    assert own.suggest_freq("我们喜欢") > 0
    assert len(own.lcut("我们喜欢")) == 3


@pytest.mark.parametrize(
    "call",
    [
        lambda: jieba.cut(TEXT, cut_all=True),
        lambda: jieba.lcut(TEXT, HMM=False),
        lambda: jieba.analyse,
        lambda: jieba.enable_parallel(2),
        lambda: jieba.Tokenizer("dict.txt"),
    ],
)
def test_the_unsupported_says_so(call):
    with pytest.raises(NotImplementedError, match="does not support"):
        call()
