"""The cascade and the joiner learn two nested grains from a tiny corpus and a word list."""

import json
import pickle

import numpy as np
import pytest

import jiexi
import jiexi_training
from helpers import FIXTURES, check_doc, odd_texts, stage, window
from jiexi.bundle.loading import Bundle
from jiexi.bundle.stages import CHARACTERS, WEIGHTS, CascadeStage
from jiexi.errors import InputError
from jiexi.tagging.cascade import AFTER, BEFORE, STEP, LinearScorer
from jiexi_export import export
from jiexi_training.corpora.word_lists import read_word_list
from jiexi_training.fitting.loop import train
from jiexi_training.fitting.recipe import make_recipe

CORPUS = """王/nr 小明/nr 研究/v 知识/n 产权/n 。/w
李/nr 华/nr 不/d 是/v 老师/n 。/w
她/r 喜欢/v T/nx 恤/n 。/w
我们/r 学习/v 知识/n 。/w
他/r 用/v Python/nx 写/v 程序/n 。/w
王/nr 华/nr 保护/v 知识/n 产权/n ！/w
"""
CEDICT = """# a comment
知識產權 知识产权 [zhi1 shi5 chan3 quan2] /rights in ideas/
不是 不是 [bu4 shi4] /is not/
T恤 T恤 [T xu4] /a kind of shirt/
王 王 [Wang2] /surname Wang/
李 李 [Li3] /surname Li/
"""
TEXT = "王小明研究知识产权。李华不是老师。她喜欢T恤。他用Python写程序。"
COARSE = "王小明 研究 知识产权 。 李华 不 是 老师 。 她 喜欢 T恤 。 他 用 Python 写 程序 。"
FINE = COARSE.replace("王小明", "王 小明").replace("知识", "知识 ").replace("李华", "李 华")
LISTS = {"corpus": "tagged.txt", "word_lists": ["words"]}
CASCADE = stage("cascade", network={"widths": [16], "embedding_width": 4}, epochs=2, **LISTS)


