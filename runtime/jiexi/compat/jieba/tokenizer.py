"""jieba's `Tokenizer`, over a jiexi pipeline."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

import numpy as np

from jiexi.compat.jieba.model import Model
from jiexi.forking import guard
from jiexi.pipeline.pipeline import Pipeline
from jiexi.text.batch import totals
from jiexi.text.files import StrPath

_SPACE = re.compile(r"\r\n|\s")

Span = tuple[str, int, int]


def as_text(sentence: str | bytes) -> str:
    """As in jieba, bytes are UTF-8 or else GBK. Unlike in jieba, none are dropped."""
    if not isinstance(sentence, bytes | bytearray):
        return sentence
    try:
        return sentence.decode("utf-8")
    except UnicodeDecodeError:
        return sentence.decode("gb18030")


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
    """A segmenter with a dictionary of its own. `dictionary` is the path of a main dictionary.

    >>> from jiexi.compat import jieba
    >>> own = jieba.Tokenizer()
    >>> own.add_word("喜欢音乐", 5)
    >>> own.lcut("我们喜欢音乐"), own.get_FREQ("喜欢音乐")
    (['我们', '喜欢音乐'], 5)
    """

    # Programs set these to move jieba's cache. There is no cache here.
    tmp_dir: str | None = None
    cache_file: str | None = None

    def __init__(self, dictionary: StrPath | None = None) -> None:
        self.dictionary = None if dictionary is None else os.path.abspath(dictionary)
        self._model: Model | None = None

    def __repr__(self) -> str:
        return f"<Tokenizer dictionary={self.dictionary!r}>"

    @property
    def model(self) -> Model:
        """Loaded on first use."""
        if self._model is None:
            loaded = Model(self.dictionary)
            with guard:  # another thread may have added words to its own meanwhile
                self._model = self._model or loaded
        return self._model

    @property
    def nlp(self) -> Pipeline:
        """The pipeline underneath, whose batch calls are faster."""
        return self.model.nlp

    @property
    def initialized(self) -> bool:
        """Whether the model has been loaded."""
        return self._model is not None

    @property
    def FREQ(self) -> dict[str, int]:
        """The frequencies that the user has given. The model has none."""
        return self._model.frequencies if self._model else {}

    @property
    def total(self) -> int:
        """The sum of `FREQ`."""
        return sum(self.FREQ.values())

    def initialize(self, dictionary: StrPath | None = None) -> None:
        """Load the model now, and not at the first cut."""
        if dictionary is not None and os.path.abspath(dictionary) != self.dictionary:
            self.set_dictionary(dictionary)
        self.nlp.cut("预热")

    check_initialized = initialize

    def set_dictionary(self, dictionary_path: StrPath) -> None:
        """Use a main dictionary of your own. As in jieba, this drops the words added so far."""
        path = os.path.abspath(dictionary_path)
        self._model, self.dictionary = Model(path), path

    def get_dict_file(self) -> IO[bytes]:
        """Open the main dictionary. Raises NotImplementedError if the user has not given one."""
        if self.dictionary is None:
            raise NotImplementedError("jiexi does not support jieba's dict.txt: a model has none")
        return open(self.dictionary, "rb")

    def lcut(
        self,
        sentence: str | bytes,
        cut_all: bool = False,
        HMM: bool = True,
        use_paddle: bool = False,
    ) -> list[str]:
        """The words and the whitespace of a text.

        `cut_all` adds every known word, though they overlap, and `HMM=False` breaks the unknown
        ones into known words and characters. `use_paddle` asks for a neural model, which this is.
        """
        text = as_text(sentence)
        words = with_spaces(text, self.nlp.cut(text))
        if use_paddle or (HMM and not cut_all):
            return words
        known = self.model.known_words(text)
        spans = (known.overlapping if cut_all else known.alone)(totals(words, 0))
        return [word for word, _, _ in _sliced(text, spans)]

    def cut(self, *args: Any, **kwargs: Any) -> Iterator[str]:
        """`lcut` as a generator."""
        return (word for word in self.lcut(*args, **kwargs))

    def lcut_for_search(self, sentence: str | bytes, HMM: bool = True) -> list[str]:
        """Each word after its parts, as `Pipeline.search` finds them."""
        return [word for word, _, _ in self.tokenize(as_text(sentence), "search", HMM)]

    def cut_for_search(self, *args: Any, **kwargs: Any) -> Iterator[str]:
        """`lcut_for_search` as a generator."""
        return (word for word in self.lcut_for_search(*args, **kwargs))

    def tokenize(
        self, unicode_sentence: str, mode: str = "default", HMM: bool = True
    ) -> Iterator[Span]:
        """(word, start, end) for what `cut` gives or, in any other mode, `cut_for_search`."""
        if not isinstance(text := unicode_sentence, str):
            raise ValueError("tokenize takes a str")
        spans: Iterable[Span]
        if mode == "default":
            end = 0
            spans = [(word, end, end := end + len(word)) for word in self.lcut(text, HMM=HMM)]
        elif HMM:
            spans = _with_space_spans(text, self.nlp.search(text))
        else:
            edges = totals(self.lcut(text, HMM=False), 0)
            spans = _sliced(text, self.model.known_words(text).with_parts(edges))
        return (span for span in spans)

    def get_DAG(self, sentence: str | bytes) -> dict[int, list[int]]:
        """For each offset, its own and that of the last character of each known word from it."""
        text = as_text(sentence)
        lasts = {start: [start] for start in range(len(text))}
        for start, end in self.model.known_words(text).spans.T.tolist():
            lasts[start] += [end - 1] * (end - 1 > start)
        return lasts

    def load_userdict(self, f: StrPath | IO[str] | IO[bytes]) -> None:
        """Add the entries of a path or an open file. A bad line raises `jiexi.InputError`."""
        self.model.load(f if isinstance(f, str | os.PathLike) else map(as_text, f))

    def add_word(
        self, word: str | bytes, freq: int | str | None = None, tag: str | None = None
    ) -> None:
        """Keep a word whole or, with a `freq` of 0, split it. A blank word has no effect."""
        if word := as_text(word).strip():
            self.model.add(word, None if freq is None else int(freq), tag or None)

    def del_word(self, word: str | bytes) -> None:
        """As in jieba, the word is split from now on, whether or not it was added."""
        self.add_word(word, 0)

    def get_FREQ(self, k: str, d: int | None = None) -> int | None:
        """The frequency that the user gave to the word `k`, or else `d`."""
        return self.model.frequencies.get(k, d)

    def suggest_freq(self, segment: str | bytes | Sequence[str], tune: bool = False) -> int:
        """A frequency that joins a string, or 0 to split a tuple. `tune` also sets it."""
        if isinstance(segment, str | bytes):
            frequency = self.get_FREQ(word := as_text(segment)) or 1
        else:
            word, frequency = "".join(map(as_text, segment)), 0
        if tune:
            self.add_word(word, frequency)
        return frequency


def _sliced(text: str, spans: np.ndarray) -> list[Span]:
    return [(text[start:end], start, end) for start, end in zip(*spans.tolist(), strict=True)]


def _with_space_spans(text: str, spans: list[Span]) -> list[Span]:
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
