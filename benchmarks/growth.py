"""How the time of each cell of the grid grows with ten times the input."""

from collections.abc import Iterator, Mapping

import grid
from cells import Call, Task, one_by_one
from measure import fastest, table
from workloads import Workloads

_SHORT_CALLS, _SHORT_KINDS = ("single", "batch", "pipe"), ("lines", "documents")
_COMMAND_COPIES = 15  # so that the work stands out from the start of the process


def _enlarged(kind: str, texts: list[str], factor: int) -> list[str]:
    """A longer document, or more of the other texts."""
    return ["".join(texts) * factor] if kind == "documents" else texts * factor


def _growth(call: Call, kind: str, texts: list[str]) -> float:
    """One large call against the mean of ten small ones.

    The small calls' results are kept, so that both sides pay for the same fresh memory.
    """
    small, large = _enlarged(kind, texts, 1), _enlarged(kind, texts, 10)
    call(small)
    sides = {"small": lambda: [call(small) for _ in range(10)], "large": lambda: call(large)}
    times = fastest(sides, 0.5, at_least=3, collect=True)
    return 10 * times["large"] / times["small"]


def _cells(task: Task, work: Workloads, short: bool) -> Iterator[tuple[float, str]]:
    """Each cell's growth, and its name."""
    for words in [None] if short else grid.dictionaries(task, work):
        calls = task.ours(words)
        if short:
            calls = dict([item for item in calls.items() if item[0] in _SHORT_CALLS][:2]) or calls
        for kind, texts in work.texts(task.n_chars // 3, task.language).items():
            if short and kind not in _SHORT_KINDS:
                continue
            where = kind + ", dictionary" * bool(words)
            for name, call in calls.items():
                if kind == "documents" or not one_by_one(name):  # more calls add up exactly
                    yield _growth(call, kind, texts), f"{name} on {where}"
            if task.command and not short:
                sizes = (_enlarged(kind, texts, n * _COMMAND_COPIES) for n in (1, 10))
                small, large = (grid.command_seconds(task, s, words, work.folder) for s in sizes)
                yield large / small, f"the command on {where}"


def run(work: Workloads, tasks: Mapping[str, Task], *, short: bool = False) -> None:
    """A `short` run has two calls of each task, on lines and documents, without a dictionary."""
    found = ((name, list(_cells(task, work, short))) for name, task in tasks.items())
    rows = ([name, *max(cells)] for name, cells in found if cells)
    table("The worst growth in time for ten times the input", ["", "growth", "where"], rows)
