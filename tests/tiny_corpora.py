"""A data folder with a tiny, invented stand-in for each public corpus of the built-in recipes."""

import json
import lzma
import random
from typing import NamedTuple

import msgpack

# A word is written as its text, People's Daily tag, Universal tag, head, relation and kind of name.
_CHINESE = [
    "{person}/nr/PROPN/4/nsubj/PER 在/p/ADP/3/case {place}/ns/PROPN/4/obl/LOC {verb}/v/VERB/0/root "
    "{noun}/n/NOUN/6/compound {thing}/n/NOUN/4/obj 。/w/PUNCT/4/punct",
    "{company}/nt/PROPN/3/nmod/ORG 的/u/PART/1/case {thing}/n/NOUN/5/nsubj 很/d/ADV/5/advmod "
    "{quality}/a/ADJ/0/root 。/w/PUNCT/5/punct",
    "{person}/nr/PROPN/3/nsubj/PER {idiom}/i/ADV/3/advmod {verb}/v/VERB/0/root 了/u/AUX/3/aux "
    "{noun}/n/NOUN/3/obj 。/w/PUNCT/3/punct",
]
_ENGLISH = (
    "The/_/DET/2/det {cause}/_/NOUN/3/nsubj made/_/VERB/0/root {effect}/_/NOUN/3/obj "
    "in/_/ADP/6/case {site}/_/NOUN/3/obl ./_/PUNCT/3/punct"
)
_FILLERS = {
    "person": "沈知舟 林晚晴 周牧野 顾南枝 陆景明 许若溪 韩亦辰 唐雨桐 宋清和 叶星遥",
    "place": "云川市 澄湾县 青禾区 雾港市 白鹭县 松岭区 桃源县 望海市",
    "company": "晨光书店 远帆公司 蓝桥银行 长风学院 金穗工厂 红杉剧团",
    "verb": "学习 研究 喜欢 修理 购买 设计 介绍 整理 寻找 检查 制作 讨论 参观 保护 收集 出售",
    "noun": "音乐 历史 数学 天气 电池 农业 交通 医疗 体育 旅游 建筑 艺术 能源 森林 海洋 语言",
    "thing": "教材 设备 资料 模型 地图 工具 报告 系统 照片 软件 机器 方案 材料 产品 课程 图书馆",
    "quality": "好 新 贵 多 少 旧 大 小 漂亮 简单 复杂 便宜 安全 可靠",
    "idiom": "全心全意 不知不觉 一丝不苟 争分夺秒 千方百计 兴高采烈",
    "cause": "storm fire flood wind frost quake rain heat snow tide",
    "effect": "damage noise smoke panic delays cracks mud dust waves ice",
    "site": "towns farms ports roads parks mines homes hills camps docks",
}
WORDS = {kind: words.split() for kind, words in _FILLERS.items()}
_ENGLISH_WORDS = [*WORDS["cause"], *WORDS["effect"], *WORDS["site"], "the", "made", "in"]
# What an encoder's vocabulary needs, to read these corpora.
PIECES = [*{c: 0 for c in "".join([*_CHINESE, *_FILLERS.values()]) if c > "\x7f"}, *_ENGLISH_WORDS]
_RAW_FILES = {
    "raw-zh-open": ["dialog", "fiction", "wiki", "news", "sentences", "transcripts"],
    "raw-zh-scraped": ["news-2023", "reviews"],
    "raw-zh-docs": ["manuals"],
    "raw-zh-lctt": ["articles"],
}


class Word(NamedTuple):
    text: str
    tag: str
    upos: str
    head: str
    deprel: str
    name: str = ""


def write_corpora(folder):
    rng = random.Random(0)
    files = {**_labelled(rng), **_relations(rng), **_word_lists(rng)}
    for name, stems in _RAW_FILES.items():
        for stem in stems:
            files[f"{name}/{stem}.txt"] = map(_text, _sentences(rng, 20))
    bands = [{"format": "cB"}, *[[]] * 400, WORDS["noun"] + WORDS["thing"]]
    contents = {name: "\n".join([*lines, ""]).encode() for name, lines in files.items()}
    contents["words-wordfreq/large_zh.msgpack"] = msgpack.packb(bands)
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.xz").write_bytes(lzma.compress(content, preset=0))
    return folder


def _fillers(rng):
    return {kind: rng.choice(words) for kind, words in WORDS.items()}


def _sentences(rng, count, templates=_CHINESE):
    filled = (templates[i % len(templates)].format(**_fillers(rng)) for i in range(count))
    return [[Word(*word.split("/")) for word in line.split()] for line in filled]


def _text(words):
    return "".join(word.text for word in words)


def _conllu(words, misc="SpaceAfter=No"):
    row = "{0}\t{1.text}\t_\t{1.upos}\t_\t_\t{1.head}\t{1.deprel}\t_\t{2}\n"
    return "".join(row.format(number, word, misc) for number, word in enumerate(words, 1))


def _bmes(words):
    marks = ("B" + "M" * (len(w.text) - 2) + "E" if w.text[1:] else "S" for w in words)
    return "".join(f"{c} {mark}\n" for c, mark in zip(_text(words), "".join(marks), strict=True))


def _bio(words, label=str):
    return "".join(
        f"{char} {'BI'[bool(i)]}-{label(word.name)}\n" if word.name else f"{char} O\n"
        for word in words
        for i, char in enumerate(word.text)
    )


