"""A loaded relation model: the calls that users make."""

from collections.abc import Iterable, Mapping
from typing import Any

from jiexi.bundle.hardware import Hardware
from jiexi.bundle.stages import FactStage, Stage
from jiexi.document.doc import Doc
from jiexi.pipeline.portions import check_not_text
from jiexi.relations.candidates import check_language, is_chinese
from jiexi.relations.examples import Span, checked
from jiexi.relations.extraction import FactModel
from jiexi.relations.pairs import PairModel
from jiexi.relations.relation import Relation


class RelationClassifier:
    """Finds the relations in a text, or classifies the one between two spans of it.

    Get one from `jiexi.load_relations`. `labels` lists what it can give, and `null_label` is the
    one that says that there is no relation, if it has such a label.
    """

    def __init__(self, name: str, stages: Mapping[str, Stage], hardware: Hardware) -> None:
        self.name, self._hardware = name, hardware
        self._model: FactModel | PairModel
        if isinstance(stages["relate"].config, FactStage):
            self._model = FactModel(name, stages)
        else:
            self._model = PairModel(name, stages, hardware)
        self._stages = self._model.stages
        self.labels: tuple[str, ...] = self._model.labels
        self.null_label: str | None = self._model.null_label

    def __reduce__(self) -> tuple[Any, ...]:
        return RelationClassifier, (self.name, self._stages, self._hardware)

    def __repr__(self) -> str:
        return f"<RelationClassifier {self.name}: {len(self.labels)} labels>"

    @property
    def segmenter(self) -> str:
        """The model that this one's segmenter came from; empty if it has no segmenter."""
        return self._model.segmenter

    @property
    def reader(self) -> str:
        """The model with which `extract` finds the names and nouns of a string, if any."""
        return self._model.reader

    @property
    def finds_spans(self) -> bool:
        """Whether the model finds its own spans, as `zh-facts` does, and so needs no `reader`."""
        return isinstance(self._model, FactModel)

    def classify(self, text: str, head: Span, tail: Span) -> Relation:
        """The likeliest relation between two spans of a text, each given as (start, end).

        Raises TypeError if a span is not two integers, and ValueError if it is empty or lies
        outside the text.

        >>> import jiexi
        >>> rel = jiexi.load_relations("en-relations")
        >>> rel.classify("The fire was caused by a heater.", head=(4, 8), tail=(25, 31)).label
        'Cause-Effect(e2,e1)'
        """
        return self._model.classify([checked(text, head, tail)])[0]

    def classify_batch(self, examples: Iterable[tuple[str, Span, Span]]) -> list[Relation]:
        """What `classify` gives, for each of many (text, head, tail) tuples.

        The errors are those of `classify`, and say which example is wrong.

        >>> import jiexi
        >>> examples = [("The fire was caused by a heater.", (4, 8), (25, 31))]
        >>> [found.tail_text for found in jiexi.load_relations().classify_batch(examples)]
        ['heater']
        """
        pairs = []
        for index, example in enumerate(examples):
            try:
                if not isinstance(example, tuple | list) or len(example) != 3:
                    raise TypeError("expected (text, head, tail)")
                pairs.append(checked(*example))
            except (TypeError, ValueError) as error:
                raise type(error)(f"examples[{index}]: {error}") from None
        return self._model.classify(pairs)

    def extract(
        self,
        doc: str | Doc,
        *,
        spans: Iterable[Span] | None = None,
        nouns: bool = False,
        threshold: float = 0.5,
    ) -> list[Relation]:
        """The relations that hold within each sentence of a text.

        >>> import jiexi
        >>> rel = jiexi.load_relations("zh-relations")
        >>> [(r.head_text, r.label) for r in rel.extract("小鸟落在树枝上。", nouns=True)]
        [('小鸟', 'Located')]

        Args:
            doc: A string, or a Doc if you want to choose the pipeline that finds its names.
            spans: The (start, end) spans to pair, in place of those that the model would choose.
            nouns: Pair the nouns as well as the names. `zh-facts` finds its own spans instead,
                and an English model pairs nouns whenever it is given no spans.
            threshold: The least probability of a relation that is returned.

        Returns:
            The relations, sentence by sentence, with offsets in the whole text.

        Raises:
            ModelError: The text is in another language than the model's, or the Doc lacks what
                the model needs.
            TypeError, ValueError: A span is malformed, or the threshold is not from 0 to 1.
        """
        _check_threshold(threshold)
        check_language(_text_of(doc), self.name, chinese=self._model.chinese)
        return self._model.extract([doc], spans, nouns, threshold)[0]

    def extract_batch(
        self, texts: Iterable[str | Doc], *, nouns: bool = False, threshold: float = 0.5
    ) -> list[list[Relation]]:
        """`extract` for many strings or Docs, much faster than one by one.

        A text in another language than the model's has no relations, and raises no error.

        >>> import jiexi
        >>> rel = jiexi.load_relations("zh-relations")
        >>> [len(own) for own in rel.extract_batch(["小鸟落在树枝上。", "天黑了。"], nouns=True)]
        [1, 0]
        """
        check_not_text(texts)
        if isinstance(texts, Doc):
            raise TypeError("expected an iterable of texts, not one Doc: pass [doc]")
        _check_threshold(threshold)
        items, foreign = list(texts), not self._model.chinese
        suits = [is_chinese(_text_of(item)) is not foreign for item in items]
        own = [item for item, kept in zip(items, suits, strict=True) if kept]
        found = iter(self._model.extract(own, None, nouns, threshold))
        return [next(found) if kept else [] for kept in suits]


def _text_of(item: object) -> str:
    if not isinstance(item, str | Doc):
        raise TypeError(f"expected a str or a Doc, not {type(item).__name__}")
    return item if isinstance(item, str) else item.text


def _check_threshold(threshold: float) -> None:
    if not 0 <= threshold <= 1:
        raise ValueError(f"threshold must be between 0 and 1, not {threshold}")
