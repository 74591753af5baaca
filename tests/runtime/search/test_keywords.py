"""The calls for keywords: what always holds of them, their options and their errors."""

import json
import pickle
import random
from collections import Counter
from itertools import permutations

import numpy as np
import pytest

import jiexi
from helpers import FIXTURES, command, odd_texts
from jiexi.search.keywords.keys import Groups, Keys

PAPER = (
    "卷积神经网络在图像识别中的应用\n"
    "卷积神经网络是图像识别的常用方法。我们在2023年5月6日用数据增强改进了卷积神经网络，"
    "数据增强使图像识别的错误率下降了12%。"
)
NOTICES = [
    f"青禾物业提醒各位业主：{thing}将在周五检修。检修期间请远离{thing}。青禾物业感谢您的理解。"
    for thing in ["电梯", "锅炉", "水泵", "路灯", "门禁", "喷泉", "车库", "配电箱"] * 5
]


def phrases(keywords):
    return [keyword[0] for keyword in keywords]


def mixed_texts(count):
    rng = random.Random(1)
    pieces = [
        *PAPER.split("。"),
        *NOTICES[:8],
        *odd_texts(20),
        "Linux 内核",
        "LINUX",
        "《",
        "》",
        "圖像識別",
    ]
    return ["".join(rng.choices(pieces, k=rng.randrange(6))) for _ in range(count)]


def test_phrases_of_several_words_come_first(zh):
    assert set(phrases(zh.keywords(PAPER, top=3))) == {"卷积神经网络", "图像识别", "数据增强"}
    assert jiexi.keywords(PAPER, top=3) == zh.keywords(PAPER)[:3]


def test_what_always_holds(zh):
    texts = [*odd_texts(150), *mixed_texts(100)]
    found = zh.keywords_batch(iter(texts), top=1000)
    assert sum(map(len, found)) > 500
    for text, keywords in zip(texts, found, strict=True):
        assert keywords == zh.keywords(text, top=1000)
        scores = [score for _, score in keywords]
        assert scores == sorted(scores, reverse=True)
        assert all(type(score) is float and 0 < score < 1 for score in scores)
        for phrase in phrases(keywords):
            assert phrase in text
            assert [phrase] == phrase.strip().splitlines()
            assert phrase.lower() not in jiexi.STOP_WORDS
        assert not any(a.lower() in b.lower() for a, b in permutations(phrases(keywords), 2))


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "，。！😀",
        "我们的这个是他们的。",
        "2023年8月5日上午10点30分，星期六",
        "二〇二三年八月五日，去年三月，2024-01-02",
        "3.5%，120万元，https://example.com/a，a@example.com",
        "It is what it is.",
    ],
)
def test_dates_numbers_and_stop_words_are_no_keywords(zh, text):
    assert zh.keywords(text) == []


def test_scripts_and_cases_count_as_one_and_the_first_spelling_is_given(zh):
    found = phrases(zh.keywords("關於圖像識別和Linux。图像识别是难的。LINUX是好的。"))
    assert {"圖像識別", "Linux"} <= set(found)
    assert not {"图像识别", "LINUX"} & set(found)


def test_a_name_in_latin_letters_stays_whole(zh):
    assert phrases(zh.keywords("这是 Visual Studio Code 的。")) == ["Visual Studio Code"]


def test_the_title_of_a_work_stays_whole(zh):
    text = "他写了《我们的春天，你的秋天》和《》，又写了《2012》《 》。"
    assert phrases(zh.keywords(text)) == ["我们的春天，你的秋天"]
    assert zh.keywords_batch(["《我们的", "春天》"]) == [
        zh.keywords("《我们的"),
        zh.keywords("春天》"),
    ]


def test_the_parts_of_a_formula_are_no_keywords(zh):
    assert phrases(zh.keywords(r"$\sqrt{n_k}$ 是这个的复杂度。")) == ["复杂度"]


def test_a_text_of_many_batches_is_counted_as_a_whole(zh):
    text = "他在看电梯。\n" + "这是我们的，那是他们的。\n" * 8000 + "锅炉很好，锅炉也是。\n" * 50
    assert {"锅炉", "电梯"} == set(phrases(zh.keywords(text)))
    assert zh.keywords_batch([PAPER, text, ""])[1:] == [zh.keywords(text), []]


