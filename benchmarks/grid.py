"""Every task through every interface on every kind of text, beside the fastest peer."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import jieba
import jieba.posseg
import rjieba

import jiexi
import peers
from jiexi.compat import jieba as layer
from jiexi.files import read_lines
from measure import command, fastest, table
from tagging import mixed_lines

Calls = dict[str, Callable[[list[str]], object]]

_SIZES = {"cut": 100_000, "tag": 40_000, "parse": 8_000}  # characters
_SINGLE_CALLS = 400


def workloads(data: Path, n_chars: int) -> dict[str, list[str]]:
    """From the MSR test text, which no model was trained or tuned on."""
    lines = [line for line in read_lines(data / "sighan2005/msr_test.utf8.xz") if line]
    text = ("".join(lines) * (n_chars // 100_000 + 1))[:n_chars]
    return {
        "queries": [text[i : i + 10] for i in range(0, n_chars, 10)],
        "sentences": [sentence + "。" for sentence in text.split("。")],
        "documents": [text[i : i + 50_000] for i in range(0, n_chars, 50_000)],
        "mixed": mixed_lines(n_chars // 70),
    }


def _each(call: Callable[[str], object]) -> Callable[[list[str]], object]:
    return lambda texts: list(map(call, texts))


def _interfaces(task: str, nlp: jiexi.Pipeline, compat: layer.Tokenizer) -> Calls:
    def read(doc: jiexi.Doc) -> object:
        if task == "parse":
            return [(token.text, token.pos, token.head_id, token.deprel) for token in doc]
        return [(token.text, token.pos) if task == "tag" else token.text for token in doc]

    calls: Calls = {"single": _each(lambda text: read(nlp(text)))}
    if task != "parse":
        calls = {"single": _each(getattr(nlp, task)), "batch": getattr(nlp, f"{task}_batch")}
        calls["jieba layer"] = _each(
            (compat if task == "cut" else layer.posseg.POSTokenizer(compat)).lcut
        )
    calls["pipe"] = lambda texts: list(map(read, nlp.pipe(texts, tasks=[task])))
    calls["columns"] = lambda texts: nlp.columns(texts, tasks=[task])
    return calls


def _peers(task: str, data: Path) -> Calls:
    if task == "cut":
        return {
            "jieba": _each(jieba.lcut),
            "rjieba": _each(rjieba.cut),
            "tokenize": _each(rjieba.tokenize),
        }
    if task == "tag":
        return {"jieba": _each(jieba.posseg.lcut), "rjieba": _each(rjieba.tag)}
    spacy, udpipe = peers.spacy_parser(), peers.udpipe(data)
    return {
        "spaCy": lambda texts: list(spacy.pipe(texts)),
        "spaCy, single": _each(spacy),
        "UDPipe": lambda texts: udpipe("\n\n".join(texts), "tokenize"),
    }


def _speeds(calls: Calls, texts: list[str]) -> dict[str, float]:
    """Thousands of characters a second. Calls that take one text at a time get fewer texts."""
    given = {n: texts[:_SINGLE_CALLS] if "single" in n or "layer" in n else texts for n in calls}
    for call in calls.values():
        call(["预热"])
    times = fastest({name: lambda name=name: calls[name](given[name]) for name in calls}, 0.2)
    return {name: sum(map(len, given[name])) / times[name] / 1e3 for name in calls}


def _command_speed(task: str, texts: list[str], options: list[object]) -> float:
    """With the start of the process taken off."""
    with tempfile.TemporaryDirectory() as folder:
        times, repeats = [], 30 if task != "parse" else 10
        for lines in (["预热"], texts * repeats):
            (path := Path(folder, "in")).write_text("\n".join(lines), "utf-8")
            times.append(
                command(task, path, "--threads", 1, "-o", Path(folder, "out"), *options)[0]
            )
    return sum(map(len, texts)) * repeats / (times[1] - times[0]) / 1e3


def _rows(task: str, data: Path, rivals: Calls, words: Path) -> Iterator[dict[str, object]]:
    for options in ([], ["--user-dict", words]):
        compat = layer.Tokenizer()
        compat.nlp = nlp = jiexi.load("zh-ud" if task == "parse" else "zh", threads=1)
        if options:
            nlp.load_user_dict(words)
        calls = _interfaces(task, nlp, compat)
        for kind, texts in workloads(data, _SIZES[task]).items():
            speeds = _speeds(calls | ({} if options else rivals), texts)
            speeds["command"] = _command_speed(task, texts, options)
            yield {"": kind + ", dictionary" * bool(options), **speeds}


def _growth(task: str, data: Path) -> list[object]:
    """The worst growth in time, over the kinds of text, for ten times the input."""
    nlp = jiexi.load("zh-ud" if task == "parse" else "zh", threads=1)
    calls = _interfaces(task, nlp, layer.Tokenizer())
    worst = {}
    for name in {"batch", "pipe", "columns"} & calls.keys():
        for kind, texts in workloads(data, _SIZES[task]).items():
            more = ["".join(texts) * 10] if kind == "documents" else texts * 10
            sized = {"one": ["".join(texts)] if kind == "documents" else texts, "ten": more}
            times = fastest({k: lambda c=calls[name], t=t: c(t) for k, t in sized.items()}, 0.25)
            worst[name] = max(worst.get(name, 0), times["ten"] / times["one"])
    return [task, *(worst.get(name) for name in ("batch", "pipe", "columns"))]


def run(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        known = list(read_lines(data / "sighan2005/msr_training_words.utf8.xz"))
        entries = [word for word in known if 2 < len(word) < 9][::5]
        (words := Path(folder, "words")).write_text(
            "".join(f"{w}\t\tn\n" for w in entries), "utf-8"
        )
        for task in _SIZES:
            rivals = _peers(task, data)
            rows = list(_rows(task, data, rivals, words))
            header = [name for name in rows[0] if name not in rivals] + list(rivals)
            title = f"{task}: thousands of characters a second ({len(entries):,} entries)"
            table(title, header, ([row.get(name) for name in header] for row in rows))
    growth = (_growth(task, data) for task in _SIZES)
    table("Time for ten times the input", ["", "batch", "pipe", "columns"], growth)
