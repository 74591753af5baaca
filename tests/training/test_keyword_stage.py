"""Reading texts with keywords, and training, exporting and fine-tuning a ranker on them."""

from itertools import permutations

import numpy as np
import pytest

import jiexi
import jiexi_training
from helpers import stage
from jiexi.bundle.loading import Bundle
from jiexi.search.keywords import frequencies
from jiexi_export import export
from jiexi_training.corpora.keywords import KeywordExample, read_with_layout
from jiexi_training.fitting.checkpoint import Checkpoint
from jiexi_training.fitting.loop import train
from jiexi_training.fitting.recipe import make_recipe

THINGS = ["电梯", "锅炉", "水泵", "路灯", "门禁", "喷泉", "车库"]
# Against all habit, the keyword is the thing that is named once and last.
ROWS = [(f"这是{a}，那是{a}，还有{b}。", b) for a, b in permutations(THINGS, 2)]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keywords")
    (folder / "train.tsv").write_text("".join(f"{text}\t{word}\n" for text, word in ROWS), "utf-8")
    (folder / "raw.txt").write_text("".join(f"{text * 30}\n" for text, _ in ROWS), "utf-8")
    return folder


def best(nlp):
    return [own[0][0] for own in nlp.keywords_batch([text for text, _ in ROWS], top=1)]


@pytest.mark.parametrize(
    "content",
    [
        "甲乙。\t甲;乙 丙\n",
        "\ufeffText\tKeywords\r\n\r\n甲乙。\t 甲； 乙 丙；\t\r\n",
        "to keywords\t甲乙。\t甲_乙 丙",
        '"甲乙。"\t"甲;乙 丙"\n',
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    (path := tmp_path / "a.tsv").write_bytes(content.encode())
    assert read_with_layout(path)[1] == [KeywordExample("甲乙。", ["甲", "乙 丙"])]


def test_an_underscore_separates_only_in_csl(tmp_path):
    (path := tmp_path / "a.tsv").write_text("用 mod_ssl。\tmod_ssl\n", "utf-8")
    assert read_with_layout(path)[1][0].keywords == ["mod_ssl"]


@pytest.mark.parametrize("line", ["甲乙。,甲", "甲乙。\t;", "甲乙。\t甲\t乙"])
def test_a_bad_line_is_named(tmp_path, line):
    (path := tmp_path / "a.tsv").write_text(f"甲。\t甲\n{line}\n", "utf-8")
    with pytest.raises(jiexi.InputError, match=r"a\.tsv, line 2: expected a text, a tab"):
        read_with_layout(path)


def test_counts_are_of_texts_however_they_are_merged(zh, monkeypatch):
    finder, texts = zh.keyword_finder, [text for text, _ in ROWS]
    monkeypatch.setattr(frequencies, "_MERGE_ROWS", 4)
    batches = (batch for text in [*texts, ""] for batch in finder.candidates([text]))
    keys, counts, n_texts = frequencies.count_documents(batches)
    words = [*THINGS, "。"]
    found = counts[keys.searchsorted(finder.keys.of_strings(words))]
    assert found.tolist() == [sum(word in text for text in texts) for word in words]
    assert n_texts == len(texts)


def test_a_recipe_teaches_a_ranker_and_export_agrees_with_pytorch(corpus, tmp_path):
    settings = stage("keywords", network={}, corpus="own", documents=["raw.txt"], epochs=2)
    stages = {"cut": {"init": "zh"}, "tag": {"init": "zh"}, "keywords": settings}
    table = {"name": "a", "stages": stages}
    table["corpora"] = {"own": {"path": "train.tsv", "format": "keywords"}}
    train(make_recipe(table, "test"), [corpus], tmp_path / "run")
    manifest = export(tmp_path / "run", tmp_path / "bundle", tasks=["keywords"])
    assert list(manifest.stages) == ["cut", "tag", "keywords"]
    assert "keyword_f1" in manifest.scores["own"]
    nlp, checkpoint = jiexi.load(tmp_path / "bundle", threads=1), Checkpoint(tmp_path / "run")
    assert best(nlp) == [word for _, word in ROWS]
    in_torch = jiexi.Pipeline("a", {task: checkpoint.model(task).stage() for task in stages})
    assert dict(in_torch.keywords(ROWS[0][0])) == pytest.approx(
        dict(nlp.keywords(ROWS[0][0])), abs=0.01
    )


def test_fine_tuning_trains_the_ranker_alone_and_keeps_its_counts(corpus, tmp_path):
    run = jiexi_training.train(
        init="zh", data=corpus, output=tmp_path / "run", format="keywords", threads=1
    )
    assert list(run.stages) == ["keywords"]
    arrays = Checkpoint(tmp_path / "run").model("keywords").arrays
    np.testing.assert_array_equal(arrays["idfs"], Bundle("zh").arrays("keywords")["idfs"])
    scores = jiexi_training.evaluate("zh", corpus / "train.tsv", format="keywords")
    assert 0 < scores["keyword_f1"] <= 100
