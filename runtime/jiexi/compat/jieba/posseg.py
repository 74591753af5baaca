"""jieba's part-of-speech interface."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from jiexi.compat.jieba.tokenizer import Tokenizer, as_text, shared, with_spaces

# Programs filter on jieba's names for punctuation and foreign words.
_JIEBA_TAGS = {"w": "x", "nx": "eng"}
_JIEBA_TAGS |= {tag: tag.lower() for tag in ("Ag", "Bg", "Dg", "Mg", "Ng", "Rg", "Tg", "Vg", "Yg")}
_PADDLE_TAGS = _JIEBA_TAGS | {"w": "w", "nr": "PER", "ns": "LOC", "nt": "ORG", "t": "TIME"}


def flag_of(tag: str) -> str:
    """jieba's name for one of the model's tags."""
    return _JIEBA_TAGS.get(tag, tag)


@dataclass(order=True, unsafe_hash=True, slots=True, repr=False)
class pair:
    """A word and its tag.

    >>> word, flag = pair("音乐", "n")
    """

    word: str
    flag: str

    def __iter__(self) -> Iterator[str]:
        return iter((self.word, self.flag))

    def __repr__(self) -> str:
        return f"pair({self.word!r}, {self.flag!r})"

    def __str__(self) -> str:
        return f"{self.word}/{self.flag}"

    def encode(self, arg: str) -> bytes:
        """`word/flag` in the encoding `arg`."""
        return str(self).encode(arg)


class POSTokenizer:
    """Tags the words of a `Tokenizer`, whose other calls it passes on.

    >>> POSTokenizer().lcut("喜欢音乐")
    [pair('喜欢', 'v'), pair('音乐', 'n')]
    """

    def __init__(self, tokenizer: Tokenizer | None = None) -> None:
        self.tokenizer = tokenizer or Tokenizer()

    def __getattr__(self, name: str) -> Any:
        if name in ("tokenizer", "cut_for_search", "lcut_for_search", "tokenize"):
            raise AttributeError(f"a POSTokenizer has no {name}")
        return getattr(self.tokenizer, name)

    def lcut(self, sentence: str | bytes, HMM: bool = True, use_paddle: bool = False) -> list[pair]:
        """Each token with its tag. `use_paddle` gives that mode's PER, LOC, ORG, TIME and w."""
        text, nlp = as_text(sentence), self.tokenizer.nlp
        if HMM or use_paddle or not text.strip():
            tagged = nlp.tag(text)
            tags = [tag for _, tag in tagged]
            words = with_spaces(text, [word for word, _ in tagged])
        else:
            words = self.tokenizer.lcut(text, HMM=False)
            given = nlp.from_words([[word for word in words if not word.isspace()]])
            tags = [str(token.pos) for token in given]
        names = _PADDLE_TAGS if use_paddle else _JIEBA_TAGS
        flags = (names.get(tag, tag) for tag in tags)
        return [pair(word, "x" if word.isspace() else next(flags)) for word in words]

    def cut(self, *args: Any, **kwargs: Any) -> Iterator[pair]:
        """`lcut` as a generator."""
        return (item for item in self.lcut(*args, **kwargs))


dt = POSTokenizer(shared)
cut = dt.cut
lcut = dt.lcut
initialize = shared.initialize
