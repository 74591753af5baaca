"""What a run says of itself, and when it may be taken up again."""

import shutil

import pytest
import torch

import jiexi_training
from jiexi.bundle.loading import Bundle
from jiexi.errors import InputError
from jiexi.text.files import read_lines
from jiexi_training.corpora.readers import read_corpus
from jiexi_training.distilling import labelling
from jiexi_training.distilling.output import LabelledFile
from jiexi_training.fitting.checkpoint import Checkpoint

CORPUS = "我们喜欢 音乐\n他 来了 北京\n" * 50
EPOCHS = "stages.cut.epochs=4"


@pytest.fixture
def tune(run, tmp_path):
    (tmp_path / "train.txt").write_text(CORPUS, "utf-8")
    arguments = ["--data", tmp_path, "-o", tmp_path / "run", "--threads", 1, "--set", EPOCHS]
    arguments += ["--set", "stages.cut.batch_size=50"]
    return lambda *more, init="zh-tiny": run("train", "--init", init, *arguments, *more)


def test_a_run_says_what_it_read_and_goes_on_only_with_the_same_corpus(tune, tmp_path):
    status, out, err = tune()
    assert "train.txt as words: 90 sentences with words" in err
    assert "Training cut\n" in err
    assert (status, out.splitlines()[-1][:8]) == (0, "Trained.")

    (tmp_path / "train.txt").unlink()
    (tmp_path / "train-renamed").write_bytes(CORPUS.replace("\n", "\r\n").encode("utf-8-sig"))
    status, out, _ = tune()
    assert (status, "finished already" in out, "Trained." in out) == (0, True, False)

    (tmp_path / "train-renamed").write_text(CORPUS.replace("音乐", "音 乐"), "utf-8")
    status, out, err = tune()
    assert (status, out, "the corpus train has changed" in err) == (1, "", True)


def test_a_run_goes_on_only_from_the_same_model(tune, run, tmp_path):
    start = shutil.copytree(Bundle("zh-tiny").folder, tmp_path / "start")
    assert tune(init=start)[0] == 0
    assert run("export", tmp_path / "run", "-o", start)[0] == 0
    assert f"the model {start} has changed" in tune(init=start)[2]


def test_a_run_that_learnt_nothing_says_so(tune):
    status, out, _ = tune("--set", "stages.cut={learning_rate=0, linear_rate=0}")
    assert (status, "learnt nothing" in out, "Trained." in out) == (0, True, False)


def test_a_corpus_that_cannot_teach_is_refused_before_the_folder_is_made(tune, tmp_path):
    (tmp_path / "dev.txt").write_text("王 B-PER\n来 O\n", "utf-8")
    assert "stages.cut needs words, and dev has names" in tune()[2]
    (tmp_path / "dev.txt").replace(tmp_path / "train.txt")
    assert "zh-tiny has no stage that learns from" in tune()[2]
    assert not (tmp_path / "run").exists()


def test_names_by_character_and_by_word_train_the_same_model(tmp_path):
    by_word = "小明 B-NAME\n2010年 O\n出生 O\n\n"
    by_char = "小 B-NAME\n明 I-NAME\n" + "".join(f"{char} O\n" for char in "2010年出生") + "\n"
    weights = []
    for number, text in enumerate([by_word, by_char]):
        (folder := tmp_path / str(number)).mkdir()
        (folder / "train").write_text(text * 100, "gb18030")
        run = jiexi_training.train(
            init="zh",
            data=str(folder),
            output=str(folder / "run"),
            encoding="gb18030",
            overrides=["stages.entities.epochs=3", "stages.entities.batch_size=50"],
            threads=1,
        )
        assert (list(run.stages), run.learnt) == (["entities"], True)
        assert (run.stages["entities"].measure, run.stages["entities"].best) == ("name_f1", 100)
        weights.append(Checkpoint(run.folder).load("entities", "best")[0])
    torch.testing.assert_close(*weights, rtol=0, atol=0)


@pytest.fixture
def raw(tmp_path, monkeypatch):
    monkeypatch.setattr(labelling, "_CHUNK_CHARS", 100)
    (tmp_path / "raw").write_text("".join(f"他有{n}本书。" for n in range(40)), "utf-8")
    return tmp_path / "raw"


@pytest.mark.parametrize("name", ["out", "out.gz", "out.bz2", "out.xz"])
def test_labelling_resumes_wherever_it_was_cut_short(run, raw, tmp_path, name):
    output = tmp_path / name
    arguments = ["label", raw, "-m", "zh-tiny", "-o", output, "--threads", 1]
    assert run(*arguments)[0] == 0
    saved, lines = output.read_bytes(), list(read_lines(output))
    assert len(read_corpus(output)) == 40
    assert saved.startswith(b"#") == (name == "out")
    for size in [0, 5, 80, 200, len(saved) // 2, len(saved) - 1, len(saved)]:
        output.write_bytes(saved[:size])
        assert run(*arguments)[0] == 0
        assert list(read_lines(output)) == lines


def test_an_interrupted_compressed_file_keeps_what_it_has(tmp_path):
    file = LabelledFile(tmp_path / "out.gz", "abc")
    file.resume()
    file.add(["one\n\n", "two\n\n"])
    assert LabelledFile(tmp_path / "out.gz", "abc").n_done == 2
    with pytest.raises(InputError, match="not an earlier run"):
        LabelledFile(tmp_path / "out.gz", "abd")


def test_labelling_does_not_resume_onto_other_text_or_another_teacher(run, raw, tmp_path):
    output = tmp_path / "out"
    assert run("label", raw, "-m", "zh-tiny", "-o", output)[0] == 0
    saved = output.read_bytes()
    assert "not an earlier run" in run("label", raw, "-m", "zh", "-o", output)[2]
    raw.write_text(raw.read_text("utf-8").replace("39", "93"), "utf-8")
    assert "not an earlier run" in run("label", raw, "-m", "zh-tiny", "-o", output)[2]
    assert output.read_bytes() == saved
