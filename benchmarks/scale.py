"""Large files, large dictionaries and long lines."""

import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import jieba
import numpy as np

import jiexi
from jiexi.text.rules import FORCED
from jiexi.text.shapes import SPACE
from measure import command, fastest, in_new_process, table
from tagging import pku_lines

Rows = Iterator[list[object]]


def _files(lines: list[str], folder: Path) -> Rows:
    text, nlp = "\n".join([*lines, ""]), jiexi.load(threads=1)
    batch_speed = len(text) / fastest({"": lambda: nlp.cut_batch(lines)})[""]
    runs, options = {}, ("-o", folder / "out", "--threads", 1)
    for megabytes in (10, 100):
        copies = round(megabytes * 1e6 / len(text.encode()))
        (folder / "in").write_text(text * copies, "utf-8")
        seconds, peak = command("cut", folder / "in", *options)
        runs[megabytes] = len(text) * copies / seconds, peak
    yield ["`jiexi cut` on 100 MB, against `cut_batch`", runs[100][0] / batch_speed, "x"]
    yield ["its peak memory on 10 MB", runs[10][1], "MB"]
    yield ["its peak memory on 100 MB", runs[100][1], "MB"]
    one, two = (command("tag", folder / "in", *options, "--jobs", jobs)[0] for jobs in (1, 2))
    yield ["`jiexi tag --jobs 2` against one job", one / two, "x"]


def _dictionary(lines: list[str], folder: Path) -> Rows:
    """jieba's own dictionary, filled up to 500,000 entries with pairs of its words."""
    entries = jieba.get_dict_file().read().decode().splitlines()
    rng, words = random.Random(0), [entry.split()[0] for entry in entries]
    entries += ["".join(rng.choices(words, k=2)) + " 3 n" for _ in range(500_000 - len(entries))]
    (path := folder / "words").write_text("\n".join(entries), "utf-8")
    start = time.perf_counter()
    sides = {"forced": jiexi.load(user_dict=path, force_dict=True, threads=1)}
    sides["forced"].cut("你好")
    yield ["500,000 entries: load and first cut", time.perf_counter() - start, "s"]
    sides |= {
        "default": jiexi.load(user_dict=path, threads=1),
        "none": jiexi.load(threads=1),
    }
    times = fastest(
        {name: lambda nlp=nlp: nlp.cut_batch(lines) for name, nlp in sides.items()}, 1.5
    )
    for name in ("default", "forced"):
        yield [f"`cut_batch` with them, {name}, against none", times["none"] / times[name], "x"]


def _rules(lines: list[str]) -> Rows:
    nlp = jiexi.load(threads=1)

    def without_rules() -> object:
        with mock.patch(
            "jiexi.pipeline.analyser.constraints",
            lambda s, **_: np.where(s == SPACE, FORCED, np.float32(0)),
        ):
            return nlp.cut_batch(lines)

    times = fastest({"with": lambda: nlp.cut_batch(lines), "without": without_rules})
    yield [
        "what the boundary rules cost `cut_batch`",
        100 * (times["with"] / times["without"] - 1),
        "%",
    ]


def _long_lines() -> Rows:
    for count in (22_000, 220_000):
        text = f"{'我们沿着河边慢慢走看见有人钓鱼'!r} * {count}"
        code = f"import jiexi; jiexi.load(threads=1).columns([{text}])"
        seconds, peak = in_new_process(code, 1)
        yield [
            f"tagging an unpunctuated line of {count * 45 / 1e6:.0f} MB",
            seconds,
            f"s, {peak:.0f} MB",
        ]


def run(data: Path) -> None:
    lines = pku_lines(data)
    with tempfile.TemporaryDirectory() as name:
        parts = (
            _files(lines, Path(name)),
            _dictionary(lines, Path(name)),
            _rules(lines),
            _long_lines(),
        )
        table("Scale", ["", "measured", "unit"], (row for part in parts for row in part))
