"""jieba's part-of-speech interface."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from jiexi.compat.jieba.tokenizer import Tokenizer, as_text, check_mode, shared, with_spaces

# Programs filter on jieba's names for punctuation and foreign words.
_JIEBA_TAGS = {"w": "x", "nx": "eng"}
_JIEBA_TAGS |= {tag: tag.lower() for tag in ("Ag", "Bg", "Dg", "Mg", "Ng", "Rg", "Tg", "Vg", "Yg")}


@dataclass(order=True, unsafe_hash=True, slots=True, repr=False)
class pair:
    word: str
    flag: str

    def __iter__(self) -> Iterator[str]:
        return iter((self.word, self.flag))

    def __repr__(self) -> str:
        return f"pair({self.word!r}, {self.flag!r})"

    def __str__(self) -> str:
        return f"{self.word}/{self.flag}"


class POSTokenizer:
    def __init__(self, tokenizer: Tokenizer | None = None) -> None:
        self.tokenizer = tokenizer or Tokenizer()

    def __getattr__(self, name: str) -> Any:
        if name in ("add_word", "del_word", "initialize", "load_userdict", "suggest_freq"):
            return getattr(self.tokenizer, name)
        raise AttributeError(f"jiexi's POSTokenizer does not support {name!r}")

    def lcut(self, sentence: str | bytes, HMM: bool = True, use_paddle: bool = False) -> list[pair]:
        check_mode(hmm=HMM, use_paddle=use_paddle)
        text = as_text(sentence)
        tagged = self.tokenizer.nlp.tag(text)
        flags = (_JIEBA_TAGS.get(tag, tag) for _, tag in tagged)
        words = with_spaces(text, [word for word, _ in tagged])
        return [pair(word, "x" if word.isspace() else next(flags)) for word in words]

    def cut(self, *args: Any, **kwargs: Any) -> Iterator[pair]:
        return (item for item in self.lcut(*args, **kwargs))


dt = POSTokenizer(shared)
cut = dt.cut
lcut = dt.lcut
initialize = shared.initialize
