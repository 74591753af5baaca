import pytest

import jiexi
from jiexi.document.tagsets import COMMON_TAGS
from jiexi.text.entries import EntryReader


@pytest.mark.parametrize(
    ("line", "entry"),
    [
        ("云计算", ("云计算", False, None)),
        ("云计算 5", ("云计算", False, None)),
        ("云计算\u30000", ("云计算", True, None)),
        ("云计算 5 mine", ("云计算", False, "mine")),
        ("云计算 NZ", ("云计算", False, "nz")),
        ("云计算 品牌", ("云计算", False, "品牌")),
        ("云计算 org", ("云计算", False, "org")),
        ("云计算 ORG", ("云计算", False, "ORG")),
        ("卡拉OK my_tag", ("卡拉OK", False, "my_tag")),
        ("云计算 平台 5 n", ("云计算 平台", False, "n")),
        ("云计算 平台\t", ("云计算 平台", False, None)),
        ("Paper Kite 工作室", ("Paper Kite 工作室", False, None)),
        ("machine learning", ("machine learning", False, None)),
        ("华为 Mate", ("华为 Mate", False, None)),
        ("小米 14 5 nz", ("小米 14", False, "nz")),
        ("云计算 5.0 n", ("云计算", False, "n")),
        ("云计算 1,000", ("云计算", False, None)),
        ("c++ 11.739204307", ("c++", False, None)),
        ("云计算 n 5", ("云计算", False, "n")),
        ("云计算 ntch 5 v 2", ("云计算", False, "ntch")),
        ("云计算 5 n # a note", ("云计算", False, "n")),
        ("云计算\t5\t# a note", ("云计算", False, None)),
        ("云计算 5 n\t", ("云计算", False, "n")),
        ("#话题#", ("#话题#", False, None)),
        ("云计算,,", ("云计算", False, None)),
        ("你好，世界", ("你好，世界", False, None)),
        ('"云计算"', ("云计算", False, None)),
        ('"云计算",', ("云计算", False, None)),
        ('"iPhone 15" 5 nz', ("iPhone 15", False, "nz")),
        ('"云""计算"\t"5"\t"n"', ('云"计算', False, "n")),
        ("云计算 \t 0", ("云计算", False, None)),
        ("云计算\t3?", ("云计算", False, None)),
        ("云计算\t1.5", ("云计算", False, None)),
        ("云计算\tvn\t5\tn\t2", ("云计算", False, "vn")),
        ("Vitamin C", ("Vitamin C", False, None)),
        ("Paper Kite nz", ("Paper Kite", False, "nz")),
        ("iPhone 15\t\tnz", ("iPhone 15", False, "nz")),
        ("iPhone 15 20", ("iPhone 15", False, None)),
        ("GPT 3.5", ("GPT 3.5", False, None)),
        ("2024", ("2024", False, None)),
        ("1,000", ("1,000", False, None)),
        ("a,5\t", ("a,5", False, None)),
    ],
)
def test_fields(line, entry):
    assert list(EntryReader(COMMON_TAGS).read([line])) == [entry]


@pytest.mark.parametrize(
    "line",
    [
        *["云计算,5,n", "云计算;nz", "云计算,品牌", "云计算/n", '"云计算",nz,5', "云计算，nz，5"],
        *["词\t1\tn\tx", "云计算 平台 5", "词语 词频 词性", "云计算 5 n more", "长" * 201],
    ],
)
def test_a_bad_line_is_named_and_adds_nothing(tmp_path, line):
    (path := tmp_path / "words.txt").write_text(f"们学\n\n{line}\n", "utf-8")
    nlp = jiexi.load()
    with pytest.raises(jiexi.InputError, match=r"words\.txt, line 3"):
        nlp.load_user_dict(path)
    assert "们学" not in nlp.cut("我们学习")


def test_comments_and_empty_rows_are_skipped():
    assert not list(EntryReader(COMMON_TAGS).read(["# 我的词", "", " \t ", ",,", '""\t""']))


@pytest.mark.parametrize("freq", [0, "0", 0.0, " 0 "])
def test_a_frequency_of_zero_splits_in_any_spelling(freq):
    nlp = jiexi.load()
    nlp.add_word("图书馆", freq=freq)
    assert len(nlp.cut("图书馆")) == 2


def test_a_frequency_must_be_a_number():
    with pytest.raises(jiexi.InputError, match="not a number"):
        jiexi.load().add_word("图书馆", freq="nz")


def test_pasted_and_numbered_lines():
    nlp = jiexi.load(user_dict=["iPhone 15 Pro", "松风渡口\u200b"])
    assert nlp.cut("在松风渡口买iPhone 15 Pro") == ["在", "松风渡口", "买", "iPhone 15 Pro"]
    with pytest.raises(jiexi.InputError, match="line 1: 1 looks like a row number"):
        jiexi.load(user_dict=["1\t大模型", "2\t云计算"])
