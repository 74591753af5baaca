"""The jieba layer, beside the real jieba."""

import io
import types
from itertools import product

import jieba as real
import jieba.posseg as real_posseg
import pytest

from helpers import odd_texts
from jiexi import InputError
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


@pytest.fixture
def main_dictionary(tmp_path):
    lines = [
        "图书 30 n",
        "图书馆 200 n",
        "书馆 2 n",
        "馆里 3 s",
        "里 50 f",
        "喜 9 v",
        "看书 5 v",
        "学生们 4 n",
    ]
    (path := tmp_path / "main.txt").write_text("\n".join(lines), "utf-8")
    return path


@pytest.mark.parametrize("options", [{"cut_all": True}, {"HMM": False}])
def test_modes_over_a_main_dictionary_are_jiebas(main_dictionary, options):
    ours, theirs = jieba.Tokenizer(main_dictionary), real.Tokenizer(str(main_dictionary))
    theirs.tmp_dir = main_dictionary.parent
    text = "学生们在图书馆里看书。"
    assert ours.lcut(text, **options) == theirs.lcut(text, **options)
    assert ours.lcut_for_search(text, HMM=False) == theirs.lcut_for_search(text, HMM=False)
    assert ours.get_DAG(text)[4] == [4, *theirs.get_DAG(text)[4]]


def test_a_main_dictionary_replaces_the_known_words(main_dictionary):
    own = jieba.Tokenizer()
    own.add_word("我们喜欢")
    own.set_dictionary(main_dictionary)
    assert own.lcut("我们喜欢学生们") == ["我们", "喜欢", "学生们"]
    assert own.lcut("我们喜欢Python 3.11", HMM=False) == [*"我们喜欢", "Python", " ", "3.11"]
    assert (own.get_FREQ("喜"), own.get_FREQ("我们喜欢"), own.total) == (9, None, 303)
    with own.get_dict_file() as file:
        assert file.read() == main_dictionary.read_bytes()
    with pytest.raises(FileNotFoundError):
        own.set_dictionary(main_dictionary.with_name("missing.txt"))
    assert own.get_FREQ("图书") == 30


def test_modes_over_the_models_words():
    own = jieba.Tokenizer()
    assert own.lcut("去图书馆", cut_all=True) == ["去", "图书", "图书馆"]
    assert own.lcut("魑魃去图书馆", HMM=False) == ["魑", "魃", "去", "图书馆"]
    own.add_word("魑魃")
    own.del_word("图书")
    assert own.lcut("魑魃去图书馆", cut_all=True) == ["魑魃", "去", "图书馆"]
    assert posseg.POSTokenizer(own).lcut("魑魃 去", HMM=False)[1:] == posseg.lcut(" 去")


def test_modes_agree_with_a_search_of_the_word_list(tmp_path):
    listed = {"".join(chars) for n in (2, 3) for chars in product("我们中文", repeat=n)}
    listed = {word for i, word in enumerate(sorted(listed)) if i % 3 == 0}
    (path := tmp_path / "main.txt").write_text("\n".join(listed), "utf-8")
    own = jieba.Tokenizer(path)
    for text in map("".join, list(product("我们中文", repeat=6))[::37]):
        inside = [text[a:b] for a in range(6) for b in range(a, 7) if text[a:b] in listed]
        assert [word for word in own.cut(text, cut_all=True) if word in listed] == inside
        assert all(len(word) == 1 or word in listed for word in own.cut(text, HMM=False))


def test_nothing_is_lost_in_other_modes():
    own = jieba.Tokenizer()
    own.load_userdict(["a b", "自然语言", "北京 0", "，。"])
    for text in odd_texts(100):
        words = own.lcut(text, HMM=False)
        assert "".join(words) == text
        assert [pair.word for pair in posseg.POSTokenizer(own).cut(text, HMM=False)] == words
        spans = list(own.tokenize(text, "search", HMM=False))
        assert all(text[start:end] == word for word, start, end in spans)
        assert set(own.tokenize(text, HMM=False)) <= set(spans)
        assert set("".join(own.cut(text, cut_all=True))) == set(text)


def test_frequencies_are_those_that_the_user_set():
    own = jieba.Tokenizer()
    own.load_userdict(["云计算 5 n", "Paper Kite 20", "种草\t7", "拔草"])
    own.add_word("露营", "12")
    own.add_word(" ")
    own.del_word("图书馆")
    assert own.FREQ == {"云计算": 5, "Paper Kite": 20, "种草": 7, "露营": 12, "图书馆": 0}
    assert (own.get_FREQ("我们"), own.get_FREQ("拔草", 3), own.suggest_freq("露营")) == (
        None,
        3,
        12,
    )
    with pytest.raises(InputError, match="line 2"):
        own.load_userdict(["天幕 4", "云计算,5,n"])
    own.add_word("图书馆")
    assert own.get_FREQ("天幕") is own.get_FREQ("图书馆") is None


def test_small_things_that_programs_use():
    own = jieba.Tokenizer()
    assert not own.initialized
    own.initialize()
    assert own.initialized
    assert (jieba.__version__, jieba.DEFAULT_DICT_NAME) == (
        real.__version__,
        real.DEFAULT_DICT_NAME,
    )
    assert posseg.pair("音乐", "n").encode("gbk") == real_posseg.pair("音乐", "n").encode("gbk")
    assert own.lcut("我们喜欢".encode("gbk")) == ["我们", "喜欢"]
    jieba.enable_paddle(), jieba.enable_parallel(4), jieba.disable_parallel()
    assert [pair.flag for pair in posseg.cut("去上海。", use_paddle=True)] == ["v", "LOC", "w"]


def test_hasattr_never_raises():
    pairs = [(jieba, real), (posseg, real_posseg), (jieba.dt, real.dt), (posseg.dt, real.dt)]
    for ours, theirs in [*pairs, (jieba.Tokenizer("missing.txt"), real.dt)]:
        present = {name for name in [*dir(theirs), "nothing"] if hasattr(ours, name)}
        assert "cut" in present
        assert "nothing" not in present