@pytest.fixture(scope="module")
def make(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    (data / "tagged.txt").write_text(CORPUS * 8, "utf-8")
    (data / "cedict.txt").write_text(CEDICT, "utf-8")

    def make(**stages):
        corpora = {"words": {"path": "cedict.txt", "format": "cedict"}}
        table = {"name": "tiny", "stages": stages, "corpora": corpora, "score_on": ["tagged.txt"]}
        folder = tmp_path_factory.mktemp("model")
        train(make_recipe(table, "test"), [data], folder / "run")
        export(folder / "run", folder / "bundle")
        return folder / "bundle"

    return make


@pytest.fixture(scope="module")
def cascade(make):
    return make(cut=CASCADE, tag=stage(network=window("tags"), epochs=1, **LISTS))


@pytest.fixture(scope="module", params=["cascade", "joiner"])
def model(request, make):
    if request.param == "cascade":
        return request.getfixturevalue("cascade")
    join = {"kind": "joiner", "train": ["tagged.txt"], "dev": "tagged.txt", "word_lists": ["words"]}
    return make(cut=stage(network=window("joint"), corpus="tagged.txt", epochs=2), join=join)


def test_both_grains_with_their_tags(model):
    coarse, fine = jiexi.load(model), jiexi.load(model, grain="fine")
    assert (coarse.grain, coarse.cut(TEXT)) == ("coarse", COARSE.split())
    assert pickle.loads(pickle.dumps(fine)).cut(TEXT) == FINE.split()
    assert coarse.tag(TEXT)[:3] == [("王小明", "nr"), ("研究", "v"), ("知识产权", "n")]
    assert fine.tag(TEXT)[:2] == [("王", "nr"), ("小明", "nr")]
    assert {"小明", "产权", "知识产权"} <= {word for word, _, _ in coarse.search(TEXT)}
    assert coarse.terms_id != fine.terms_id


@pytest.mark.parametrize("entries", [[], ["识产", "自然语言", "学习中", "知识", "天气很"]])
def test_every_coarse_boundary_is_a_fine_one(model, entries):
    texts = [text[:9] + TEXT + text[9:] for text in odd_texts(60)]
    docs = (jiexi.load(model, grain=g, user_dict=entries).pipe(texts) for g in ("coarse", "fine"))
    for coarse, fine in zip(*docs, strict=True):
        check_doc(coarse)
        assert {token.start for token in coarse} <= {token.start for token in fine}


def test_entries_part_and_keep_coarse_words(model):
    assert "知识产权" not in jiexi.load(model, user_dict=["知识产权 0"]).cut(TEXT)
    assert "T恤" not in jiexi.load(model, user_dict=["T恤 0"]).cut(TEXT)
    assert "研究知识" in jiexi.load(model, user_dict=["研究知识"]).cut(TEXT)
    assert "知识" in jiexi.load(model, user_dict=["知识"], force_dict=True).cut(TEXT)[:3]


def test_evaluate_scores_each_grain_and_label_writes_the_fine_one(cascade, run, tmp_path):
    (gold := tmp_path / "gold.txt").write_text(FINE + "\n", "utf-8")
    both = json.loads(run("evaluate", cascade, gold, "--json")[1])
    assert (both["word_f1"], both["coarse_crossing"]) == (100, 0)
    coarse = jiexi_training.evaluate(cascade, gold, grain="coarse")
    assert coarse["word_f1"] == both["coarse_word_f1"] < 90
    (text := tmp_path / "text.txt").write_text(TEXT, "utf-8")
    for options, whole in [([], False), (["--grain", "coarse"], True)]:
        run("label", text, "-m", cascade, "-o", output := tmp_path / f"{whole}.conllu", *options)
        assert ("\t王小明\t" in output.read_text("utf-8")) == whole
    assert run("cut", "-m", cascade, "--grain", "fine", text)[1] == FINE + "\n"


@pytest.mark.parametrize("standard", [COARSE, FINE])
def test_a_fine_tuned_model_has_only_its_corpus_grain(cascade, tmp_path, standard):
    standard = standard.replace("写 程序", "写程序")
    (data := tmp_path / "data").mkdir()
    (data / "train.txt").write_text(f"{standard}\n" * 20, "utf-8")
    assert jiexi_training.train(init=cascade, data=data, output=tmp_path / "run").learnt
    export(tmp_path / "run", tmp_path / "bundle")
    assert jiexi.load(tmp_path / "bundle").cut(TEXT) == standard.split()
    with pytest.raises(jiexi.ModelError, match="no coarse grain"):
        jiexi.load(tmp_path / "bundle", grain="coarse")


def test_without_word_lists_there_is_one_grain(build):
    bundle = build(cut=stage("cascade", network={"longest": 2}, epochs=1)) / "bundle"
    assert Bundle(bundle).manifest.scores["tiny.conllu"]["word_f1"] > 95
    assert jiexi.load(bundle).grain == jiexi.load(FIXTURES / "format-1/bundle").grain == "fine"
    with pytest.raises(ValueError, match="grain must be"):
        jiexi.load(bundle, grain="medium")


def test_float_and_edge_bundles_give_the_same_words(cascade, tmp_path):
    export(cascade.with_name("run"), tmp_path / "float", quantized=False)
    n_rows = Bundle(cascade).manifest.stages["cut"].n_rows - 20
    edge = export(cascade, tmp_path / "edge", target="edge", rows=n_rows, tasks=["cut"])
    assert edge.stages["cut"].n_rows == n_rows
    for name in ("float", "edge"):
        assert jiexi.load(tmp_path / name).cut(TEXT) == COARSE.split()


@pytest.mark.parametrize("grains", [("fine",), ("coarse", "fine")])
def test_packed_sums_equal_plain_ones(grains):
    rng = np.random.default_rng(0)
    config = CascadeStage(
        **{"n_rows": 50, "network": {}, "tables": (WEIGHTS, CHARACTERS), "orders": (1, 2, 3)},
        **{"grains": grains, "reach": 3, "unsure": 1.0, "n_characters": 1},
    )
    weights = rng.choice([-127, 127, 3, -40], (50, 4 * len(grains))).astype(np.int8)
    linear = LinearScorer(config, {WEIGHTS: weights, CHARACTERS: weights, "words": weights})
    rows = rng.integers(50, size=(BEFORE + 200 + AFTER, 3))
    expected = np.zeros((200, len(grains)))
    for place, own in enumerate(rows, -BEFORE):
        for gap, lane in enumerate(weights[own].reshape(3, 4, -1).sum(0), place - 1):
            if 0 <= gap < 200:
                expected[gap] += lane * STEP
    assert linear.log_odds[linear.sums(rows)].tolist() == expected.tolist()


def test_a_word_list_is_read_as_saved_or_refused_by_line(tmp_path):
    (clean := tmp_path / "clean").write_text(CEDICT, "utf-8")
    (saved := tmp_path / "saved").write_bytes(CEDICT.replace("\n", "\r\n\r\n").encode("utf-8-sig"))
    assert read_word_list(saved, "cedict") == read_word_list(clean, "cedict")
    saved.write_text(CEDICT + "词 5 n\n", "utf-8")
    with pytest.raises(InputError, match="line 7"):
        read_word_list(saved, "cedict")
    saved.write_text('Code;Name\n\n11;"青禾市"\n', "utf-8")
    assert [item.word for item in read_word_list(saved, "divisions")] == ["青禾市", "青禾"]
    saved.write_text('"云计算"\t5\n大模型,3,n\n', "utf-8")
    with pytest.raises(InputError, match="line 2"):
        read_word_list(saved, "terms")


def test_fine_tuning_on_tagged_words_leaves_one_grain(model, tmp_path):
    (data := tmp_path / "data").mkdir()
    (data / "train.txt").write_text(CORPUS * 4, "utf-8")
    settings = ["stages.cut.epochs=1"]
    export(
        jiexi_training.train(init=model, data=data, output=tmp_path / "run", overrides=settings),
        tmp_path / "bundle",
    )
    nlp = jiexi.load(tmp_path / "bundle")
    assert (nlp.grain, nlp.cut(TEXT)[:5]) == ("fine", ["王", "小明", "研究", "知识", "产权"])
