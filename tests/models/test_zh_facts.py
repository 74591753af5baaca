"""The shipped `zh-facts`, on model-written and model-labelled sentences with invented names."""

import dataclasses
import json
import pickle

import numpy as np
import pytest

import jiexi
from helpers import odd_texts
from jiexi.bundle.hardware import Hardware
from jiexi.bundle.loading import Bundle

FACTS = {
    "《河岸的灯》是周明远创作的长篇小说。": "河岸的灯 作者 周明远",
    "电影《北方来信》由陈立群执导，林晓雯、赵一鸣主演。": (
        "北方来信 导演 陈立群, 北方来信 主演 林晓雯, 北方来信 主演 赵一鸣"
    ),
    "《晚风渡口》是许清演唱的歌曲，由高远作词、作曲。": (
        "晚风渡口 歌手 许清, 晚风渡口 作词 高远, 晚风渡口 作曲 高远"
    ),
    "青禾科技有限公司成立于2014年6月，总部位于杭州。": (
        "青禾科技有限公司 成立日期 2014年6月, 青禾科技有限公司 总部地点 杭州"
    ),
    "昨天，远川集团董事长马建军出席了签约仪式。": "远川集团 董事长 马建军",
    "孙海燕，1972年3月出生于湖南长沙，毕业于复旦大学。": (
        "孙海燕 出生日期 1972年3月, 孙海燕 出生地 湖南长沙, 孙海燕 毕业院校 复旦大学"
    ),
    "郑大为的妻子何小梅也来到了现场。": "郑大为 妻子 何小梅, 何小梅 丈夫 郑大为",
    "东湖大学校长吴文博在开学典礼上致辞。": "东湖大学 校长 吴文博",
    "星桥网络创始人唐宇表示，公司明年将进入海外市场。": "星桥网络 创始人 唐宇",
    "《山城舊事》是作家劉長風創作的小說。": "山城舊事 作者 劉長風",
    "遠川集團董事長馬建軍發表了演講。": "遠川集團 董事长 馬建軍",
    "今天下午，市区出现短时强降雨，部分路段积水严重。": "",
    "远川集团总经理马建军在北京会见了记者王芳。": "",
    "《通知》要求，各地要在2025年前完成老旧小区改造。": "",
    "李强和张伟一起参观了上海博物馆。": "",
    "该基金近三个月下跌2.8%，最新净值为1.32元。": "",
}
GOLD = {(text, own) for text, facts in FACTS.items() for own in facts.split(", ") if own}
FLOOR = 80
SONG = "《晚风渡口》是许清演唱的歌曲，由高远作词、作曲。"


@pytest.fixture(scope="module")
def rel():
    return jiexi.load_relations("zh-facts", threads=1)


def triple_f1(rel):
    pairs = zip(FACTS, rel.extract_batch(FACTS), strict=True)
    found = {(text, f"{r.head_text} {r.label} {r.tail_text}") for text, own in pairs for r in own}
    return 200 * len(found & GOLD) / (len(found) + len(GOLD))


def test_the_facts_are_found(rel):
    assert triple_f1(rel) >= FLOOR


def test_ordinary_news_has_none(rel):
    assert not any(rel.extract_batch(text for text, facts in FACTS.items() if not facts))


def test_the_floor_catches_characters_that_are_out_of_step():
    hardware = Hardware(threads=1)
    stage = Bundle("zh-facts").stages(hardware)["relate"]
    arrays = {**stage.arrays, "keys": np.roll(stage.arrays["keys"], 1)}
    stages = {"relate": dataclasses.replace(stage, arrays=arrays)}
    assert triple_f1(jiexi.RelationClassifier("damaged", stages, hardware)) < FLOOR


def test_a_text_gives_the_same_alone_in_a_batch_and_in_a_document(rel):
    texts = [*FACTS, *(f"我{text}{SONG}" for text in odd_texts(30)), "", SONG[:-1] * 40]
    alone = [rel.extract(text, threshold=0.1) for text in texts]
    assert rel.extract_batch(texts, threshold=0.1) == alone
    document, start, expected = "\n".join(texts), 0, []
    for text, own in zip(texts, alone, strict=True):
        expected += [relation.shifted(start) for relation in own]
        start += len(text) + 1
    assert rel.extract(document, threshold=0.1) == expected
    for r in expected:
        assert (document[slice(*r.head)], document[slice(*r.tail)]) == (r.head_text, r.tail_text)
        assert r.score == r.scores[r.label] >= 0.1


def test_a_doc_and_a_pickled_model_give_the_same(rel, zh):
    assert pickle.loads(pickle.dumps(rel)).extract(zh(SONG)) == rel.extract(SONG) != []


def test_given_spans_replace_its_own(rel):
    text, title, singer = "天黑了。" + SONG, (5, 9), (11, 13)
    (found,) = rel.extract(text, spans=[(0, 1), title, singer])
    assert (found.head, found.label, found.tail) == (title, "歌手", singer)
    assert rel.classify(text, title, singer) == found
    assert rel.classify(text, singer, title).label == rel.null_label == "none"
    assert rel.classify(text * 30, title, (len(text) * 29, len(text) * 30)).label == "none"
    assert rel.extract(text, spans=[]) == rel.classify_batch([]) == []
    with pytest.raises(ValueError, match="finds its own spans"):
        rel.extract(text, nouns=True)


def test_the_command_gives_a_line_for_each_line(rel, run, tmp_path):
    lines = [SONG, "", "It is not written in Chinese.", "《<e1>远方</e1>》的作者是<e2>周明远</e2>"]
    (path := tmp_path / "in").write_text("\n".join(lines), "utf-8")
    status, output, _ = run("relate", "-m", "zh-facts", "-f", "jsonl", path)
    labels = [[r["label"] for r in json.loads(line)["relations"]] for line in output.splitlines()]
    assert (status, labels) == (0, [[r.label for r in rel.extract(SONG)], [], [], ["作者"]])
    status, _, errors = run("relate", "-m", "zh-facts", "--nouns", path)
    assert status
    assert "finds its own spans" in errors
