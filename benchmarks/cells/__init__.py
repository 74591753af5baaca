"""The tasks of the grid. Each file here defines a `TASK`, and is found by its name.

A call takes a list of texts. One with "single" or "layer" in its name takes them one at a time.
"""

import importlib
import pkgutil
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

Call = Callable[[list[str]], object]
Calls = dict[str, Call]


class Headline(NamedTuple):
    """A row of the short run: one of jiexi's calls against one peer, on one kind of text."""

    ours: str
    peer: str
    kind: str = "lines"
    dictionary: bool = False


@dataclass(frozen=True, kw_only=True)
class Task:
    # Each gets the path of a dictionary, or None.
    ours: Callable[[Path | None], Calls]
    peers: Callable[[Path | None], Calls]
    n_chars: int  # about as many as jiexi's batch call takes in 20 ms
    language: str = "zh"
    takes_dictionary: bool = False
    command: tuple[str, ...] = ()  # the arguments of `jiexi` that do the task, if any do
    as_line: Callable[[str], str] = str  # a text as that command reads it
    headlines: Mapping[str, Headline] = field(default_factory=dict)


def tasks(only: Collection[str] = ()) -> dict[str, Task]:
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    if unknown := set(only) - set(names):
        raise SystemExit(f"there is no task {min(unknown)}; the tasks are {', '.join(names)}")
    return {name: importlib.import_module(f"cells.{name}").TASK for name in only or names}


def each(call: Callable[[str], object]) -> Call:
    return lambda texts: list(map(call, texts))


def one_by_one(name: str) -> bool:
    return "single" in name or "layer" in name
