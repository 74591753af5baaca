"""How the time of each cell of the grid grows with ten times the input."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import grid
from measure import fastest, table


def _enlarged(kind: str, texts: list[str], factor: int) -> list[str]:
    """A longer document, or more of the other texts."""
    return ["".join(texts) * factor] if kind == "documents" else texts * factor


def _growth(call: Callable[[list[str]], object], kind: str, texts: list[str]) -> float:
    """One large call against the mean of ten small ones.

    The small calls' results are kept, so that both sides pay for the same fresh memory.
    """
    small, large = _enlarged(kind, texts, 1), _enlarged(kind, texts, 10)
    call(small)
    sides = {"small": lambda: [call(small) for _ in range(10)], "large": lambda: call(large)}
    times = fastest(sides, 0.5, at_least=3, collect=True)
    return 10 * times["large"] / times["small"]


def _worst(task: str, data: Path, path: Path) -> dict[str, float]:
    worst: dict[str, float] = {}
    for words in grid.dictionaries(task, path):
        calls = grid.interfaces(task, words)
        for kind, texts in grid.workloads(data, grid.SIZES[task] // 2).items():
            found = {
                name: _growth(call, kind, texts)
                for name, call in calls.items()
                if kind == "documents" or not grid.one_by_one(name)  # more calls add up exactly
            }
            factor = 30 if task in ("cut", "tag") else 6  # to stand out from the process's start
            small, large = (
                grid.command_seconds(task, _enlarged(kind, texts, times * factor), words)
                for times in (1, 10)
            )
            for name, growth in (found | {"command": large / small}).items():
                worst[name] = max(worst.get(name, 0), growth)
    return worst


def run(data: Path) -> None:
    names = ["single", "batch", "jieba layer", "pipe", "columns", "command"]
    with tempfile.TemporaryDirectory() as folder:
        words = grid.write_dictionary(data, folder)
        rows = ([task, *map(_worst(task, data, words).get, names)] for task in grid.SIZES)
        table("The worst growth in time for ten times the input", ["", *names], rows)
