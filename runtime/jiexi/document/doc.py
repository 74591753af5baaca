"""An analysed text, its names, and the ways to write it out."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from operator import attrgetter
from typing import Any

from jiexi.document import conllu
from jiexi.document.columns import Columns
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
    """A text and what was found in it. Get one by calling a Pipeline, or from `jiexi.parse`.

    `text` is the text as it was given. A Doc can be indexed and iterated like its list of `tokens`.

    >>> import jiexi
    >>> doc = jiexi.load("zh")("他喜欢音乐。我也喜欢。")
    >>> doc[1], doc[1].pos, len(doc)
    (Token('喜欢'), 'v', 8)
    >>> doc.sentences
    [Sentence('他喜欢音乐。'), Sentence('我也喜欢。')]
    """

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
        """The names, titles, dates and amounts in text order, found when first asked for.

        Raises ModelError if the model gives no names.
        """
        if self._entities is None:
            if self._finder is None:
                raise ModelError("this model gives no names; use zh")
            (self._entities,) = self._finder([self.text], self._columns.of_tokens(self._own))
        return self._entities

    @entities.setter
    def entities(self, found: list[Entity]) -> None:
        self._entities = found

    def to_conllu(self, *, id_prefix: str = "") -> str:
        """The Doc as CoNLL-U, the format of treebanks, with a row of ten fields for each token.

        Each sentence's `sent_id` is `id_prefix` and then its number, counted from 1.

        >>> import jiexi
        >>> jiexi.parse("他喜欢音乐").to_conllu(id_prefix="a-").splitlines()[:2]
        ['# sent_id = a-1', '# text = 他喜欢音乐']
        """
        numbered = enumerate(self.sentences, 1)
        return "".join(conllu.format_sentence(s, f"{id_prefix}{i}") for i, s in numbered)

    def to_dict(self) -> dict[str, Any]:
        """The Doc as plain lists and dicts, ready for JSON, with the fields that were computed.

        The keys are "text", "tokens", "sentences" and, once they have been found, "entities".

        >>> import jiexi
        >>> jiexi.load("zh")("音乐").to_dict()["tokens"]
        [{'text': '音乐', 'start': 0, 'end': 2, 'pos': 'n', 'upos': 'NOUN'}]
        """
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
        """An SVG image of the trees as arcs over their words, one sentence below the other.

        Raises ModelError if the text was not parsed.

        >>> import jiexi
        >>> jiexi.parse("他喜欢音乐").to_svg()[:4]
        '<svg'
        """
        from jiexi.document import drawing  # on first use, for a faster start

        return drawing.svg(self.sentences)

    def to_tree(self) -> str:
        """The trees drawn in text, for a terminal. Raises ModelError if the text was not parsed.

        >>> import jiexi
        >>> print(jiexi.parse("他喜欢音乐").to_tree(), end="")
        2 喜欢     VERB   root
        1 ├─ 他    PRON   nsubj
        3 └─ 音乐  NOUN   obj
        """
        from jiexi.document import drawing

        return "\n".join(map(drawing.tree, self.sentences))

    def to_html(self) -> str:
        """The text as a piece of HTML, with each of its entities highlighted and labelled.

        Raises ModelError if the model gives no names.

        >>> import jiexi
        >>> "LOC</small></mark>" in jiexi.load("zh")("我在上海").to_html()
        True
        """
        from jiexi.document.highlighting import highlighted

        return highlighted(self.text, [(e.start, e.end, e.label) for e in self.entities])

    def _repr_html_(self) -> str | None:
        """A notebook prefers HTML to SVG, so a parsed Doc puts its trees under its names."""
        if self._columns.heads is None:
            return self.to_html() if self._finder else None
        return None if self._entities is None else self.to_html() + self.to_svg()

    def _repr_svg_(self) -> str | None:
        return self.to_svg() if self._columns.heads is not None else None
