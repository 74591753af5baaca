"""Every layout is read as it is meant, and what fits none is refused."""

import json

import pytest

from jiexi.errors import InputError
from jiexi_training.corpora.catalogue import Corpus
from jiexi_training.corpora.data import Data
from jiexi_training.corpora.readers import read_corpus, read_with_layout
from jiexi_training.corpora.relations import read_relations

TEXT = "王小明2010年在北京上海"
SPANS = [[0, 3, "PER"], [9, 11, "LOC"], [11, 13, "LOC"]]
WORDS = ["王", "小明", "2010年", "在", "北京", "上海"]
BIO = "B-PER I-PER I-PER O O O O O O B-LOC I-LOC B-LOC I-LOC"
WORD_BIO = "B-PER I-PER O O B-LOC B-LOC"


@pytest.fixture
def save(tmp_path):
    def save(text, name="corpus"):
        (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
        return tmp_path / name

    return save


def rows(tokens, labels, row="{} {}\n"):
    pairs = enumerate(zip(tokens, labels.split(), strict=True), 1)
    return "".join(row.format(token, label, n=n) for n, (token, label) in pairs)


def record(**fields):
    return json.dumps({"text": TEXT, **fields}) + "\n"


NAME_FILES = {
    "bio": rows(TEXT, BIO),
    "lower-case places": rows(TEXT, BIO.replace("B-", "b_").replace(" O", " o")),
    "bmes": rows(TEXT, "B-PER M-PER E-PER O O O O O O B-LOC E-LOC B-LOC E-LOC", "{}\t{}\n"),
    "bioes by word": rows(WORDS, "B-PER E-PER O O S-LOC S-LOC"),
    "bilou by word": rows(WORDS, "B-PER L-PER O O U-LOC U-LOC"),
    "iob1": rows(WORDS, "I-PER I-PER O O I-LOC B-LOC"),
    "type first": rows(WORDS, "PER-B PER-I O O LOC-B LOC-B"),
    "spreadsheet": "word,label\n" + rows(WORDS, WORD_BIO, '"{}","{}",\n') + ",,\n",
    "four columns": "-DOCSTART- -X- -X- O\n\n" + rows(WORDS, WORD_BIO, "{} NN B-NP {}\n"),
    "numbered": "# text = a\n" + rows(WORDS, WORD_BIO, "{n}\t{}\t{}\t-\t-\n"),
    "positions": rows(TEXT, BIO, "{}0\t{}\n"),
    "inline": rows(WORDS, WORD_BIO, "{}/{} "),
    "whole names": "王小明/PER 2010/O 年/O 在/O 北京/LOC 上海/LOC",
    "lists": record(label=SPANS),
    "objects": record(spans=[{"start": a, "end": b, "label": c} for a, b, c in SPANS]),
    "nested": record(entities=[[0, 1, "SURNAME"], *SPANS]),
    "cluener": record(
        label={"PER": {"王小明": [[0, 2]]}, "LOC": {"北京": [[9, 10]], "上海": [[11, 12]]}}
    ),
    "indexed": record(
        entity_list=[
            {"entity_type": c, "entity": TEXT[a:b], "entity_index": {"begin": a, "end": b}}
            for a, b, c in SPANS
        ]
    ),
}


@pytest.mark.parametrize("text", NAME_FILES.values(), ids=NAME_FILES)
def test_names_are_the_same_examples_in_every_layout(save, text):
    (example,) = read_corpus(save(text))
    assert example.marks_names
    assert example.words == ["王小明", "2010", "年", "在", "北京", "上海"]
    assert example.tags == ["PER", "O", "O", "O", "LOC", "LOC"]


def test_a_row_may_hold_a_space_or_a_hash(save):
    (example,) = read_corpus(save("# O\n  O\nmy B-song\n  I-song\nway I-song\n  O\n好 O\n"))
    assert (example.text, example.words) == ("# my way 好", ["#", "my way", "好"])
    assert example.tags == ["O", "song", "O"]


def test_a_part_of_speech_called_o_marks_no_names(save):
    (example,) = read_corpus(save("我们/R 哈哈/O 笑/V 他/R"))
    assert (example.marks_names, example.words[1]) == (False, "哈哈")


@pytest.mark.parametrize(
    ("text", "layout", "tags"),
    [
        ("我们\tr\n学习\tv\n\n他\tr\n", "columns", ["r", "v"]),
        ("词 词性\n我们 PN\n学习 VV\n\n他 PN\n", "columns", ["PN", "VV"]),
        ("我们\t代词\n学习\t动词\n\n他\t代词\n", "columns", ["代词", "动词"]),
        ("我们 代\n学习 动\n\n他 代\n来 动\n", "columns", ["代", "动"]),
        ("1\t我们\tr\n2\t学习\tv\n\n1\t他\tr\n", "columns", ["r", "v"]),
        ("我们/代词 学习/动词\n他/代词\n", "word/tag", ["代词", "动词"]),
        ("我们_мест 学习_глаг\n他_мест\n", "word_tag", ["мест", "глаг"]),
        ("19980101-01-001-001/m 我们/r 学习/v\n他/r\n", "word/tag", ["r", "v"]),
        ("# doc = a\n我们 学习\n他 来\n", "words", None),
        ("我们\t学习\n他\t来\t了\n他\t去\t了\n", "words", None),
    ],
)
def test_words_and_tags(save, text, layout, tags):
    found, (first, *_) = read_with_layout(save(text))
    assert (found, first.words, first.tags) == (layout, ["我们", "学习"], tags)


def test_escaped_brackets_and_hashtags_are_text(save):
    assert read_corpus(save("# 话题 # -LSB- 注 -RSB-"))[0].text == "#话题#[注]"


def test_rows_without_blank_lines_are_split_at_their_stops(save):
    examples = read_corpus(save("他\tr\n来\tv\n。\tw\n好\ta\n。\tw\n"))
    assert [example.text for example in examples] == ["他来。", "好。"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("我们/喜欢/音乐\n他/来/了\n", "'/' stands between its words"),
        ("我们 / 喜欢 / 音乐\n", "'/' stands between its words"),
        ("我们|喜欢|音乐\n", "'|' stands between its words"),
        ("我们喜欢音乐。\n他来了。\n", "not split into words"),
        ("我们用 Python 写程序，很方便。\n他有 3 本书，都很好。\n", "not single words"),
        ("我们|r 喜欢|v 音乐|n\n", "stands between"),
        ("我们#r 喜欢#v 音乐#n\n", "not single words"),
        ("(IP (NP (PN 我们)) (VP (VV 学习)))\n", "not single words"),
        ("我们 r 喜欢 v 音乐 n\n", "tags stand among its words"),
        ("我 们 好\tB E S\n", "other columns"),
        ("我们 喜欢 音乐\t1\n他 不 来\t0\n", "other columns"),
        ("1 我们 喜欢 音乐\n2 他 来\n3 好 的 ， 走 吧\n", "start with numbers"),
        ("我们\t120\n音乐\t35\n", "not a word and a tag"),
        ("B-PER 王\nI-PER 明\nO 来\n", "tags stand among its words"),
    ],
)
def test_what_fits_no_layout_is_refused_with_the_cause(save, text, cause):
    with pytest.raises(InputError, match=r"The layouts are words .* spans") as refusal:
        read_corpus(save(text))
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("我们\tr\n学习\n他\tr\n", "line 2: expected a word and its tag"),
        ("王 B-PER\n明 PER\n来 O\n", "line 2: expected a character or a word, and a label"),
        ("王 B-PER\n明 I-per\n来 O\n", "line 2: 'per' is spelt 'PER'"),
        ("王 B-PER\n\n明 I-PER\n\n来 O\n", "line 2: a blank line follows every row"),
        ("我们 学习 了\n" * 9 + "他/r 来/v\n", "line 10: this line has tags"),
        (record(label=SPANS) + record(label=[[0, 99, "A"]]), "line 2: .* beyond 13 characters"),
        (record(label=[[0, 3, "A"], [2, 5, "B"]]), "line 1: .* overlap"),
        (record(spans=[{"start": 1, "end": 3, "label": "A", "text": "王"}]), "is not '王'"),
        (record(label="sport"), 'line 1: expected "text", and "entities"'),
        (record(label=SPANS) * 2 + '{"text": \n', "line 3: expected one JSON object"),
    ],
)
def test_a_stray_line_is_named(save, text, problem):
    with pytest.raises(InputError, match=problem):
        read_corpus(save(text))


