"""Text as people really have it."""

import json

import pytest
import regex

import jiexi
from helpers import FIXTURES, check_doc, odd_texts

CASES = list(map(json.loads, (FIXTURES / "text_cases.jsonl").read_text("utf-8").splitlines()))


@pytest.mark.parametrize("model", ["zh", "zh-ud"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(model, case):
    doc = jiexi.load(model, user_dict=case.get("user_dict"))(case["text"])
    check_doc(doc)
    words = {token.text for token in doc}
    assert words >= set(case.get("words_include", []))
    assert not words & set(case.get("words_exclude", []))
    assert len(doc.sentences) == case.get("sentences", len(doc.sentences))


@pytest.mark.parametrize(
    "word",
    [
        *["http://a.cn", "https://x.org/a_(b)?c=1,2#d", "www.example.com/a?b=1"],
        *["example.com/path", "ftp://10.0.0.1:21/a.txt", "163.com", "12345@qq.com", "a.b-c@d-e.cn"],
        *["1,234,567.89", "0.5%", "３．５％", "v1.2.3", "3.11.7", "2.0.0-rc.1", "192.168.0.1"],
        *["naïve", "cre\u0300me", "Привет", "Ελληνικά", "한국어", "ภาษาไทย", "हिन्दी", "don't"],
        *["COVID-19", "iPhone15", "snake_case", "Node.js", "C++", "C#", "12:30"],
        *["2024-03-15", "2024/3/5", "2024-03-15T10:30:00Z", "2024-03-15T10:30:00.5+08:00"],
        *["http://u:p@[::1]:80/a;b=1", "https://a.cn/2020/https://b.cn", "https://a.cn/@3.5,4.5"],
        *["🇨🇳", "1️⃣", "👩🏽‍💻", "🏳️‍🌈", "❤️", "\x00", "\ud83d", "\ue000", "……", "——"],
    ],
    ids=ascii,
)
def test_kept_whole(zh, zh_ud, word):
    for nlp in (zh, zh_ud):
        assert word in nlp.cut(f"请看{word}，或者（{word}）")
        assert nlp.cut(f"他说的是{word}吧").count(word) == 1


def test_neighbours_stay_apart(zh):
    assert zh.cut("🇨🇳🇯🇵🇫🇷👍👍1️⃣2️⃣") == ["🇨🇳", "🇯🇵", "🇫🇷", "👍", "👍", "1️⃣", "2️⃣"]
    assert zh.cut("(http://a.cn/x). ok") == ["(", "http://a.cn/x", ")", ".", "ok"]
    assert zh.cut("1,2,3") == ["1", ",", "2", ",", "3"]


@pytest.mark.parametrize("mark", ",;|")
@pytest.mark.parametrize("second", ["https://b.example/y", "www.b.example", "b.com/y", "me@b.cn"])
@pytest.mark.parametrize("first", ["https://a.example/x", "www.a.example", "a.com/x?y=1", "i@a.cn"])
def test_addresses_in_a_list_stay_apart(zh, first, mark, second):
    assert zh.cut(f"见{first}{mark}{second}吧") == ["见", first, mark, second, "吧"]


@pytest.mark.parametrize("word", ["98.5", "302", "v2.4", "Win10", "10:30", "Linux", "2024-03-15"])
def test_a_full_stop_after_a_number_or_a_latin_word_ends_the_sentence(zh, zh_ud, word):
    for nlp in (zh, zh_ud):
        first, second = nlp(f"我的是{word}.你的是{word}.").sentences
        assert [t.text for t in first][-2:] == [t.text for t in second][-2:] == [word, "."]


def test_no_grapheme_cluster_is_split(zh):
    texts = odd_texts(400, seed=2)
    for text, doc in zip(texts, zh.pipe(texts, tasks=["cut"]), strict=True):
        starts = {token.start for token in doc}
        for cluster in regex.finditer(r"\X", text):
            if not cluster.group()[0].isspace():
                assert not starts & set(range(cluster.start() + 1, cluster.end())), ascii(text)


@pytest.mark.parametrize(
    "sentences",
    [
        ["他写了《你好吗？》这本书。", "很好看！"],
        ["“走吧！”他说。", "我们就走了。"],
        ["他说：“下雨了。", "别去了。”", "我们没去。"],
        ["他（真的吗？）来了。", "好。"],
        ["1. 打开电源。", "2. 按下开关。"],
        ["1.打开电源。", "二.按下开关。"],
        ["请看https://a.cn/x?y=1这里。", "好吗?", "好!"],
        ["步骤：1.打开电源2.按下开关。", "方法有3.重启4.重装。"],
        ["2.1.概述"],
        ["J.K.罗琳见了Mr.王，选A.苹果。"],
        ["答案是3.", "涨了5%.", " 他用C++.", "好。"],
        ["研究了方法.", "结果很好."],
        ["Dr. Li paid 3.5 dollars.", " It was cheap."],
        ["他说：“好吧……”", "大家笑了。"],
        ["她问“为什么？”，没人回答。"],
        ["他说：“没有结尾。", "下一句。"],
        ["第一行", "\n第二行"],
    ],
)
def test_sentences(zh, zh_ud, sentences):
    for nlp in (zh, zh_ud):
        assert [s.text for s in nlp("".join(sentences)).sentences] == [s.strip() for s in sentences]


def test_smileys_are_no_brackets(zh):
    assert len(zh("好难过:(今天下雨。明天晴。后天呢:)").sentences) == 3
