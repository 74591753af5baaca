"""The relation between each text's first and last character, beside the network in PyTorch."""

import json
from pathlib import Path

import jiexi
from cells import Calls, Task, each


def _pair(text: str) -> tuple[str, tuple[int, int], tuple[int, int]]:
    return text, (0, 1), (len(text) - 1, len(text))


def _calls(rel: jiexi.RelationClassifier) -> Calls:
    return {
        "single": each(lambda text: rel.classify(*_pair(text))),
        "batch": lambda texts: rel.classify_batch(map(_pair, texts)),
    }


def _peers(_: Path | None) -> Calls:
    from eager import eager_relations  # PyTorch is slow to import

    return {f"PyTorch, {k}": call for k, call in _calls(eager_relations("zh-relations")).items()}


TASK = Task(
    ours=lambda _: _calls(jiexi.load_relations("zh-relations", threads=1)),
    peers=_peers,
    n_chars=8_000,
    command=("relate", "-m", "zh-relations"),
    as_line=lambda text: json.dumps(dict(zip(("text", "head", "tail"), _pair(text), strict=True))),
)
