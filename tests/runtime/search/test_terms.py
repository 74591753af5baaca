"""Index terms."""

import hashlib
import json
import pickle
import shutil
import unicodedata

import numpy as np
import opencc
import pytest

import jiexi
from helpers import FIXTURES, TREEBANK, command, odd_texts
from jiexi.bundle.loading import Bundle
from jiexi.pipeline import indexing
from jiexi.search.terms import TERMS_VERSION, Indexer
from jiexi.text.batch import Batch

TEXT = "他在图书馆里读著名的云计算教材，后来发现头发干了。COVID-19 u.s.a Node.js 共1,234页"


def terms(words, coarse=None):
    """The terms of a text that is cut at its spaces, or coarsely at those of `coarse`."""
    batch = Batch([words.replace(" ", "")], 2)
    fine, boundaries = np.ones((2, len(batch.codes)), bool)
    for array, own in (fine, words), (boundaries, coarse or words):
        array[2:-2] = [not i for word in own.split() for i in range(len(word))]
    indexer = Indexer(np.zeros((0, 2), np.uint32))
    return " ".join(indexer.terms(batch.codes, boundaries, fine if coarse else None, None)[0])


def test_characters_and_the_pairs_that_may_be_words():
    assert terms("去 图书馆") == "去 图 图书 书 书馆 馆"
    assert terms("陈 磊 ， 来") == "陈 陈磊 磊 来"
    assert terms("什么 歌 呢") == "什 么 歌 呢"
    assert terms("𠮷野 한국") == "𠮷 𠮷野 野 한 한국 국"


def test_letters_pair_with_the_rest_of_their_word():
    assert terms("b站 唱 卡拉ok") == "b b b站 站 唱 卡 卡拉 拉 拉ok ok ok"
    assert terms("b 站 ， 8月") == "b b 站 8 8 月"


def test_the_grain_makes_no_difference():
    assert terms("知识 产权 法", "知识产权 法") == terms("知识 产权 法")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("AI", "ai ai"),
        ("Python", "pyt python python hon"),
        ("mp3", "mp mp3 3"),
        ("atp_360", "atp atp atp360 360 360"),
        ("1,234", "1 1 1234 234 234"),
        ("1,23 a,234", "1 1 23 23 a a 234 234"),
        ("C++", "c c cpp cpp"),
        ("#abc# a+b", "abc abc a a b b"),
        ("①2", "1 1 2 2"),
        ("", ""),
        (" \n，。!…👍🏽❤️\0\ud83d", ""),
    ],
)
def test_letters_and_digits(zh, text, expected):
    assert zh.terms(text) == expected.split()


@pytest.mark.parametrize(
    "texts",
    [
        ["Café", "CAFE\u0301", "cafe", "ｃａｆｅ", "ca\xadfe"],
        ["图书馆", "图\u200b书馆", "\ufeff圖書館"],
        ["ﬁle 5㎏ Ⅻ Straße", "file 5 kg xii STRASSE"],
        ["ｶﾞｽ", "ガス"],
        ["人口", "⼈⼝"],
        ["二○二三", "二〇二三"],
        ["C# don't", "ｃ＃ don’t"],
    ],
)
def test_spellings_that_agree(zh, texts):
    assert zh.terms_batch(texts) == list(map(zh.terms, texts)) == [zh.terms(texts[0])] * len(texts)


@pytest.mark.parametrize("model", ["zh", "zh-tiny", "zh-ud"])
def test_script_width_and_case_make_no_difference(model):
    nlp = jiexi.load(model, user_dict=["云计算"], threads=1)
    wide = TEXT.translate({code: code + 0xFEE0 for code in range(0x21, 0x7F)})
    scripts = [opencc.OpenCC(name).convert(TEXT) for name in ("s2t", "s2tw", "s2hk")]
    assert nlp.terms_batch([wide, TEXT.upper(), TEXT.lower(), *scripts]) == [nlp.terms(TEXT)] * 6


def test_one_character_finds_any_text_that_holds_it(zh):
    found = set(zh.terms(TEXT + "谁是熊猫"))
    for char in "书的着谁猫":
        assert len(query := zh.terms(char)) == 1
        assert query[0] in found


def test_a_dictionarys_words_are_terms():
    nlp = jiexi.load(user_dict=["云计算", "T恤", "Paper Kite", "——", "种草"], threads=1)
    found = nlp.terms("雲計算——paper kite 的t恤很种草")
    assert [found.count(term) for term in ("云计算", "paperkite", "种草", "")] == [1, 1, 1, 0]
    assert "t恤" in found


