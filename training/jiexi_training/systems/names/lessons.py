"""Turn a corpus's sentences into what each says of its characters, which is seldom everything.

A character's target is a number that stands for a set of allowed states. Targets are kept as the
code points of a string, so that they can be cut and joined exactly as the text is.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from jiexi.document.tagsets import NAME_OF_TAG, OUTSIDE, QUANTITIES, upos_of
from jiexi.tagging.lattice import B, E, M, S
from jiexi_training.corpora.examples import Example
from jiexi_training.corpora.names import Name
from jiexi_training.systems.names.patterns import quantities, titles

DERIVED = (*QUANTITIES, "WORK")  # the labels that the patterns give
NO_NAME = chr(0)  # the target of a character that is outside every name

# What a word's part of speech says of the names around it.
_PERSON, _PLACE, _PROPER, _COMMON, _FUNCTION = _HINTS = range(5)
_FUNCTION_WORDS = ("ADP", "ADV", "AUX", "CCONJ", "SCONJ", "PRON", "PUNCT")
_TITLE_MARKS = "《》 "


class Lesson(NamedTuple):
    text: str
    targets: str  # for the head `main`
    names: Sequence[Name] = ()
    word_targets: str = ""  # for another head: 4 * the word's tag + the position in the word

    def spliced(self, start: int, end: int, text: str, targets: str) -> "Lesson":
        """With other text and targets in the place of a stretch. It no longer lists its names."""
        return Lesson(
            self.text[:start] + text + self.text[end:],
            self.targets[:start] + targets + self.targets[end:],
        )


def spelt(first: int, length: int) -> str:
    """The positions in a word or a name, as the four numbers from `first`."""
    if length == 1:
        return chr(first + S)
    return chr(first + B) + chr(first + M) * (length - 2) + chr(first + E)


class Targets:
    """The sets of states. State 0 is outside, and then each label has its four positions."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = list(labels)
        self._of_states = np.array([OUTSIDE, *np.repeat(self.labels, 4)])
        self.allowed = list(np.eye(len(self._of_states), dtype=bool))  # each state by itself
        self.anything = self._add(np.ones(len(self._of_states), bool))
        self._hints = len(self.allowed)
        for hint in _HINTS:
            for position in range(4):
                self._add(self._hinted(hint, position))

    def outside(self, spoken: Collection[str]) -> str:
        """The target between the names of a corpus that only speaks of some labels."""
        return self._add(~np.isin(self._of_states, list(spoken)))

    def name(self, label: str, length: int) -> str:
        return spelt(1 + 4 * self.labels.index(label), length)

    def word(self, tag: str, length: int) -> str:
        """The targets of a word, in a corpus that has parts of speech and no names."""
        if (label := NAME_OF_TAG.get(tag)) is not None:
            hint = _PERSON if label == "PER" else _PLACE
        elif tag == "j" or upos_of(tag) in ("PROPN", "X"):  # j is an abbreviation
            hint = _PROPER
        else:
            hint = _FUNCTION if upos_of(tag) in _FUNCTION_WORDS else _COMMON
        return spelt(self._hints + 4 * hint, length)

    def _hinted(self, hint: int, position: int) -> np.ndarray:
        labels, places = self._of_states, (np.arange(len(self._of_states)) - 1) % 4
        outside = labels == OUTSIDE
        allowed = ~np.isin(labels, DERIVED)
        if hint in (_PERSON, _PLACE):
            allowed &= ~outside & ((places & ~position) == 0)  # a name does not cut the word
        if hint in (_PLACE, _COMMON):
            allowed &= labels != "PER"
        if hint == _FUNCTION:
            allowed &= outside | (places == M) | (places == E)
        return allowed if allowed.any() else outside

    def _add(self, allowed: np.ndarray) -> str:
        self.allowed.append(allowed)
        return chr(len(self.allowed) - 1)


def names_of(example: Example) -> list[Name]:
    spans = zip(example.spans.T.tolist(), example.tags or [], strict=True)
    return [(start, end, tag) for (start, end), tag in spans if tag != OUTSIDE]


def from_names(
    text: str, names: Sequence[Name], targets: Targets, outside: str, folded: str | None
) -> Lesson:
    """With the `folded` text, the patterns add their labels. A title hides the names inside it."""
    own = [outside] * len(text)
    if folded is not None:
        names = [
            name for name in (_without_marks(text, *name) for name in names) if name[0] < name[1]
        ]
        for title in titles(text):
            if not any(start <= title[0] and title[1] <= end for start, end, _ in names):
                names = [name for name in names if not overlaps(*name[:2], [title])] + [title]
        for start, end, label, sure in quantities(folded):
            if not sure:
                own[start:end] = targets.anything * (end - start)
            elif not overlaps(start, end, names):
                names.append((start, end, label))
    return _lesson(text, own, names, targets)


def from_words(example: Example, targets: Targets, tags: dict[str, int], folded: str) -> Lesson:
    """A match of the patterns counts if it is made of whole words, none of which is a name.

    A doubtful one must also begin with a time word, or for money with a number.
    """
    text, (starts, ends) = example.text, example.spans.tolist()
    own, word_targets = [targets.anything] * len(text), ["\0"] * len(text)
    for start, end, tag in zip(starts, ends, own_tags := example.tags or [], strict=True):
        own[start:end] = targets.word(tag, end - start)
        word_targets[start:end] = spelt(4 * tags[tag], end - start)
    names = list(titles(text))
    for start, end, label, sure in quantities(folded):
        if start not in starts or end not in ends:
            if sure:
                own[start:end] = targets.anything * (end - start)
            continue
        inside = own_tags[starts.index(start) : ends.index(end) + 1]
        if overlaps(start, end, names) or any(tag in NAME_OF_TAG for tag in inside):
            continue
        if sure or inside[0] == ("m" if label == "MONEY" else "t"):
            names.append((start, end, label))
        elif inside[0].isupper():  # Universal tags do not tell time words from others
            own[start:end] = targets.anything * (end - start)
    return _lesson(text, own, names, targets)._replace(word_targets="".join(word_targets))


def _lesson(text: str, own: list[str], names: Sequence[Name], targets: Targets) -> Lesson:
    for start, end, label in names:
        own[start:end] = targets.name(label, end - start)
    return Lesson(text, "".join(own), sorted(names))


def overlaps(start: int, end: int, names: Sequence[Name]) -> bool:
    return any(first < end and start < last for first, last, _ in names)


def _without_marks(text: str, start: int, end: int, label: str) -> Name:
    name = text[start:end]
    if label != "WORK":
        return start, end, label
    return end - len(name.lstrip(_TITLE_MARKS)), start + len(name.rstrip(_TITLE_MARKS)), label
