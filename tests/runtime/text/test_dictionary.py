import random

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
        ("云计算 平台", ("云计算 平台", False, None)),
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


@pytest.mark.parametrize("line", ["云计算,5,n", "云计算;nz", "词\t1.5", "词\t1\tn\tx", "长" * 201])
def test_a_bad_line_is_named_and_adds_nothing(tmp_path, line):
    (path := tmp_path / "words.txt").write_text(f"们学\n\n{line}\n", "utf-8")
    nlp = jiexi.load()
    with pytest.raises(jiexi.InputError, match=r"words\.txt, line 3"):
        nlp.load_user_dict(path)
    assert "们学" not in nlp.cut("我们学习")


def test_entries_belong_to_their_pipeline(zh):
    nlp = jiexi.load()
    nlp.add_word("们学", tag="odd")
    assert [(t.text, t.pos, t.upos) for t in nlp("我们学习")][1] == ("们学", "odd", "X")
    assert zh.cut("我们学习") == jiexi.cut("我们学习") == ["我们", "学习"]
    nlp.remove_word("们学")
    assert nlp.cut("我们学习") == ["我们", "学习"]
    with pytest.raises(KeyError):
        nlp.remove_word("们学")


def test_no_entry_matches_inside_a_word_or_number():
    nlp = jiexi.load(user_dict=["cat", "75", "example", "5个"])
    assert {"cats", "3.75", "http://example.com", "cat"} <= set(
        nlp.cut("cats 3.75 http://example.com 猫cat 15个")
    )
    assert "5个" not in nlp.cut("15个")


def test_zero_splits_only_the_word_itself(zh):
    nlp = jiexi.load(user_dict=["共和国 0"])
    assert "共和国" in zh.cut("这个共和国很大")
    assert "共和国" not in nlp.cut("这个共和国很大")
    assert nlp.cut("中华人民共和国") == zh.cut("中华人民共和国")


def test_soft_entries_yield_to_context():
    entries = ["和尚", "Paper Kite"]
    text = "结婚的和尚未结婚的都用Paper Kite"
    assert "和尚" in jiexi.load(user_dict=["和尚"]).cut(text)
    assert "们学" not in jiexi.load(user_dict=["们学"], soft_dict=True).cut("我们学习")
    assert "Paper Kite" in jiexi.load(user_dict=entries, soft_dict=True).cut(text)


@pytest.mark.parametrize("seed", range(20))
def test_longest_then_leftmost_against_brute_force(seed):
    rng = random.Random(seed)
    words = {"".join(rng.choices("甲乙丙", k=rng.randint(1, 4))) for _ in range(8)}
    text = "".join(rng.choices("甲乙丙", k=150)) + "甲" * 40
    taken, expected = set(), set()
    for length in (4, 3, 2, 1):
        for start in range(len(text) - length + 1):
            span = set(range(start, start + length))
            if text[start : start + length] in words and not span & taken:
                taken |= span
                expected.add((start, start + length))
    assert expected <= {(t.start, t.end) for t in jiexi.load(user_dict=words)(text)}


def test_the_dictionary_grows_past_its_first_table():
    nlp = jiexi.load(user_dict=["们学"])
    assert "们学" in nlp.cut("我们学习")
    words = [chr(0x5000 + i // 300) + chr(0x6000 + i % 300) + "兮" for i in range(30_000)]
    nlp.load_user_dict(words)
    assert nlp.cut("们学" + "".join(words[::7])) == ["们学", *words[::7]]
