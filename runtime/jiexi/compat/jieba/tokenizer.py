"""jieba's `Tokenizer`, over a jiexi pipeline."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import IO, Any, NoReturn

import jiexi
from jiexi.pipeline.pipeline import Pipeline
from jiexi.text.files import StrPath

_SPACE = re.compile(r"\r\n|\s")


def unsupported(feature: str, instead: str) -> NoReturn:
    raise NotImplementedError(f"jiexi does not support jieba's {feature}; {instead}")


def as_text(sentence: str | bytes) -> str:
    return sentence.decode("utf-8") if isinstance(sentence, bytes) else sentence


def check_mode(*, cut_all: bool = False, hmm: bool = True, use_paddle: bool = False) -> None:
    if cut_all:
        unsupported("full mode (cut_all=True)", "cut_for_search gives overlapping words")
    if not hmm:
        unsupported("HMM=False", "leave it out, since the model always finds new words")
    if use_paddle:
        unsupported("paddle mode", "leave it out, since the model is neural already")


def with_spaces(text: str, words: list[str]) -> list[str]:
    """Put back the whitespace between the words, a character at a time as jieba has it."""
    if sum(map(len, words)) == len(text):
        return words
    tokens, position = [], 0
    for word in words:
        if (start := text.index(word, position)) > position:
            tokens += _SPACE.findall(text, position, start)
        tokens.append(word)
        position = start + len(word)
    return tokens + _SPACE.findall(text, position)


class Tokenizer:
    """A segmenter with a dictionary of its own."""

    def __init__(self, dictionary: StrPath | None = None) -> None:
        if dictionary is not None:
            self.set_dictionary(dictionary)

    @cached_property
    def nlp(self) -> Pipeline:
        """The pipeline underneath, whose batch calls are faster."""
        return jiexi.load("zh")

    def initialize(self, dictionary: StrPath | None = None) -> None:
        if dictionary is not None:
            self.set_dictionary(dictionary)
        self.nlp.cut("预热")

    def set_dictionary(self, dictionary_path: StrPath) -> NoReturn:
        unsupported("main dictionary", "the model needs none; give your own words to load_userdict")

    def lcut(
        self,
        sentence: str | bytes,
        cut_all: bool = False,
        HMM: bool = True,
        use_paddle: bool = False,
    ) -> list[str]:
        check_mode(cut_all=cut_all, hmm=HMM, use_paddle=use_paddle)
        text = as_text(sentence)
        return with_spaces(text, self.nlp.cut(text))

    def cut(self, *args: Any, **kwargs: Any) -> Iterator[str]:
        return (word for word in self.lcut(*args, **kwargs))

    def lcut_for_search(self, sentence: str | bytes, HMM: bool = True) -> list[str]:
        return [word for word, _, _ in self.tokenize(as_text(sentence), "search", HMM)]

    def cut_for_search(self, *args: Any, **kwargs: Any) -> Iterator[str]:
        return (word for word in self.lcut_for_search(*args, **kwargs))

    def tokenize(
        self, unicode_sentence: str, mode: str = "default", HMM: bool = True
    ) -> Iterator[tuple[str, int, int]]:
        check_mode(hmm=HMM)
        if not isinstance(text := unicode_sentence, str):
            raise ValueError("tokenize takes a str")
        if mode == "default":
            end = 0
            spans = [(word, end, end := end + len(word)) for word in self.lcut(text)]
        else:
            spans = _with_space_spans(text, self.nlp.search(text))
        return (span for span in spans)

    def load_userdict(self, f: StrPath | IO[str] | IO[bytes]) -> None:
        self.nlp.load_user_dict(f if isinstance(f, str | os.PathLike) else map(as_text, f))

    def add_word(
        self, word: str | bytes, freq: int | str | None = None, tag: str | None = None
    ) -> None:
        self.nlp.add_word(as_text(word), freq=None if freq is None else int(freq), tag=tag or None)

    def del_word(self, word: str | bytes) -> None:
        """As in jieba, the word is split from now on, whether or not it was added."""
        self.add_word(word, 0)

    def suggest_freq(self, segment: str | Sequence[str], tune: bool = False) -> int:
        """1 to join a string, 0 to split a tuple: frequencies have no other meaning here."""
        frequency = int(isinstance(segment, str))
        if tune:
            self.add_word("".join(segment), frequency)
        return frequency


def _with_space_spans(text: str, spans: list[tuple[str, int, int]]) -> list[tuple[str, int, int]]:
    """Add the whitespace that no word holds. Each word comes after the words inside it."""
    if not _SPACE.search(text):
        return spans
    result, covered = [], len(text)
    for span in [*reversed(spans), ("", 0, 0)]:
        if span[2] <= covered:
            spaces = _SPACE.finditer(text, span[2], covered)
            result += [(space.group(), *space.span()) for space in spaces][::-1]
            covered = span[1]
        result.append(span)
    return result[-2::-1]


shared = Tokenizer()  # behind the module-level functions
