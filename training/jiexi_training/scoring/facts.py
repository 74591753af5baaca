"""Score the triples found in raw text against a corpus's, as exact strings."""

from collections import Counter
from collections.abc import Iterable, Sequence

from jiexi.relations.relation import Relation
from jiexi_training.corpora.triples import FactExample, Triple


def triple_table(
    gold: Sequence[FactExample], found: Sequence[Iterable[Relation]]
) -> dict[str, tuple[int, int, int]]:
    """For each relation that the corpus has: how many triples are right, found and expected.

    A triple counts once in a text. The corpus does not say whether other relations hold, and
    a partly labelled sentence speaks only of the relations that it has.
    """
    right, n_found, n_gold = Counter[str](), Counter[str](), Counter[str]()
    for example, relations in zip(gold, found, strict=True):
        own = {Triple(r.head_text, r.label, r.tail_text) for r in relations}
        labels = [triple.label for triple in example.triples]
        n_gold.update(labels)
        n_found.update(t.label for t in own if example.complete or t.label in labels)
        right.update(triple.label for triple in own.intersection(example.triples))
    return {label: (right[label], n_found[label], count) for label, count in n_gold.most_common()}
