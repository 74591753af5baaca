"""Each system learns a tiny corpus, exports, and gives the same through the runtime."""

import json
import shutil

import numpy as np
import pytest

import jiexi
from helpers import FIXTURES, TREEBANK, stage, window
from jiexi.bundle.loading import Bundle
from jiexi_training.corpora.readers import read_corpus
from jiexi_training.features.unlabelled import neighbour_statistics, pretrain_embeddings

RELATIONS = "".join(
    f"{a}\t{b}\t{label}\t{a}{verb}{b}\n"
    for a in ("猫", "狗", "鸟")
    for b in ("鱼", "米", "树")
    for verb, label in (("吃", "Eat"), ("看见了", "See"), ("和", "unknown"))
)


def scores(folder):
    (found,) = Bundle(folder / "bundle").manifest.scores.values()
    return found


@pytest.mark.parametrize("loss", ["likelihood", "perceptron"])
@pytest.mark.parametrize("output", ["words", "joint"])
def test_the_window_network_as_published(build, output, loss):
    network = window(
        output, statistics=["accessor_variety", "boundary_entropy"], activation="hardtanh"
    )
    found = scores(
        build(cut=stage(network=network, loss=loss, pretrain=True, unlabelled=["tiny.conllu"]))
    )
    assert found["word_f1"] > 95
    assert found.get("tag_f1", 100) > 95
    assert ("tag_f1" in found) == (output == "joint")


def test_gaps_then_tags(build):
    cut = stage(network=window("gaps", orders=[0, 1, 2, 3]))
    assert scores(build(cut=cut, tag=stage(network=window("tags"))))["tag_f1"] > 95


@pytest.mark.parametrize(
    "changes",
    [{"scoring": "crf"}, {"scoring": "tlp"}, {"fine_tune": True}, {"encoder": "", "orders": [1]}],
    ids=["crf", "tlp", "fine-tuned", "no-encoder"],
)
def test_the_bilstm_crf(build, bert_network, changes):
    assert scores(build(cut=stage("bilstm", network=bert_network | changes)))["tag_f1"] > 90


def test_mfm_and_a_parser_share_the_encoder(bert_model):
    assert scores(bert_model)["las"] > 80


def test_the_parser_as_published(build, run, monkeypatch):
    network = {"embedding_width": 16, "hidden_width": 32, "dropout": 0.0}
    folder = build(
        parse=stage("parser", network=network, optimizer="adagrad", learning_rate=0.02, epochs=8)
    )
    assert scores(folder)["las"] > 90
    status, parsed, _ = run("parse", "-m", folder / "bundle", TREEBANK)
    assert (status, parsed.count("\troot\t")) == (0, 12)
    # Rows computed at load time and rows computed for a batch must be the same rows.
    monkeypatch.setattr("jiexi.parsing.parser._N_PRECOMPUTED_WORDS", 3)
    assert run("parse", "-m", folder / "bundle", TREEBANK)[1] == parsed
    with pytest.raises(jiexi.ModelError, match="from_words"):
        jiexi.load(folder / "bundle")("你好")


def test_a_parser_of_arcs_starts_from_one_of_transitions(build):
    network = {"embedding_width": 16, "hidden_width": 32, "dropout": 0.0}
    network |= {"lstm_layers": 1, "lstm_width": 16, "activation": "relu"}
    first = str(build(parse=stage("parser", network=network, epochs=1)) / "bundle")
    arcs = stage("parser", network={"decoder": "arcs"}, init=first, arc_loss=0.5, epochs=10)
    folder = build(parse=arcs)
    assert scores(folder)["las"] > 90
    assert not list(folder.glob("bundle/*step*"))


@pytest.mark.parametrize(
    "changes",
    [{}, {"chars": False, "highway": False}, {"words": False}, {"pooling": "entities"}],
    ids=str,
)
def test_the_relation_classifier(build, run, tmp_path, changes):
    (tmp_path / "own.tsv").write_text(RELATIONS, "utf-8")
    network = {
        "segmenter": "zh",
        "word_state_width": 24,
        "dropout": 0.0,
        "input_dropout": 0.0,
        **changes,
    }
    folder = build(tmp_path, relate=stage("relations", network=network, corpus="own.tsv"))
    assert scores(folder)["micro_f1"] > 90
    assert "\nEat " in run("evaluate", folder / "bundle", tmp_path / "own.tsv")[1]


