"""The texts that the grid is measured on: real ones from the corpora, or a file of the user's."""

import json
import random
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle
from pathlib import Path

import jieba

from jiexi.text.files import read_lines
from jiexi_training.corpora.readers import read_corpus

_DOCUMENT_CHARS, _PIECE_CHARS = 50_000, 10


@dataclass
class Workloads:
    data: Path | None  # the folder of corpora
    text: Path | None  # a file to use instead of their Chinese, with a text on each line
    folder: Path  # for files that are made along the way

    def texts(self, n_chars: int, language: str = "zh") -> dict[str, list[str]]:
        """About `n_chars` characters of each kind of text. Without corpora there is no English."""
        kinds = self._english if language == "en" else self._chinese
        found = {kind: _take(texts, n_chars) for kind, texts in kinds.items()}
        if found:
            whole = (" " if language == "en" else "").join(found["lines"])
            found["documents"] = _pieces(whole, _DOCUMENT_CHARS)
        return found

    @cached_property
    def dictionary(self) -> Path:
        """A fifth of the MSR training words of 3 to 8 characters, or as many of jieba's."""
        if self.data:
            known, step = list(read_lines(self.data / "sighan2005/msr_training_words.utf8.xz")), 5
        else:
            known, step = jieba.get_dict_file().read().decode().split(), 30
        entries = [word for word in known if 2 < len(word) < 9 and word.isalpha()][::step]
        (path := self.folder / "words").write_text("".join(f"{w} 9 n\n" for w in entries), "utf-8")
        return path

    @cached_property
    def _chinese(self) -> dict[str, list[str]]:
        if self.text:
            if not (lines := _lines(self.text)):
                raise SystemExit(f"{self.text} has no text")
            pieces = [piece for line in lines for piece in _pieces(line, _PIECE_CHARS)]
            return {"queries": pieces or lines, "lines": lines}
        assert self.data
        records = map(json.loads, _lines(self.data / "ir-qbqtc/dev.jsonl.xz"))
        paths = sorted(self.data.glob("raw-zh-docs/*.txt.xz"))
        technical = [line for path in paths for line in _lines(path)]
        random.Random(0).shuffle(technical)
        return {
            "queries": _usable(record["query"] for record in records),
            "lines": _lines(self.data / "sighan2005/msr_test.utf8.xz"),
            "technical": technical,
        }

    @cached_property
    def _english(self) -> dict[str, list[str]]:
        if not self.data:
            return {}
        examples = read_corpus(next(self.data.glob("ud-en-ewt/*test.conllu*")))
        return {"lines": [example.text for example in examples]}


def _lines(path: Path) -> list[str]:
    return _usable(read_lines(path))


def _pieces(text: str, size: int) -> list[str]:
    return _usable(text[start : start + size] for start in range(0, len(text), size))


def _usable(texts: Iterable[str]) -> list[str]:
    """A relation needs a visible character at each end, so shorter texts are left out."""
    return [text for text in map(str.strip, texts) if len(text) > 1]


def _take(texts: list[str], n_chars: int) -> list[str]:
    """The first texts, starting again if they run out."""
    taken = []
    for text in cycle(texts):
        taken.append(text[: max(n_chars, 100)].rstrip())
        if (n_chars := n_chars - len(taken[-1])) <= 0:
            break
    return taken
