"""Share one call's batches with a second thread.

NumPy and ONNX Runtime give up the interpreter's lock as they compute, so one thread can score a
batch while the other makes strings. A third would mostly wait for the lock.
"""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Thread
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def in_two_threads(work: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """Like `map`. The second thread ends with the call, so none is left for a fork to lose."""
    waiting, results = iter(range(len(items))), dict[int, _Result]()

    def take_turns() -> None:
        for index in waiting:
            results[index] = work(items[index])

    def assist() -> None:
        with suppress(Exception):  # the caller does that item again, and so gets the error itself
            take_turns()

    helper = Thread(target=assist, name="jiexi")
    with suppress(RuntimeError):  # no thread may start while the interpreter exits
        helper.start()
    try:
        take_turns()
    finally:
        deque(waiting, maxlen=0)
        if helper.is_alive():
            helper.join()
    return [results[i] if i in results else work(item) for i, item in enumerate(items)]
