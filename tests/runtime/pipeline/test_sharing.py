"""A second thread changes no result, hides no error, and does not outlive the call."""

import threading

import pytest

import jiexi
from helpers import odd_texts
from jiexi.pipeline import portions
from jiexi.pipeline.sharing import in_two_threads


def test_both_threads_work_and_the_order_is_kept():
    meeting, before = threading.Barrier(2, timeout=60), threading.active_count()

    def work(number):
        meeting.wait()
        return -number

    assert in_two_threads(work, range(10)) == [-number for number in range(10)]
    assert threading.active_count() == before


@pytest.mark.parametrize("in_helper", [True, False])
def test_an_error_in_either_thread_reaches_the_caller(in_helper):
    meeting, bad, before = threading.Barrier(2, timeout=60), [], threading.active_count()

    def work(number):
        if not bad and number < 2:
            meeting.wait()
        if number < 2 and (threading.current_thread().name == "jiexi") == in_helper:
            bad.append(number)
        if number in bad:
            raise jiexi.ModelError("it broke")

    with pytest.raises(jiexi.ModelError, match="it broke"):
        in_two_threads(work, range(10))
    assert threading.active_count() == before


def test_the_caller_works_alone_if_no_thread_can_start(monkeypatch):
    def refuse(_):
        raise RuntimeError("can't create new thread at interpreter shutdown")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert in_two_threads(str, range(3)) == ["0", "1", "2"]


@pytest.mark.parametrize("call", ["cut_batch", "tag_batch", "search_batch", "terms_batch"])
def test_shared_batches_give_what_one_thread_gives(monkeypatch, call):
    texts, shared = [*odd_texts(1500), "他喜欢音乐。" * 2000], []
    monkeypatch.setattr("jiexi.tagging.cascade.CascadeSegmenter.batch_chars", 4000)
    monkeypatch.setattr(
        portions, "in_two_threads", lambda *given: shared.append(1) or in_two_threads(*given)
    )
    one, two = (jiexi.load(threads=n, user_dict=["喜欢音乐"]) for n in (1, 2))
    assert getattr(two, call)(texts) == getattr(one, call)(texts)
    assert shared == [1]