@pytest.mark.parametrize("model", ["zh", "zh-ud", FIXTURES / "format-1/bundle"], ids=str)
def test_terms_are_plain_in_any_text_and_batch(model):
    nlp = jiexi.load(model, user_dict=["a b", "自然语言", "北京 0", "，。", "é-"], threads=1)
    texts = odd_texts(150)
    found = nlp.terms_batch(texts)
    assert found == list(map(nlp.terms, texts))
    assert all(term.isalnum() for own in found for term in own)


def test_no_character_brings_punctuation_or_space(zh):
    chars = set("".join(zh.terms("".join(map(chr, range(0x30000))))))
    assert not [char for char in chars if unicodedata.category(char)[0] in "PZ"]


@pytest.mark.parametrize("unit", ["他去了图书馆里看书", "看 atp_360 和v1-2的书，", "好的。\n"])
def test_terms_do_not_depend_on_where_a_text_is_broken(unit):
    nlp, text = jiexi.load(threads=1), unit * 900
    whole = nlp.terms(text)
    for limit in (1500, 2003):
        nlp._analyser.segmenter.batch_chars = limit
        assert nlp.terms_batch(["好", text, "", text]) == [["好"], whole, [], whole]


def test_wrong_types_are_refused(zh):
    for call in (lambda: zh.terms(b"a"), lambda: zh.terms_batch("a"), lambda: zh.terms_batch([1])):
        with pytest.raises(TypeError):
            call()
    assert zh.terms_batch([]) == []


def test_the_id_follows_what_decides_the_terms(zh, monkeypatch):
    def load(model="zh", **options):
        return jiexi.load(model, threads=1, **options).terms_id

    entries = [["云计算"], ["云计算 0"], ["云计算", "种草"]]
    ids = [zh.terms_id, load("zh-tiny"), load("zh-ud"), *(load(user_dict=own) for own in entries)]
    ids += [load(user_dict=entries[0], force_dict=True), load(grain="fine")]
    assert load(user_dict=["种草 5 v", "雲計算"]) == load(user_dict=entries[2])
    monkeypatch.setattr(indexing, "TERMS_VERSION", TERMS_VERSION + 1)
    assert len({*ids, zh.terms_id}) == len(ids) + 1


def test_the_id_is_the_same_wherever_the_pipeline_is(zh, tmp_path):
    nlp = jiexi.load(shutil.copytree(Bundle("zh").folder, tmp_path / "copy"), threads=2)
    assert command("terms", "--id").stdout.decode().strip() == nlp.terms_id == zh.terms_id
    nlp.add_word("云计算")
    assert pickle.loads(pickle.dumps(nlp)).terms_id == nlp.terms_id != zh.terms_id
    nlp.remove_word("云计算")
    assert nlp.terms_id == zh.terms_id


def test_terms_change_only_with_their_version():
    """Users' indexes hold these terms. To change them, raise TERMS_VERSION and add a digest."""
    digests = {1: "dca45bbb032ccf4d"}
    entries = ["云计算", "图书馆 0", "Paper Kite", "书馆里"]
    nlp = jiexi.load(FIXTURES / "format-1/bundle", user_dict=entries, threads=1)
    every_char = " ".join(map(chr, range(0x30000)))
    texts = [TEXT, "谁在Paper Kite用C++和C#写3.5万行atp_360？什么时候，哪里？", every_char]
    found = json.dumps(nlp.terms_batch(texts)).encode()
    assert hashlib.sha256(found).hexdigest()[:16] == digests[TERMS_VERSION]


def test_the_command(run, zh, tmp_path):
    (text := tmp_path / "a.txt").write_text("圖書館\n\n，\n", "utf-8")
    (records := tmp_path / "a.jsonl").write_text('{"text": "书"}\n{"text": null}\n', "utf-8")
    assert run("terms", text) == (0, " ".join(zh.terms("图书馆")) + "\n\n\n", "")
    first = json.loads(run("terms", text, "-f", "jsonl")[1].splitlines()[0])
    assert first == {"text": "圖書館", "terms": zh.terms("图书馆")}
    lines = ['{"text": "书", "terms": ["书"]}', '{"text": null, "terms": null}']
    assert run("terms", records)[1].splitlines() == lines
    assert run("terms", records, "-f", "text")[1] == "书\n\n"
    assert "not CoNLL-U" in run("terms", TREEBANK)[2]
    assert run("terms", "--id", text)[0] == 1
