"""Every task through every interface on every kind of text, beside the peers."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from cells import Calls, Task, one_by_one
from measure import command, fastest, table
from workloads import Workloads

_SINGLE_CALLS = 400
_COMMAND_COPIES = 20  # so that the work stands out from the start of the process


def dictionaries(task: Task, work: Workloads) -> list[Path | None]:
    return [None, work.dictionary] if task.takes_dictionary else [None]


def speeds(calls: Calls, texts: list[str], seconds: float = 0.4) -> dict[str, float]:
    """Thousands of characters a second. Calls that take one text at a time get fewer texts."""
    given = {name: few(texts) if one_by_one(name) else texts for name in calls}
    for name, call in calls.items():
        call([text[:100].rstrip() for text in given[name][:20]])
    times = fastest({name: partial(calls[name], given[name]) for name in calls}, seconds)
    return {name: sum(map(len, given[name])) / times[name] / 1e3 for name in calls}


def few(texts: list[str]) -> list[str]:
    return texts[:: -(-len(texts) // _SINGLE_CALLS)]


def command_seconds(task: Task, texts: list[str], words: Path | None, folder: Path) -> float:
    """For a file of the texts, with the start of the process taken off."""
    options = ["--threads", 1, "-o", folder / "out", *(["--user-dict", words] if words else [])]
    times = []
    for lines in (["预热"], texts):
        (folder / "in").write_text("\n".join(map(task.as_line, lines)), "utf-8")
        times.append(command(*task.command, folder / "in", *options, repeats=3)[0])
    return times[1] - times[0]


def _rows(task: Task, work: Workloads) -> Iterator[dict[str, object]]:
    for words in dictionaries(task, work):
        ours, theirs = task.ours(words), task.peers(words)
        for kind, texts in work.texts(task.n_chars, task.language).items():
            found = speeds(ours | theirs, texts)
            row: dict[str, object] = {"": kind + ", dictionary" * bool(words)}
            row |= {name: found[name] for name in ours}
            if task.command:
                lines = texts * _COMMAND_COPIES
                seconds = command_seconds(task, lines, words, work.folder)
                row["command"] = sum(map(len, lines)) / seconds / 1e3
            yield row | {name: found[name] for name in theirs}


def run(work: Workloads, tasks: Mapping[str, Task]) -> None:
    for name, task in tasks.items():
        if rows := list(_rows(task, work)):
            title = f"{name}: thousands of characters a second"
            table(title, list(rows[0]), (list(row.values()) for row in rows))
