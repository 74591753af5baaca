"""A loaded model stays what it was, whatever happens to its folder."""

import multiprocessing
import os
import pickle
import shutil

import onnxruntime
import pytest

import jiexi
from helpers import FIXTURES
from jiexi.bundle.loading import Bundle

TEXT = "王小明出生于上海，后来在法国学习了三年。"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Bundle("zh-ud").folder, tmp_path / "model")


def replace(folder):
    shutil.rmtree(folder)
    shutil.copytree(FIXTURES / "format-1" / "bundle", folder)


@pytest.mark.parametrize("change", [replace, shutil.rmtree])
def test_graphs_not_yet_opened_are_those_that_were_loaded(folder, zh_ud, change):
    nlp = jiexi.load(folder, threads=1)
    change(folder)
    assert nlp(TEXT).to_dict() == zh_ud(TEXT).to_dict()
    assert nlp(TEXT).entities == zh_ud(TEXT).entities != []


@pytest.mark.parametrize("change", [replace, shutil.rmtree])
def test_a_change_while_a_graph_is_opening(folder, zh_ud, change, monkeypatch):
    nlp, expected = jiexi.load(folder, threads=1), zh_ud.tag(TEXT)
    start = onnxruntime.InferenceSession

    def late(graph, *arguments, **options):
        if isinstance(graph, str):
            change(folder)
        return start(graph, *arguments, **options)

    monkeypatch.setattr(onnxruntime, "InferenceSession", late)
    assert nlp.tag(TEXT) == expected


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_has_the_model_too(folder):
    nlp, context = jiexi.load(folder, threads=1), multiprocessing.get_context("fork")
    expected, results = nlp.tag(TEXT), context.Queue()
    replace(folder)
    child = context.Process(target=lambda: results.put(nlp.tag(TEXT)))
    child.start()
    assert results.get(timeout=60) == expected
    child.join()


@pytest.mark.parametrize("content", [b"", b"other"])
def test_a_file_overwritten_in_place_is_named(folder, content):
    nlp = jiexi.load(folder, threads=1)
    (folder / "cut.integer.onnx").write_bytes(content)
    with pytest.raises(jiexi.ModelError, match=r"cut\.integer\.onnx was overwritten"):
        nlp.cut(TEXT)


def test_a_touched_file_still_serves(folder, zh_ud):
    nlp = jiexi.load(folder, threads=1)
    os.utime(folder / "cut.network.onnx", (0, 0))
    assert nlp.cut(TEXT) == zh_ud.cut(TEXT)


def test_a_pickle_notices_another_model(folder, zh_ud):
    pickled = pickle.dumps(jiexi.load(folder, threads=1))
    replace(folder)
    with pytest.raises(jiexi.ModelError, match="another model than the one that was pickled"):
        pickle.loads(pickled)
    shutil.rmtree(folder)
    shutil.copytree(Bundle("zh-ud").folder, folder)
    assert pickle.loads(pickled).cut(TEXT) == zh_ud.cut(TEXT)


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="counts descriptors")
def test_pipelines_share_their_open_files_and_close_them(folder):
    def n_open():
        return len(os.listdir("/dev/fd"))

    before = n_open()
    pipelines = [jiexi.load(folder) for _ in range(4)]
    assert n_open() <= before + len(list(folder.glob("*.*.*")))  # TASK.NAME.SUFFIX, once each
    del pipelines
    assert n_open() <= before