def _iob2(words):
    marks = [f"B-{word.name}" if word.name else "O" for word in words]
    return "".join(f"{i + 1}\t{word.text}\t{marks[i]}\t-\t-\n" for i, word in enumerate(words))


def _cluener(words):
    labels, text = {"PER": "name", "LOC": "address", "ORG": "company"}, _text(words)
    starts = [(text.index(word.text), word) for word in words if word.name]
    entities = [[start, start + len(word.text), labels[word.name]] for start, word in starts]
    return json.dumps({"text": text, "entities": entities})


def _labelled(rng):
    def spaced(words):
        return " ".join(word.text for word in words)

    layouts = {
        "pd-199801/199801.txt": lambda words: " ".join(f"{w.text}/{w.tag}" for w in words),
        "sighan2005/pku_test_gold.utf8": spaced,
        "sighan2005/msr_training_part.bmes.txt": _bmes,
        "seg-gcdt/train.txt": spaced,
        "domain-dev/dl_test_gold.txt": spaced,
        "domain-dev/medical_forum_dev.bmes.txt": _bmes,
        "ud-zh-gsd/test.conllu": _conllu,
        "ner-msra/train-part.bio": _bio,
        "ner-msra/test.bio": _bio,
        "ner-titles/train.bio": lambda words: _bio(words, lambda _: "book"),
        "kw-csl/dev.tsv": lambda words: f"{_text(words)}\t{words[-2].text};{words[0].text}",
    }
    files = {}
    for part in ("train", "dev", "test"):
        layouts[f"ud-zh-gsdsimp/{part}.conllu"] = _conllu
        layouts[f"uner-zh-gsdsimp/{part}.iob2"] = _iob2
        layouts[f"ner-weibo/{part}.conll"] = lambda words: _bio(words, "{}.NAM".format)
        layouts[f"ner-cluener/{part}.jsonl"] = _cluener
        english = _sentences(rng, 600 if part == "train" else 10, [_ENGLISH])
        files[f"ud-en-ewt/{part}.conllu"] = [_conllu(words, "_") for words in english]
    for name, layout in layouts.items():
        count = 90 if "train" in name or name.startswith("pd") else 12
        files[name] = map(layout, _sentences(rng, count))
    return files


def _relations(rng):
    def rows(template, count):
        return [template.format(n=n + 1, **_fillers(rng)) for n in range(count)]

    def duie(count):
        for own in (_fillers(rng) for _ in range(count)):
            fact = {"subject": own["thing"], "predicate": "作者", "object": own["person"]}
            yield json.dumps(
                {"text": "《{thing}》的作者是{person}".format(**own), "spo_list": [fact]}
            )

    caused = '{n}\t"The <e1>{cause}</e1> made <e2>{effect}</e2> in {site}."\nCause-Effect(e1,e2)\n'
    other = '{n}\t"<e1>{site}</e1> <e2>{cause}</e2>"\nOther\n'
    prose = "{person}\t{place}\tLocated\t{person}在{place}{verb}{thing}。"
    unrelated = "{thing}\t{noun}\tunknown\t{thing}和{noun}都很{quality}。"
    return {
        "semeval2010-t8/TRAIN_FILE.TXT": rows(caused, 200) + rows(other, 10),
        "semeval2010-t8/TEST_FILE_FULL.TXT": rows(caused, 10),
        **{
            f"sanwen/{part}.txt": rows(prose, count) + rows(unrelated, count)
            for part, count in [("train", 40), ("valid", 5), ("test", 5)]
        },
        "rel-duie2/train.jsonl": duie(60),
        "rel-duie2/test.jsonl": duie(10),
        "rel-duie1/train.jsonl": duie(20),
        "rel-deepke/re-train.csv": [
            "sentence,relation,head,tail",
            *rows("{person}写了《{thing}》,作者,{thing},{person}", 20),
        ],
        "rel-deepke/attr-train.csv": [
            "sentence,attribute,entity,attribute_value",
            *rows("{person}生于{place},出生地,{person},{place}", 40),
        ],
    }


def _word_lists(rng):
    nouns = WORDS["noun"] + WORDS["thing"]
    compounds = [noun + thing for noun in WORDS["noun"][:8] for thing in WORDS["thing"]]
    vectors = ([word, *(f"{rng.gauss(0, 1):.3f}" for _ in range(50))] for word in _ENGLISH_WORDS)
    return {
        "glove-6b-50d/glove.txt": map(" ".join, vectors),
        "sighan2005/pku_training_words.utf8": nouns,
        "words-cedict/cedict.txt": [f"{w} {w} [ci2] /a thing/" for w in nouns + compounds[::2]],
        "words-idioms/idioms.txt": WORDS["idiom"],
        "words-places/areas.csv": ["name", *WORDS["place"]],
        "words-thuocl/THUOCL_food.txt": compounds[1::2],
        "words-thuocl/THUOCL_diming.txt": WORDS["place"],
        "words-thuocl/THUOCL_lishimingren.txt": WORDS["person"],
        "words-hanlp/core.txt": [f"{word} n 9" for word in nouns],
        "words-hanlp/supplement.txt": [f"{word} nt 3" for word in WORDS["company"]],
        "words-hanlp/persons.txt": [f"{word} nr 1" for word in WORDS["person"]],
        "words-jieba/dict.txt.small": [f"{word} 9 v" for word in WORDS["verb"]],
    }
