import pickle
import random

import pytest

import jiexi


def test_entries_belong_to_their_pipeline(zh):
    nlp = jiexi.load(force_dict=True)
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


@pytest.mark.parametrize("model", ["zh", "zh-ud", "zh-ud-open"])
def test_an_entry_wins_unless_it_cuts_through_a_sure_word(model):
    entries, text = (
        ["们学", "海棠精舍", "Paper Kite", "B超"],
        "我们学习，在海棠精舍用Paper Kite做B超",
    )
    words = jiexi.load(model, user_dict=entries).cut(text)
    assert words[:2] == ["我们", "学习"]
    assert set(entries[1:]) <= set(words)
    assert set(entries) <= set(jiexi.load(model, user_dict=entries, force_dict=True).cut(text))


def test_a_part_of_a_split_word_is_split_again():
    assert jiexi.load(user_dict=["图书馆 0", "图书 0"]).cut("图书馆") == ["图", "书", "馆"]


@pytest.mark.parametrize("others", [[], ["图书馆 0"]])
def test_a_vetoed_entry_blocks_no_rival(others):
    nlp = jiexi.load(user_dict=["们喜欢音乐", "喜欢音乐", *others])
    assert nlp.cut("我们喜欢音乐") == ["我们", "喜欢音乐"]
    words = nlp._analyser.segment(["我们喜欢音乐"])
    assert (words.matches.won() - words.batch.offsets[0]).tolist() == [[2], [6]]


@pytest.mark.parametrize("model", ["zh", "zh-ud", "zh-ud-open"])
def test_an_entry_may_hold_the_end_of_a_sentence(model):
    doc = jiexi.load(model, user_dict=["你好！夏天"])("我看了你好！夏天这本书。")
    assert "你好！夏天" in [token.text for token in doc]
    assert len(doc.sentences) == 1


def test_entries_match_across_script_width_and_case():
    nlp = jiexi.load(user_dict=["云岭面馆 nz", "Ｐaper Kite", "第3批货", "圖書館 0"])
    assert ("雲嶺麵館", "nz") in nlp.tag("去雲嶺麵館吃")
    assert nlp.cut("PAPER\u3000kite，第３批货") == ["PAPER\u3000kite", "，", "第３批货"]
    assert "第4批货" not in nlp.cut("第4批货")
    assert nlp.cut("Paper\nKite Paper\tKite") == ["Paper", "Kite"] * 2
    assert nlp.cut_batch(["Paper", "Kite"]) == [["Paper"], ["Kite"]]
    assert nlp.cut("图书馆") == ["图书", "馆"]
    nlp.remove_word("图书馆")
    assert nlp.cut("圖書館") == ["圖書館"]


def test_a_copy_keeps_its_folding_and_its_force():
    nlp = pickle.loads(pickle.dumps(jiexi.load(user_dict=["們學"], force_dict=True)))
    assert nlp.cut("我们学习") == ["我", "们学", "习"]


def test_the_command_can_force_entries(run, tmp_path):
    (tmp_path / "text").write_text("我们学习\n", "utf-8")
    (tmp_path / "words").write_text("们学\n", "utf-8")
    command = ["cut", tmp_path / "text", "--user-dict", tmp_path / "words"]
    assert run(*command)[1] == "我们 学习\n"
    assert run(*command, "--force-dict")[1] == "我 们学 习\n"


def test_the_source_of_entries_may_use_the_pipeline():
    nlp = jiexi.load()
    nlp.add_word("海棠精舍")
    nlp.load_user_dict("".join(nlp.cut(text)) for text in ["喜欢音乐"])
    assert nlp.cut("海棠精舍喜欢音乐") == ["海棠精舍", "喜欢音乐"]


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
    assert expected <= {
        (t.start, t.end) for t in jiexi.load(user_dict=words, force_dict=True)(text)
    }


def test_the_dictionary_grows_past_its_first_table():
    nlp = jiexi.load(user_dict=["们学"], force_dict=True)
    assert "们学" in nlp.cut("我们学习")
    words = [chr(0x5000 + i // 300) + chr(0x6000 + i % 300) + "兮" for i in range(30_000)]
    nlp.load_user_dict(words)
    assert nlp.cut("们学" + "".join(words[::7])) == ["们学", *words[::7]]
