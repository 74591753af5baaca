"""An analysed text, with its sentences and tokens as views of arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import count, pairwise, repeat
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from jiexi import conllu
from jiexi.columns import Columns
from jiexi.errors import ModelError
from jiexi.parsing import drawing
from jiexi.tagging.tagsets import upos_of
from jiexi.text.sentences import sentence_ends

if TYPE_CHECKING:
    from jiexi.tagging.entities import EntityFinder


@dataclass(frozen=True)
class Entity:
    """A name. `label` is PER, LOC or ORG."""

    text: str
    start: int
    end: int
    label: str


class Doc:
    """A text and what was found in it."""

    _entities: list[Entity] | None = None
    _tokens: list["Token"] | None = None

    def __init__(
        self, text: str, columns: Columns, own: slice, finder: "EntityFinder | None"
    ) -> None:
        """The text's tokens are the slice `own` of its batch's columns."""
        self.text, self._columns, self._own, self._finder = text, columns, own, finder

    def __getstate__(self) -> dict[str, Any]:
        """Without the rest of its batch."""
        columns = self._columns.of_tokens(self._own)
        return {**vars(self), "_columns": columns, "_own": slice(0, len(self))}

    def __repr__(self) -> str:
        return f"Doc({self.text!r})"

    def __len__(self) -> int:
        return self._own.stop - self._own.start

    def __iter__(self) -> Iterator["Token"]:
        return iter(self.tokens)

    def __getitem__(self, index: int) -> "Token":
        return self.tokens[index]

    @property
    def tokens(self) -> list["Token"]:
        if self._tokens is None:
            columns, own = self._columns, self._own
            starts, ends = columns.starts[own].tolist(), columns.ends[own].tolist()
            self._tokens = list(map(Token, repeat(self), count(), starts, ends))
        return self._tokens

    @cached_property
    def sentences(self) -> list["Sentence"]:
        return [Sentence(self, self.tokens[a:b]) for a, b in pairwise(self._firsts)]

    @property
    def entities(self) -> list[Entity]:
        """The names of people, places and organisations, found when first asked for."""
        if self._entities is None:
            if self._finder is None:
                raise ModelError("this model gives no names; use zh")
            self._finder.annotate([self])
        return self._entities or []

    def set_entities(self, spans: Sequence[tuple[int, int, str]]) -> None:
        """Set the names, as (start, end, label)."""
        self._entities = [Entity(self.text[a:b], a, b, label) for a, b, label in spans]

    def to_conllu(self, *, id_prefix: str = "") -> str:
        """CoNLL-U. Each `sent_id` is `id_prefix` and the sentence's number, from 1."""
        numbered = enumerate(self.sentences, 1)
        return "".join(conllu.format_sentence(s, f"{id_prefix}{i}") for i, s in numbered)

    def to_dict(self) -> dict[str, Any]:
        """Plain lists and dicts, with the fields that were computed."""
        fields = ["text", "start", "end"]
        fields += ["pos", "upos"] if self._columns.tags is not None else []
        fields += ["id", "head_id", "deprel"] if self._columns.heads is not None else []
        read = attrgetter(*fields)
        result = {
            "text": self.text,
            "tokens": [dict(zip(fields, read(token), strict=True)) for token in self.tokens],
            "sentences": [{"start": s.start, "end": s.end} for s in self.sentences],
        }
        if self._entities is not None:
            result["entities"] = [asdict(entity) for entity in self._entities]
        return result

    def to_svg(self) -> str:
        """The trees as arcs over their words, one sentence below the other."""
        return drawing.svg(self.sentences)

    def to_tree(self) -> str:
        """The trees drawn in text, for a terminal."""
        return "\n".join(map(drawing.tree, self.sentences))

    def _repr_svg_(self) -> str | None:
        return self.to_svg() if self._columns.heads is not None else None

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
    """A run of tokens."""

    __slots__ = ("doc", "end", "start", "tokens")

    def __init__(self, doc: Doc, tokens: list["Token"]) -> None:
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
        return self.doc.text[self.start : self.end]

    @property
    def is_parsed(self) -> bool:
        return self.doc._columns.heads is not None

    @property
    def root(self) -> "Token":
        return next(token for token in self.tokens if token.head_id == 0)


class Token:
    """A word: `doc.text[start:end]`, and `doc.tokens[index]`."""

    __slots__ = ("doc", "end", "index", "start")

    def __init__(self, doc: Doc, index: int, start: int, end: int) -> None:
        self.doc, self.index, self.start, self.end = doc, index, start, end

    def __repr__(self) -> str:
        return f"Token({self.text!r})"

    @property
    def text(self) -> str:
        return self.doc.text[self.start : self.end]

    @property
    def pos(self) -> str | None:
        """The model's own tag, or the dictionary's. None if the text was only cut."""
        return self.doc._tags[self.index]

    @property
    def upos(self) -> str | None:
        """The Universal tag."""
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