def test_a_dictionary_entry_is_a_candidate():
    text, nlp = "我不是你的猫很好。大家都在看我不是你的猫。", jiexi.load(threads=1)
    assert "我不是你的猫" not in phrases(nlp.keywords(text))
    nlp.add_word("我不是你的猫")
    assert phrases(nlp.keywords(text, top=1)) == ["我不是你的猫"]


def test_own_stop_words_replace_the_usual_ones(zh):
    found = phrases(zh.keywords(PAPER, stop_words=jiexi.STOP_WORDS | {"圖像識別", "增强"}))
    assert "卷积神经网络" in found
    assert not [phrase for phrase in found if phrase == "图像识别" or "增强" in phrase]
    assert phrases(zh.keywords("这是东西。", stop_words=["是"])) == ["东西"]


def test_what_a_whole_corpus_holds_is_no_keyword_after_fitting(zh):
    nlp, before = jiexi.load(threads=1), zh.keywords(NOTICES[0])
    assert "青禾物业" in phrases(before[:2])
    nlp.fit_keywords(iter(NOTICES))
    after = nlp.keywords(NOTICES[0])
    assert "电梯" in after[0][0]
    assert dict(after).get("青禾物业", 0) < dict(before)["青禾物业"] / 4
    assert pickle.loads(pickle.dumps(nlp)).keywords(NOTICES[0]) == after
    assert zh.keywords(NOTICES[0]) == before
    with pytest.raises(jiexi.InputError, match="at least one text"):
        nlp.fit_keywords(["", " "])
    assert nlp.keywords(NOTICES[0]) == after


def test_the_options_for_the_jieba_layer(zh):
    finder, text = zh.keyword_finder, "他在北京修理电梯，又在上海修理锅炉。"
    (places,) = finder.find([text], None, tags={"ns"})
    assert {(phrase, tag) for phrase, _, tag in places} == {("北京", "ns"), ("上海", "ns")}
    assert set(phrases(finder.find([PAPER], None, most_words=1)[0])) <= set(zh.cut(PAPER))
    for rare, common in permutations(["电梯", "锅炉"]):
        table = finder.table({rare: 12, common: 0.1, "其他": 0.2})
        assert finder.find([text], 1, most_words=1, frequencies=table)[0][0][0] == rare


@pytest.mark.parametrize("model", ["zh-ud", "zh-tiny"])
def test_a_model_without_the_stage_or_without_tags_borrows_them(model):
    nlp = jiexi.load(model, threads=1)
    assert {"卷积神经网络", "图像识别"} <= set(phrases(nlp.keywords(PAPER, top=4)))


def test_a_bundle_of_format_1_gives_keywords():
    nlp = jiexi.load(FIXTURES / "format-1/bundle", user_dict=["图书馆"], force_dict=True, threads=1)
    assert "图书馆" in phrases(nlp.keywords("图书馆。"))


def test_bad_arguments(zh):
    assert zh.keywords(PAPER, top=0) == zh.keywords_batch([]) == []
    for call in [
        lambda: zh.keywords(None),
        lambda: zh.keywords_batch(PAPER),
        lambda: zh.fit_keywords(PAPER),
        lambda: zh.keywords(PAPER, top="3"),
        lambda: zh.keywords(PAPER, stop_words="图像"),
    ]:
        with pytest.raises(TypeError):
            call()
    with pytest.raises(ValueError, match="negative"):
        zh.keywords(PAPER, top=-1)


def test_groups_count_as_a_counter_does():
    rng = random.Random(0)
    items = [("".join(rng.choices("甲乙a", k=rng.randint(1, 4))), t // 50) for t in range(400)]
    strings, texts = zip(*items, strict=True)
    groups = Groups(Keys(np.zeros((0, 2), int)).of_strings(strings), np.array(texts))
    counts = Counter(items)
    assert groups.counts[groups.of_item].tolist() == [counts[item] for item in items]
    assert groups.firsts[groups.of_item].tolist() == list(map(items.index, items))


def test_the_command(zh, run, tmp_path):
    text = PAPER.replace("\n", " ")
    expected = zh.keywords(text, top=2)
    done = command("keywords", "--top", 2, input=f"{text}\n\n")
    assert done.stdout.decode() == "\t".join(phrases(expected)) + "\n\n"
    (path := tmp_path / "a.jsonl").write_text(json.dumps({"id": 7, "text": text}) + "\n")
    record = json.loads(run("keywords", "--top", 2, path)[1])
    assert record["id"] == 7
    assert record["keywords"] == [{"text": k, "score": round(s, 4)} for k, s in expected]
