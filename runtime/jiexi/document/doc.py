"""An analysed text, its names, and the ways to write it out."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from operator import attrgetter
from typing import Any

from jiexi.document import conllu, drawing
from jiexi.document.columns import Columns
from jiexi.document.highlighting import highlighted
from jiexi.document.tokens import AnalysedText
from jiexi.errors import ModelError


@dataclass(frozen=True)
class Entity:
    """A name, a date or an amount: `doc.text[start:end]`, and what kind of thing it is.

    The shipped models' labels are PER, LOC, ORG, WORK, DATE, TIME, MONEY and PERCENT.

    >>> import jiexi
    >>> jiexi.load("zh")("我在上海").entities
    [Entity(text='上海', start=2, end=4, label='LOC')]
    """

    text: str
    start: int
    end: int
    label: str


# From texts and their tokens to the names of each text.
NameFinder = Callable[[list[str], Columns], list[list[Entity]]]


class Doc(AnalysedText):
    """A text and what was found in it."""

    _entities: list[Entity] | None = None

    def __init__(self, text: str, columns: Columns, own: slice, finder: NameFinder | None) -> None:
        """The text's tokens are the slice `own` of its batch's columns."""
        self.text, self._columns, self._own, self._finder = text, columns, own, finder

    def __getstate__(self) -> dict[str, Any]:
        """Without the rest of its batch."""
        columns = self._columns.of_tokens(self._own)
        return {**vars(self), "_columns": columns, "_own": slice(0, len(self))}

    def __repr__(self) -> str:
        return f"Doc({self.text!r})"

    @property
    def entities(self) -> list[Entity]:
        """The names, titles, dates and amounts in text order, found when first asked for."""
        if self._entities is None:
            if self._finder is None:
                raise ModelError("this model gives no names; use zh")
            (self._entities,) = self._finder([self.text], self._columns.of_tokens(self._own))
        return self._entities

    @entities.setter
    def entities(self, found: list[Entity]) -> None:
        self._entities = found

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

    def to_html(self) -> str:
        """The text as a piece of HTML, with each of its entities highlighted and labelled.

        Raises ModelError if the model gives no names.

        >>> import jiexi
        >>> "LOC</small></mark>" in jiexi.load("zh")("我在上海").to_html()
        True
        """
        return highlighted(self.text, [(e.start, e.end, e.label) for e in self.entities])

    def _repr_html_(self) -> str | None:
        """A notebook prefers HTML to SVG, so a parsed Doc puts its trees under its names."""
        if self._columns.heads is None:
            return self.to_html() if self._finder else None
        return None if self._entities is None else self.to_html() + self.to_svg()

    def _repr_svg_(self) -> str | None:
        return self.to_svg() if self._columns.heads is not None else None
