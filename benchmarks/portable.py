"""Portable files in Node: their agreement with Python, and their speed and size beside jieba-wasm.

It needs Node, and `npm install` in runtime/web.
"""

import gzip
import json
import random
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime

import jiexi
from jiexi.text.files import read_lines
from jiexi_export import export
from measure import table

_WEB = Path(__file__).parents[1] / "runtime/web"
_FILES = {"zh-tiny": ("zh-tiny", "cut"), "zh": ("zh", "cut"), "zh with tags": ("zh", "tag")}
_CORPORA = {
    "news": "raw-zh-scraped/news-2023.txt.xz",
    "reviews": "raw-zh-scraped/reviews.txt.xz",
    "technical": "raw-zh-docs/*.txt.xz",
}
_COMPARED_CHARS, _TIMED_CHARS = 400_000, 100_000


def _sample(data: Path, pattern: str, n_chars: int) -> list[str]:
    lines = [line for path in sorted(data.glob(pattern)) for line in read_lines(path) if line]
    mean = sum(map(len, lines)) / len(lines)
    return random.Random(0).sample(lines, min(int(n_chars / mean), len(lines)))


def _node(script: str, texts: dict[str, list[str]], files: list[Path]) -> dict:
    (path := files[0].with_name("texts.json")).write_text(json.dumps(texts), "ascii")
    command = ["node", _WEB / "scripts" / script, path, *files]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def _megabytes(*paths: Path) -> float:
    return sum(len(gzip.compress(path.read_bytes(), 6)) for path in paths) / 1e6


def _bare_agreement(path: Path, texts: dict[str, list[str]]) -> list[str]:
    """For each kind of text, the share of Python's words that the graph finds with no pattern."""
    nlp, session, shares = jiexi.load("zh", threads=1), onnxruntime.InferenceSession(path), []
    for lines in texts.values():
        columns = nlp.columns(lines, tasks=["cut"])
        codes = [np.array([*map(ord, line)], np.int32) for line in lines]
        starts = np.concatenate([session.run(None, {"codes": own})[0] for own in codes])
        origins = np.cumsum([0, *map(len, lines[:-1])]).repeat(np.diff(columns.offsets))
        found = starts[origins + columns.starts] == columns.ends - columns.starts
        shares.append(f"{found.mean():.2%} of words")
    return shares


def export_files(folder: Path) -> list[Path]:
    for name, (model, task) in _FILES.items():
        export(model, folder / f"{name}.onnx", target="portable", tasks=[task])
    return [folder / f"{name}.onnx" for name in _FILES]


def agreement(data: Path, files: list[Path]) -> None:
    texts = {kind: _sample(data, pattern, _COMPARED_CHARS) for kind, pattern in _CORPORA.items()}
    found, rows = _node("words.js", texts, files), []
    for name, (model, task) in _FILES.items():
        nlp = jiexi.load(model, threads=1)
        rows.append([name])
        for kind, lines in texts.items():
            expected = json.loads(json.dumps(getattr(nlp, f"{task}_batch")(lines)))
            n_equal = sum(a == b for a, b in zip(expected, found[name][kind], strict=True))
            rows[-1].append(f"{n_equal:,} of {len(lines):,}")
    rows.append(["zh, the graph alone", *_bare_agreement(files[1], texts)])
    table("Lines on which the npm package gives Python's result", ["file", *texts], rows)


def sizes(files: list[Path]) -> None:
    modules = _WEB / "node_modules"
    runtime = ["ort.wasm.bundle.min.mjs", "ort-wasm-simd-threaded.wasm"]
    code = [*(modules / "onnxruntime-web/dist" / n for n in runtime), *_WEB.glob("dist/*.js")]
    jieba = [*modules.glob("jieba-wasm/pkg/web/*.wasm"), *modules.glob("jieba-wasm/pkg/web/*.js")]
    shared = _megabytes(*code)
    rows = [[path.stem, own := _megabytes(path), own + shared] for path in files]
    table(
        "Megabytes with gzip",
        ["", "the file", "the whole download"],
        [*rows, ["jieba-wasm", None, _megabytes(*jieba)]],
    )


def speed(data: Path, files: list[Path]) -> None:
    corpora = {"lines": "sighan2005/msr_test.utf8.xz", "technical": _CORPORA["technical"]}
    texts = {kind: _sample(data, pattern, _TIMED_CHARS) for kind, pattern in corpora.items()}
    rows = []
    for kind, sides in _node("speed.js", texts, files).items():
        peer = sides["jieba-wasm"]["batch"]
        for side, calls in sides.items():
            rows += [[kind, side, call, own / 1e6, own / peer] for call, own in calls.items()]
    table("In Node", ["text", "", "call", "M characters/s", "x jieba-wasm's cut"], rows)


def run(data: Path) -> None:
    if not (_WEB / "node_modules").is_dir():
        print("\nThe portable files are not measured: run `npm install` in runtime/web first.")
        return
    with tempfile.TemporaryDirectory() as folder:
        files = export_files(Path(folder))
        agreement(data, files)
        sizes(files)
        speed(data, files)
