import json
import subprocess
import sys

import pytest

import jiexi_training
from helpers import TREEBANK
from jiexi.errors import InputError
from jiexi_training.corpora.examples import Example
from jiexi_training.scoring.metrics import crossing
from jiexi_training.scoring.tasks import TASKS


@pytest.mark.parametrize(
    ("found", "n_errors"),
    [
        ("研究 生命 的 起源", 0),
        ("研究生命 的起源", 0),
        ("研 究 生 命 的 起 源", 0),
        ("研究生 命 的 起源", 1),
        ("研 究生 命的起 源", 2),
    ],
)
def test_only_a_word_that_cuts_across_gold_words_crosses(found, n_errors):
    gold = [Example(["研究", "生命", "的", "起源"])]
    assert crossing(gold, [Example(found.split())]) == 1000 * n_errors / 4


def test_a_measure_is_chosen_by_name():
    assert TASKS["parse"].measure({"las": 1, "uas": 2, "word_f1": 3}) == "las"
    assert TASKS["cut"].measure({"tag_f1": 1, "word_f1": 2}) == "tag_f1"
    assert TASKS["cut"].measure({"word_f1": 2, "crossing": 1}) == "word_f1"


def test_known_words_add_the_recall_of_the_others(run, tmp_path):
    (tmp_path / "gold").write_text("我们 喜欢 音乐\n我 们喜 欢 音乐\n", "gb18030")
    (tmp_path / "known").write_text("我们\n喜欢\n我\n欢\n", "gb18030")
    arguments = ["evaluate", "zh", tmp_path / "gold", "--json", "--encoding", "gb18030"]
    assert "oov_recall" not in json.loads(run(*arguments)[1])
    scores = json.loads(run(*arguments, "--known-words", tmp_path / "known")[1])
    assert scores["oov_recall"] == 66.67  # 音乐 twice, and not 们喜
    assert scores["crossing"] == round(1000 * 2 / 7, 2)


def test_gold_words_are_tagged_as_they_stand(run, tmp_path):
    (tmp_path / "gold").write_text("我们/r 喜欢/v 音乐/n\n他/r 喜欢音/v 乐/none\n", "utf-8")
    arguments = ["evaluate", "zh", tmp_path / "gold", "--json"]
    own, given = (json.loads(run(*arguments, *more)[1]) for more in ([], ["--gold-words"]))
    assert (own["word_f1"], given["word_f1"]) == (66.67, 100)
    assert own["tag_f1"] <= given["tag_f1"] < 100


def test_names_are_scored_under_the_model_s_labels(tmp_path):
    gold = tmp_path / "gold"
    gold.write_text('{"text": "他住在北京。", "label": [[0, 1, "who"], [3, 5, "city"]]}', "utf-8")
    assert jiexi_training.evaluate("zh", str(gold))["name_f1"] == 0
    assert jiexi_training.evaluate("zh", str(gold), names={"city": "LOC"})["name_f1"] == 100
    with pytest.raises(InputError, match="not for names"):
        jiexi_training.evaluate("zh", gold, gold_words=True)


@pytest.mark.parametrize(("part", "problem"), [((1, 0), "rising"), ((0, 0.01), "too few")])
def test_an_empty_part_is_refused(part, problem):
    with pytest.raises(InputError, match=problem):
        jiexi_training.evaluate("zh", TREEBANK, part=part)


def test_evaluate_needs_nothing_of_the_train_extra():
    program = f"""
import sys
sys.modules.update(dict.fromkeys(["torch", "onnx", "pydantic", "tqdm", "tomli", "opencc"]))
import jiexi_training
assert jiexi_training.evaluate("zh-tiny", {str(TREEBANK)!r})["word_f1"] > 50
jiexi_training.train("zh", data=".", output="run")
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "needs the 'train' extra" in ended.stderr