def test_fine_tuning_learns_new_characters_and_labels(run, zh, tmp_path):
    general = zh.tag_batch(["今天天气很好", *(example.text for example in read_corpus(TREEBANK))])
    lines = [" ".join(map("/".join, words)) for words in general]
    lines += ["我们/r 喜欢/v 龘们学/mine 。/w", "他/r 有/v 龘们学/mine"]
    (tmp_path / "train.txt").write_text("\n".join(lines * 40), "utf-8")
    assert run("train", "--init", "zh", "--data", tmp_path, "-o", tmp_path / "run")[0] == 0
    assert run("export", tmp_path / "run", "-o", tmp_path / "bundle")[0] == 0
    nlp = jiexi.load(tmp_path / "bundle")
    assert nlp.tag("他喜欢龘们学")[-1] == ("龘们学", "mine")
    assert nlp.tag("今天天气很好") == jiexi.tag("今天天气很好")
    assert nlp.tasks == ("cut", "tag", "entities")


@pytest.mark.parametrize(("model", "measure"), [("zh-ud", "las"), ("zh-relations", "micro_f1")])
def test_fine_tuning_other_models(run, tmp_path, model, measure):
    corpus = (
        RELATIONS if "relations" in model else TREEBANK.read_text("utf-8").replace("nsubj", "mine")
    )
    (tmp_path / "train").write_text(corpus * (8 if "relations" in model else 30), "utf-8")
    (tmp_path / "dev").write_text(corpus, "utf-8")
    assert run("train", "--init", model, "--data", tmp_path, "-o", tmp_path / "run")[0] == 0
    assert run("export", tmp_path / "run", "-o", tmp_path / "bundle")[0] == 0
    before = json.loads(run("evaluate", model, tmp_path / "dev", "--json")[1])
    assert scores(tmp_path)[measure] > max(before[measure], 85)


def test_labelling_resumes_and_reads_back(run, bert_model, tmp_path):
    texts = [example.text for example in read_corpus(TREEBANK)]
    (tmp_path / "raw").write_text("".join(texts * 2), "utf-8")
    twin = shutil.copytree(bert_model / "bundle", tmp_path / "twin")
    outputs = [tmp_path / name for name in "abc"]
    arguments = ["label", tmp_path / "raw", "--student", "zh", "--chars", 999]
    for model, output in zip([bert_model / "bundle", twin, "zh"], outputs, strict=True):
        arguments += ["-m", model, "-o", output]
    assert run(*arguments)[0] == 0
    whole = [path.read_bytes() for path in outputs]
    outputs[0].write_bytes(whole[0][:1000])
    assert run(*arguments)[0] == 0
    assert [path.read_bytes() for path in outputs] == whole
    assert whole[0] == whole[1]
    assert sorted(e.text for e in read_corpus(outputs[2], "conllu-xpos")) == sorted(texts)
    other = shutil.copy(FIXTURES / "README.md", tmp_path)
    assert "not an earlier run" in run("label", tmp_path / "raw", "-m", "zh", "-o", other)[2]


def test_accessor_variety_and_boundary_entropy():
    chars = np.array(list(b"1ab.2ab.3ab.4ab."), np.uint32)
    rows = np.where(chars == ord("a"), 2, 0)  # the bigram ab
    # Four equally likely left neighbours (2 bits), and one on the right (none).
    assert neighbour_statistics(rows, chars, 2, 4)[2:].tolist() == [[3, 1, 4, 1], [0, 0, 0, 0]]


def test_pretraining_brings_interchangeable_characters_together():
    rng = np.random.default_rng(0)
    rows = np.concatenate(
        [[[4, rng.integers(2, 4), 5], [6, 7, 8]][rng.integers(2)] for _ in range(900)]
    )
    vectors = pretrain_embeddings(rows, 9, 5)
    assert vectors[2] @ vectors[3] > 2 * abs(vectors[2] @ vectors[7])
