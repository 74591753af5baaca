"""A text's sentences and tokens, as views of its batch's arrays."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count, pairwise, repeat

import numpy as np

from jiexi.document.columns import Columns
from jiexi.document.tagsets import upos_of
from jiexi.errors import ModelError
from jiexi.text.sentences import sentence_ends


class AnalysedText:
    """The part of a Doc that its sentences and tokens read."""

    text: str
    _columns: Columns
    _own: slice  # the text's tokens, among those of its batch's columns
    _tokens: list["Token"] | None = None

    def __len__(self) -> int:
        return self._own.stop - self._own.start

    def __iter__(self) -> Iterator["Token"]:
        return iter(self.tokens)

    def __getitem__(self, index: int) -> "Token":
        return self.tokens[index]

    @property
    def tokens(self) -> list["Token"]:
        """The words and punctuation marks in text order. Whitespace between them is no token."""
        if self._tokens is None:
            columns, own = self._columns, self._own
            starts, ends = columns.starts[own].tolist(), columns.ends[own].tolist()
            self._tokens = list(map(Token, repeat(self), count(), starts, ends))
        return self._tokens

    @cached_property
    def sentences(self) -> list["Sentence"]:
        """The sentences in text order. Every token is in exactly one."""
        return [Sentence(self, self.tokens[a:b]) for a, b in pairwise(self._firsts)]

    @cached_property
    def _firsts(self) -> list[int]:
        """The index of each sentence's first token, then the number of tokens."""
        columns, own = self._columns, self._own
        if columns.sentence_starts is not None:
            return [*columns.sentence_starts[own].nonzero()[0].tolist(), len(self)]
        if not len(self):
            return [0]
        breaks = np.array(sentence_ends(self.text))
        firsts = columns.starts[own].searchsorted(breaks)
        return sorted({0, *firsts[columns.ends[own][firsts - 1] <= breaks].tolist(), len(self)})

    @cached_property
    def _ids(self) -> list[int]:
        return [i for a, b in pairwise(self._firsts) for i in range(1, b - a + 1)]

    @cached_property
    def _tags(self) -> Sequence[str | None]:
        tags, names = self._columns.tags, self._columns.tag_names
        if tags is None:
            return [None] * len(self)
        return [names[tag] for tag in tags[self._own].tolist()]

    @cached_property
    def _arcs(self) -> list[tuple[int, str]]:
        heads, deprels = self._columns.heads, self._columns.deprels
        if heads is None or deprels is None:
            if not len(self):
                return []
            raise ModelError(
                "this Doc has no dependency trees; use jiexi.parse, or the model zh-ud"
            )
        names = map(self._columns.deprel_names.__getitem__, deprels[self._own].tolist())
        return list(zip(heads[self._own].tolist(), names, strict=True))

    @cached_property
    def _children(self) -> list[list["Token"]]:
        children: list[list[Token]] = [[] for _ in self.tokens]
        for token in self.tokens:
            if head := token.head:
                children[head.index].append(token)
        return children


class Sentence:
    """One of `doc.sentences`. It can be iterated like its list of `tokens`.

    `start` and `end` are its offsets in `doc.text`.

    >>> import jiexi
    >>> sentence = jiexi.parse("你好！他喜欢音乐。").sentences[1]
    >>> sentence.text, sentence.start, sentence.end, sentence.root
    ('他喜欢音乐。', 3, 9, Token('喜欢'))
    """

    __slots__ = ("doc", "end", "start", "tokens")

    def __init__(self, doc: AnalysedText, tokens: list["Token"]) -> None:
        self.doc, self.tokens = doc, tokens
        self.start, self.end = tokens[0].start, tokens[-1].end

    def __repr__(self) -> str:
        return f"Sentence({self.text!r})"

    def __len__(self) -> int:
        return len(self.tokens)

    def __iter__(self) -> Iterator["Token"]:
        return iter(self.tokens)

    @property
    def text(self) -> str:
        """The sentence as it was written, from its first token to its last."""
        return self.doc.text[self.start : self.end]

    @property
    def is_parsed(self) -> bool:
        """Whether its tokens have heads and relations."""
        return self.doc._columns.heads is not None

    @property
    def root(self) -> "Token":
        """The token that depends on no other. Raises ModelError if the text was not parsed."""
        return next(token for token in self.tokens if token.head_id == 0)


class Token:
    """A word or a punctuation mark. It is `doc.tokens[index]`, and spells `doc.text[start:end]`.

    `head`, `head_id`, `deprel`, `children` and `subtree` raise ModelError if the text was not
    parsed.

    >>> import jiexi
    >>> token = jiexi.parse("他喜欢音乐")[2]
    >>> token.text, token.start, token.end, token.upos
    ('音乐', 3, 5, 'NOUN')
    >>> token.deprel, token.head, token.head.children
    ('obj', Token('喜欢'), [Token('他'), Token('音乐')])
    """

    __slots__ = ("doc", "end", "index", "start")

    def __init__(self, doc: AnalysedText, index: int, start: int, end: int) -> None:
        self.doc, self.index, self.start, self.end = doc, index, start, end

    def __repr__(self) -> str:
        return f"Token({self.text!r})"

    @property
    def text(self) -> str:
        """The token as it was written."""
        return self.doc.text[self.start : self.end]

    @property
    def pos(self) -> str | None:
        """The part of speech, as the model or the dictionary tags it. None if only cut."""
        return self.doc._tags[self.index]

    @property
    def upos(self) -> str | None:
        """`pos` as a Universal tag, such as NOUN, or X if none fits. None if only cut."""
        return (pos := self.pos) and upos_of(pos)

    @property
    def id(self) -> int:
        """The token's number in its sentence, from 1."""
        return self.doc._ids[self.index]

    @property
    def head_id(self) -> int:
        """The head's `id`, or 0 at the root."""
        return self.doc._arcs[self.index][0]

    @property
    def deprel(self) -> str:
        """Its relation to its head, such as "nsubj" for a subject or "obj" for an object."""
        return self.doc._arcs[self.index][1]

    @property
    def head(self) -> "Token | None":
        """The token that this one depends on, or None at the root."""
        head_id = self.head_id
        return self.doc.tokens[self.index + head_id - self.id] if head_id else None

    @property
    def children(self) -> list["Token"]:
        """The tokens that depend on this one, in text order."""
        return list(self.doc._children[self.index])

    @property
    def subtree(self) -> list["Token"]:
        """This token and all below it, in text order."""
        found = [self]
        for token in found:
            found += self.doc._children[token.index]
        return sorted(found, key=lambda token: token.index)
