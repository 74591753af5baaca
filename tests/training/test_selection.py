import random
from collections import Counter

import pytest

from jiexi.features.hashing import Hasher
from jiexi.text.batch import code_points
from jiexi_training.corpora.examples import Example
from jiexi_training.distilling import text
from jiexi_training.distilling.selection import choose_sentences
from jiexi_training.features.folding import script_folds
from jiexi_training.features.layout import Layout
from jiexi_training.features.vocabulary import choose_keys
from jiexi_training.systems.tagging.gains import boundary_gains
from jiexi_training.systems.tagging.phrases import transplant


def test_clauses_with_new_phrases_are_chosen_once_each(tmp_path):
    rng = random.Random(0)

    def noise(n_chars):
        return "".join(chr(rng.randrange(0x5000, 0x6000)) for _ in range(n_chars))

    phrases = ["画蛇添足", "赤子之心"]
    lines = [f"{noise(9)}，{phrase}{noise(3)}。" for phrase in phrases for _ in range(20)]
    (tmp_path / "raw").write_text("\n".join(lines), "utf-8")
    chosen = choose_sentences([tmp_path / "raw"], "utf-8", 16, None, phrases=True)
    assert sorted(clause[:4] for clause in chosen) == phrases


def test_a_rare_exception_gets_a_row_before_a_common_regularity():
    rng = random.Random(0)
    examples = [Example(rng.choices("天地人和", k=9)) for _ in range(200)]
    examples += [Example([char, "的", "心", other]) for char in "天地人和" for other in "天地"] * 9
    examples += [Example(["之", char]) for char in "天地人和"] * 20 + [Example(["之心"])] * 4
    layout, hasher = Layout(examples, 2), Hasher(script_folds())
    keys = hasher.ngram_keys(layout.codes, [1, 2])
    wanted = hasher.ngram_keys(code_points("之心"), [2])[0, 0]
    assert wanted not in choose_keys([*keys.T], [1], 12)
    free, gold = layout.free_gaps()
    gains = boundary_gains(keys, [1, 2], free, gold[:, None])
    assert wanted in choose_keys([*keys.T], [1], 12, gains=gains)


def test_each_phrase_is_taught_in_the_places_of_others():
    examples = [
        Example(["他", "画蛇添足", "了"], ["r", "i", "y"]),
        Example(["真", "是", "井底之蛙"], ["d", "v", "i"]),
        Example(["图书馆"], ["n"]),
    ]
    snippets = transplant(examples * 3, ["i"], 20)
    assert Counter(e.words[e.tags.index("i")] for e in snippets) == {"画蛇添足": 20, "井底之蛙": 20}
    assert {e.text for e in snippets} >= {"他井底之蛙了", "真是画蛇添足"}


def test_sentences_are_chosen_by_doubts_about_their_names(tmp_path):
    rng = random.Random(0)
    plain = [f"我们还有{n}件事情没有做完。" for n in range(300)]
    odd = [f"据{''.join(rng.sample('禾川岭泽元通达星云', 3))}介绍，情况不错。" for _ in range(300)]
    (tmp_path / "raw").write_text("\n".join(plain + odd), "utf-8")
    chosen = choose_sentences([tmp_path / "raw"], "utf-8", 400, "zh", names=True)
    assert len(chosen) > 20
    assert set(chosen) <= set(odd)
    by_words = [tmp_path / "raw"], "utf-8", 400, "zh-tiny"  # which finds no names
    assert choose_sentences(*by_words, names=True) == choose_sentences(*by_words)


def test_a_corpus_is_written_without_its_labels(tmp_path):
    (tmp_path / "tagged").write_text("他/r 喜欢/v 音乐/n\n\n好/a 。/w\n", "utf-8")
    text.main(["tagged", "--data", str(tmp_path), "-o", str(tmp_path / "raw")])
    assert (tmp_path / "raw").read_text("utf-8") == "他喜欢音乐\n好。\n"
    (tmp_path / "some").mkdir()
    with pytest.raises(SystemExit, match="some is a folder"):
        text.main(["some", "--data", str(tmp_path), "-o", str(tmp_path / "raw")])