def test_a_corpus_entry_renames_and_drops_labels(save):
    def read(text, **names):
        (example,) = Data({"a": Corpus(path=str(save(text)), names=names)}, []).examples("a")
        return [pair for pair in zip(example.words, example.tags, strict=True) if pair[1] != "O"]

    assert read(NAME_FILES["bio"], LOC="place") == [("北京", "place"), ("上海", "place")]
    assert read("王/nr 小明/nr 来/v", nr="PER") == [("王小明", "PER")]
    with pytest.raises(InputError, match="has none of the labels loc"):
        read(NAME_FILES["bio"], loc="place")


def test_one_corpus_cannot_mix_names_and_words(save, tmp_path):
    save(NAME_FILES["bio"], "train1")
    save("我们 学习 中文\n", "train2")
    with pytest.raises(InputError, match=r"train1 \(bio\), .*train2 \(words\)"):
        Data({}, [tmp_path]).examples("train*")


@pytest.mark.parametrize(
    "text",
    [
        '猫\t鱼\tEat\t"猫"吃鱼,\tnote\n',
        '猫\t鱼\tEat\t"""猫""吃鱼,"\t\t\n\t\t\t\n',
        'id,Sentence,Relation,Head,Tail\n7,"""猫""吃鱼,",Eat,猫,鱼\n',
    ],
)
def test_other_columns_and_quoting_stay_out_of_a_relation_sentence(save, text):
    assert read_relations(save(text)) == [(('"猫"吃鱼,', (1, 2), (4, 5)), "Eat", None)]


def test_a_relation_row_with_a_tab_in_its_text_is_named(save):
    with pytest.raises(InputError, match="line 3: this row has 5 columns"):
        read_relations(save("猫\t鱼\tEat\t猫吃鱼\n" * 2 + "猫\t鱼\tEat\t猫吃鱼\t和米\n"))
    with pytest.raises(InputError, match="none of the relation layouts: semeval"):
        read_relations(save("我们 学习\n"))
