import multiprocessing
import os
import threading
import time

import pytest

from jiexi import forking


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_child_gets_a_finished_change_a_free_lock_and_its_own_number():
    steps, started = [], threading.Event()

    def change():
        with forking.guard:
            started.set()
            time.sleep(0.1)
            steps.append("done")

    def check():
        other = threading.Thread(target=change, daemon=True)
        other.start()
        other.join(20)
        assert steps == ["done", "done"]
        assert forking.process.pid == os.getpid()

    threading.Thread(target=change).start()
    started.wait()
    child = multiprocessing.get_context("fork").Process(target=check, daemon=True)
    child.start()
    child.join(30)
    assert child.exitcode == 0
