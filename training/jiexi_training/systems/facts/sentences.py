"""The sentences that a facts network learns from: what is known of each, and variants of them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from jiexi.relations.facts import sentence_spans
from jiexi.relations.proposals import WIDEST
from jiexi_training.corpora.triples import FactExample, Triple

_MOST_MENTIONS = 3
# The verbs that can be denied: 是 by 不, and the others by 没有 and its like.
_VERB = re.compile(
    "(?<![不但可还就都也于的便则])(?:是|(?:毕业|就读|出生|成立)于|[出参主]演(?=[了过的]?[电《])"
    "|(?:执导|创办|创立|获得|演唱|主持)[了过]|担任|嫁给|改编自)"
)
_PAUSE = re.compile("[，,。；;]")


class Sentence(NamedTuple):
    text: str
    triples: tuple[Triple, ...]
    known: np.ndarray  # [n_labels]: whether all its facts with that label are among the triples
    complete: bool  # whether a span that is in none of the triples is wrong

    def mentions(self) -> dict[str, list[int]]:
        """Where each head and tail starts. One inside another counts only if it has no other."""
        strings = dict.fromkeys(s for head, _, tail in self.triples for s in (head, tail))
        starts = {s: [m.start() for m in re.finditer(re.escape(s), self.text)] for s in strings}
        for string, own in starts.items():
            longer = [(a, a + len(s)) for s in strings if s != string for a in starts[s]]
            free = [i for i in own if not any(a <= i <= b - len(string) for a, b in longer)]
            starts[string] = (free or own)[:_MOST_MENTIONS]
        return starts


def labelled(examples: Sequence[FactExample], labels: Sequence[str]) -> list[Sentence]:
    """A corpus speaks of the labels that it has, and a partly labelled row only of its own."""
    sentences = []
    of_corpus = np.isin(labels, list({t.label for example in examples for t in example.triples}))
    for text, triples, complete in examples:
        known = of_corpus if complete else np.isin(labels, [t.label for t in triples])
        usable = [t for t in triples if t.label in labels and t.head != t.tail]
        usable = [t for t in usable if 0 < len(t.head) <= WIDEST and 0 < len(t.tail) <= WIDEST]
        for start, end in sentence_spans(text):
            own = text[start:end]
            inside = tuple(t for t in usable if t.head in own and t.tail in own)
            if inside or complete:
                sentences.append(Sentence(own, inside, known, complete))
    return sentences


class Negatives:
    """Sentences of unlabelled text, which state no relation that they have no cue for."""

    def __init__(self, lines: list[str], labels: Sequence[str], cues: Mapping[str, str]) -> None:
        self._lines = lines
        self._cues = [re.compile(cues.get(label, re.escape(label))) for label in labels]

    def draw(self, count: int, rng: np.random.Generator) -> list[str]:
        texts: list[str] = []
        for index in rng.permutation(len(self._lines)):
            if len(texts) >= count:
                break
            line = self._lines[index]
            spans = list(sentence_spans(line))
            texts += [line[slice(*spans[i])] for i in rng.permutation(len(spans))[:4]]
        return texts[:count]

    def sentence(self, text: str) -> Sentence:
        known = np.array([not cue.search(text) for cue in self._cues])
        return Sentence(text, (), known, bool(known.all()))


def denied(sentence: Sentence, rng: np.random.Generator) -> Sentence:
    """A clause that states facts, with its verb negated. The corpora deny nothing."""
    for clause in _PAUSE.split(sentence.text):
        verbs = list(_VERB.finditer(clause))
        inside = [t for t in sentence.triples if t.head in clause and t.tail in clause]
        if len(verbs) == 1 and inside:
            before, verb, after = clause.partition(verbs[0][0])
            if all((t.head in before) != (t.tail in before) for t in inside):
                ways = (
                    ["不是", "并不是", "并非"] if verb == "是" else ["没有", "并未", "从未", "并非"]
                )
                verb = rng.choice(ways) + verb.rstrip("是了")
                return Sentence(before + verb + after, (), sentence.known, False)
    return sentence


class Swapper:
    """Replaces spans by others of the same role, so that the context is learnt and not the name."""

    def __init__(self, sentences: Iterable[Sentence], chance: float) -> None:
        self._chance = chance
        self._fillers: dict[tuple[str, int], list[str]] = defaultdict(list)
        for sentence in sentences:
            for triple in sentence.triples:
                for side in (0, 2):
                    self._fillers[triple.label, side].append(triple[side])

    def __call__(self, sentence: Sentence, rng: np.random.Generator) -> Sentence:
        roles = {t[side]: (t.label, side) for t in sentence.triples for side in (0, 2)}
        text, new = sentence.text, {}
        for old, role in roles.items():
            if rng.random() < self._chance and len(old) > 1:
                other = self._fillers[role][rng.integers(len(self._fillers[role]))]
                nested = any(s != old and (s in old or old in s) for s in roles)
                if not nested and other not in text:
                    text, new[old] = text.replace(old, other), other
        triples = [Triple(new.get(h, h), label, new.get(t, t)) for h, label, t in sentence.triples]
        if all(head in text and tail in text for head, _, tail in triples):
            return sentence._replace(text=text, triples=tuple(triples))
        return sentence  # two spans overlapped
