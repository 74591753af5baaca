"""Score a pipeline against gold examples, as the SIGHAN and CoNLL 2018 scorers do.

Words are compared as spans of the text without its whitespace. Scores are percentages,
but for `crossing`, which counts errors per 1,000 gold words.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from jiexi.document.doc import Doc
from jiexi.document.tagsets import OUTSIDE, upos_of
from jiexi.errors import InputError
from jiexi.pipeline.pipeline import Pipeline
from jiexi_training.corpora.examples import Example

Span = tuple[int, int]


class _Word(NamedTuple):
    text: str
    tag: str | None
    head: Span | None
    deprel: str | None


def score(
    nlp: Pipeline,
    gold: Sequence[Example],
    *,
    known_words: Collection[str] | None = None,
    joined: bool = False,
    gold_words: bool = False,
) -> dict[str, float]:
    """Score all that both the model and the gold data have.

    With `joined`, the examples are one running text, which the pipeline splits into sentences.
    """
    tagged = "tag" in nlp.tasks and all(example.tags for example in gold)
    parsed = "parse" in nlp.tasks and all(example.heads for example in gold)
    tasks = ["tag"] * tagged + ["parse"] * parsed
    if "cut" not in nlp.tasks:
        if not all(example.tags and example.heads for example in gold):
            raise InputError(f"{nlp.name} only parses, so the gold data needs tags and trees")
        tags = [example.tags or [] for example in gold]
        docs = [nlp.from_words([example.words for example in gold], tags=tags, tasks=tasks)]
    elif gold_words:
        docs = [nlp.from_words([example.words for example in gold], tasks=tasks)]
    else:
        texts = [running_text(gold)] if joined else [example.text for example in gold]
        docs = list(nlp.pipe(texts, tasks=tasks))
    universal = tagged and all(upos_of(tag) == tag for e in gold for tag in e.tags or [])
    expected = _by_span(gold)
    found = _by_span(e for doc in docs for e in examples_of(doc, universal=universal))
    common = [(expected[span], found[span]) for span in expected.keys() & found.keys()]

    def f1(n_right: int) -> float:
        return percent(2 * n_right, len(expected) + len(found))

    scores = {
        "precision": percent(len(common), len(found)),
        "recall": percent(len(common), len(expected)),
        "word_f1": f1(len(common)),
        "crossing": _crossing(expected, found),
    }
    if known_words is not None:
        unknown = [span for span, word in expected.items() if word.text not in known_words]
        scores["oov_recall"] = percent(sum(span in found for span in unknown), len(unknown))
    if tagged:
        scores["tag_f1"] = f1(sum(a.tag == b.tag for a, b in common))
    if parsed:
        scores["uas"] = f1(sum(a.head == b.head for a, b in common))
        scores["las"] = f1(sum((a.head, a.deprel) == (b.head, b.deprel) for a, b in common))
    return scores


def word_f1(gold: Iterable[Example], found: Iterable[Example]) -> float:
    """For words that come from elsewhere than a pipeline."""
    expected, spans = _by_span(gold).keys(), _by_span(found).keys()
    return percent(2 * len(expected & spans), len(expected) + len(spans))


def crossing(gold: Iterable[Example], found: Iterable[Example]) -> float:
    """Crossing errors per 1,000 gold words, for words that come from elsewhere than a pipeline."""
    return _crossing(_by_span(gold), _by_span(found))


def _crossing(expected: Collection[Span], found: Collection[Span]) -> float:
    """A word crosses if it has a gold boundary inside, and one of its ends is not a gold boundary.

    A word that only joins gold words, or only splits one, does not: standards differ in that.
    """
    boundaries = np.unique(list(expected))  # [n_boundaries]
    edges = np.array(list(found), np.int64).reshape(-1, 2)  # [n_found, 2]
    n_inside = boundaries.searchsorted(edges[:, 1]) - boundaries.searchsorted(edges[:, 0], "right")
    n_crossing = ((n_inside > 0) & ~np.isin(edges, boundaries).all(axis=1)).sum()
    return percent(10 * int(n_crossing), len(expected))


def running_text(examples: Iterable[Example]) -> str:
    """The examples in one line, with a space only where their corpus has one."""
    return "".join(e.text + " " * bool(e.spaces and e.spaces[-1]) for e in examples)


def examples_of(doc: Doc, *, universal: bool = False) -> Iterable[Example]:
    """A Doc's sentences, in the form that corpora are read into."""
    for sentence in doc.sentences:
        example = Example([token.text for token in sentence])
        if sentence.tokens[0].pos is not None:
            example.tags = [str(token.upos if universal else token.pos) for token in sentence]
        if sentence.is_parsed:
            example.heads = [token.head_id for token in sentence]
            example.deprels = [token.deprel for token in sentence]
        yield example


def _by_span(examples: Iterable[Example]) -> dict[Span, _Word]:
    words, end = {}, 0
    for example in examples:
        spans: list[Span] = []
        for word in example.words:
            spans.append((end, end := end + len("".join(word.split()))))
        for i, span in enumerate(spans):
            head = spans[example.heads[i] - 1] if example.heads and example.heads[i] else None
            deprel = example.deprels[i].partition(":")[0] if example.deprels else None
            words[span] = _Word(
                example.words[i], example.tags[i] if example.tags else None, head, deprel
            )
    return words


def name_table(nlp: Pipeline, gold: Sequence[Example]) -> dict[str, tuple[int, int, int]]:
    """For each of the corpus's labels, how many names were right, found and expected.

    A name is right if its span and its label are. A label that the corpus never uses is left out,
    since the corpus does not say where it belongs.
    """
    expected = {
        (i, start, end, tag)
        for i, example in enumerate(gold)
        for (start, end), tag in zip(example.spans.T.tolist(), example.tags or [], strict=True)
        if tag != OUTSIDE
    }
    docs = nlp.pipe([example.text for example in gold], tasks=["entities"])
    found = {(i, e.start, e.end, e.label) for i, doc in enumerate(docs) for e in doc.entities}
    right, given, due = (Counter(n[3] for n in own) for own in (expected & found, found, expected))
    return {label: (right[label], given[label], due[label]) for label in sorted(due)}


def score_names(table: Mapping[str, tuple[int, int, int]]) -> dict[str, float]:
    n_right, n_found, n_expected = map(sum, zip((0, 0, 0), *table.values(), strict=True))
    return {
        "precision": percent(n_right, n_found),
        "recall": percent(n_right, n_expected),
        "name_f1": percent(2 * n_right, n_expected + n_found),
    }


def percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 2) if whole else 0.0
