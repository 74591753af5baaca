"""What a relation model gives."""

from dataclasses import dataclass, field

from jiexi.relations.examples import Span


@dataclass(frozen=True)
class Relation:
    """A label for two spans of a text, each given as (start, end) and as a string.

    In a label with a direction, e1 is `head`. In a fact, `head` is the subject. `score` is the
    label's probability, and `scores` has that of every label.

    >>> import jiexi
    >>> found = jiexi.load_relations().classify("A heater caused the fire.", (2, 8), (20, 24))
    >>> found.head_text, found.label, found.tail_text
    ('heater', 'Cause-Effect(e1,e2)', 'fire')
    """

    label: str
    score: float
    head: Span
    tail: Span
    head_text: str
    tail_text: str
    scores: dict[str, float] = field(repr=False, hash=False)

    def shifted(self, offset: int) -> "Relation":
        """The same relation in a longer text, in which this one's text starts at `offset`."""
        head, tail = ((start + offset, end + offset) for start, end in (self.head, self.tail))
        return Relation(
            self.label, self.score, head, tail, self.head_text, self.tail_text, self.scores
        )
