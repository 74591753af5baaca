"""The cells of the grid that matter most, each as a ratio to its peer."""

from collections.abc import Iterator, Mapping
from functools import cache

import grid
from cells import Task, one_by_one
from measure import table
from workloads import Workloads


def _against_peers(task: Task, work: Workloads) -> Iterator[list[object]]:
    calls = cache(lambda words: task.ours(words) | task.peers(words))
    for title, row in task.headlines.items():
        found = calls(work.dictionary if row.dictionary else None)
        texts = work.texts(task.n_chars, task.language).get(row.kind)
        if texts and row.peer in found:
            texts = grid.few(texts) if one_by_one(row.ours) else texts
            pair = {name: found[name] for name in (row.ours, row.peer)}
            ours, theirs = grid.speeds(pair, texts, 1.5).values()
            yield [title, ours, row.peer.removesuffix(", single"), theirs, ours / theirs]


def run(work: Workloads, tasks: Mapping[str, Task]) -> None:
    rows = (row for task in tasks.values() for row in _against_peers(task, work))
    header = ["", "jiexi", "peer", "its speed", "ratio"]
    table("One thread: thousands of characters a second", header, rows)
