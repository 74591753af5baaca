"""Every task through every interface on every kind of text, beside the fastest peer."""

import json
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import jieba
import jieba.posseg
import rjieba
import torch

import jiexi
import peers
from eager import eager_relations
from jiexi.compat import jieba as layer
from jiexi.text.files import read_lines
from measure import command, fastest, table
from tagging import mixed_lines

Calls = dict[str, Callable[[list[str]], object]]

SIZES = {"cut": 100_000, "tag": 40_000, "parse": 8_000, "relate": 8_000}  # characters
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


def write_dictionary(data: Path, folder: str) -> Path:
    """A fifth of the MSR training words of 3 to 8 characters, each with a tag."""
    known = read_lines(data / "sighan2005/msr_training_words.utf8.xz")
    entries = [word for word in known if 2 < len(word) < 9 and word.isalpha()][::5]
    (path := Path(folder, "words")).write_text("".join(f"{w} 9 n\n" for w in entries), "utf-8")
    return path


def dictionaries(task: str, words: Path) -> list[Path | None]:
    return [None] if task == "relate" else [None, words]  # a relation model takes none


def one_by_one(name: str) -> bool:
    return "single" in name or "layer" in name


def _each(call: Callable[[str], object]) -> Callable[[list[str]], object]:
    return lambda texts: list(map(call, texts))


def _pair(text: str) -> tuple[str, tuple[int, int], tuple[int, int]]:
    return text, (0, 1), (len(text) - 1, len(text))


def _relation_calls(rel: jiexi.RelationClassifier) -> Calls:
    return {
        "single": _each(lambda text: rel.classify(*_pair(text))),
        "batch": lambda texts: rel.classify_batch(map(_pair, texts)),
    }


def interfaces(task: str, words: Path | None) -> Calls:
    if task == "relate":
        return _relation_calls(jiexi.load_relations("zh-relations", threads=1))
    nlp = jiexi.load("zh-ud" if task == "parse" else "zh", threads=1, user_dict=words)

    def read(doc: jiexi.Doc) -> object:
        if task == "parse":
            return [(token.text, token.pos, token.head_id, token.deprel) for token in doc]
        return [(token.text, token.pos) if task == "tag" else token.text for token in doc]

    calls: Calls = {"single": _each(lambda text: read(nlp(text)))}
    if task != "parse":
        calls = {"single": _each(getattr(nlp, task)), "batch": getattr(nlp, f"{task}_batch")}
        compat = layer.Tokenizer()
        compat.nlp = nlp
        calls["jieba layer"] = _each(
            (compat if task == "cut" else layer.posseg.POSTokenizer(compat)).lcut
        )
    calls["pipe"] = lambda texts: list(map(read, nlp.pipe(texts, tasks=[task])))
    calls["columns"] = lambda texts: nlp.columns(texts, tasks=[task])
    return calls


def command_seconds(task: str, texts: list[str], words: Path | None) -> float:
    """For a file of the texts, with the start of the process taken off."""
    options = ["-m", "zh-relations"] if task == "relate" else []
    options += ["--user-dict", str(words)] if words else []
    with tempfile.TemporaryDirectory() as folder:
        times = []
        for lines in (["预热"], texts):
            if task == "relate":
                keys = "text", "head", "tail"
                lines = [json.dumps(dict(zip(keys, _pair(line), strict=True))) for line in lines]
            (path := Path(folder, "in")).write_text("\n".join(lines), "utf-8")
            arguments = task, path, "--threads", 1, "-o", Path(folder, "out"), *options
            times.append(command(*arguments, repeats=3)[0])
    return times[1] - times[0]


def _peers(task: str, data: Path, words: Path | None) -> Calls:
    """jieba gets the dictionary too. The others take none."""
    tokenizer = jieba.Tokenizer()
    if words and task != "parse":
        tokenizer.load_userdict(str(words))
    if task == "cut":
        rivals = {"rjieba": _each(rjieba.cut), "tokenize": _each(rjieba.tokenize)}
        return {"jieba": _each(tokenizer.lcut), **rivals}
    if task == "tag":
        tagger = jieba.posseg.POSTokenizer(tokenizer)
        return {"jieba": _each(tagger.lcut), "rjieba": _each(rjieba.tag)}
    if task == "relate":
        calls = _relation_calls(eager_relations("zh-relations"))
        return {f"PyTorch, {name}": call for name, call in calls.items()}
    spacy, udpipe = peers.spacy_parser(), peers.udpipe(data)
    return {
        "spaCy": lambda texts: list(spacy.pipe(texts)),
        "spaCy, single": _each(spacy),
        "UDPipe": lambda texts: udpipe("\n\n".join(texts), "tokenize"),
    }


def _speeds(calls: Calls, texts: list[str]) -> dict[str, float]:
    """Thousands of characters a second. Calls that take one text at a time get fewer texts."""
    few = texts[:: -(-len(texts) // _SINGLE_CALLS)]
    given = {name: few if one_by_one(name) else texts for name in calls}
    for call in calls.values():
        call(["预热"])
    times = fastest({name: partial(calls[name], given[name]) for name in calls}, 0.4)
    return {name: sum(map(len, given[name])) / times[name] / 1e3 for name in calls}


def _rows(task: str, data: Path, path: Path) -> Iterator[dict[str, object]]:
    for words in dictionaries(task, path):
        ours, theirs = interfaces(task, words), _peers(task, data, words)
        for kind, texts in workloads(data, SIZES[task]).items():
            speeds = _speeds(ours | theirs, texts)
            lines = texts * (50 if task in ("cut", "tag") else 8)
            yield {
                "": kind + ", dictionary" * bool(words),
                **{name: speeds[name] for name in ours},
                "command": sum(map(len, lines)) / command_seconds(task, lines, words) / 1e3,
                **{name: speeds[name] for name in theirs},
            }


def run(data: Path) -> None:
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        words = write_dictionary(data, folder)
        for task in SIZES:
            rows = list(_rows(task, data, words))
            title = f"{task}: thousands of characters a second"
            table(title, list(rows[0]), (list(row.values()) for row in rows))
