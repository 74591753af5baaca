"""Find the pairs of nouns to which a model wrongly gives their sentence's relation.

A corpus labels one pair in each sentence, so a model learns to answer for the sentence, whichever
nouns it is asked about. These pairs, written as JSON Lines with the null label, teach it otherwise.
"""

import json
import sys
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from pathlib import Path

import jiexi
from jiexi.document.doc import Doc
from jiexi.relations.examples import Pair, Span, relation_type
from jiexi.text.atomic import atomic_file
from jiexi_training.corpora.catalogue import catalogue
from jiexi_training.corpora.data import Data
from jiexi_training.corpora.relations import RelationExample


def negatives(rel: jiexi.RelationClassifier, examples: Sequence[RelationExample]) -> Iterator[Pair]:
    """The extracted pairs that have the labelled pair's relation, and a noun foreign to it."""
    related = [example for example in examples if example.label != rel.null_label]
    docs = list(jiexi.load(rel.reader, threads=1).pipe([example.pair.text for example in related]))
    for example, doc, found in zip(related, docs, rel.extract_batch(docs), strict=True):
        own = _kin(doc, example.pair)
        for relation in found:
            same = relation_type(relation.label) == relation_type(example.label)
            if same and not {relation.head, relation.tail} <= own:
                yield Pair(doc.text, relation.head, relation.tail)


def _kin(doc: Doc, pair: Pair) -> set[Span]:
    """The words of the two spans, and those that may share their part: "a box of pens and ink"."""
    own = {t for t in doc for start, end in pair[1:] if t.start < end and start < t.end}
    own |= {t.head for t in own if t.head and t.deprel in ("conj", "appos", "compound")}
    own |= {t for t in doc if t.head in own and t.deprel in ("conj", "appos")}
    return {(token.start, token.end) for token in own}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("model", help="an English relation model")
    parser.add_argument("corpus", help="a name from the catalogue, or a path under --data")
    parser.add_argument("--data", action="append", required=True, type=Path, metavar="DIR")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FILE")
    args = parser.parse_args(arguments)
    try:
        rel = jiexi.load_relations(args.model, threads=1)
        if rel.null_label is None:
            raise jiexi.ModelError(f"{args.model} has no label for unrelated pairs")
        examples = Data(catalogue(), args.data).relations(args.corpus)
        with atomic_file(args.output, compress=True) as file:
            for pair in negatives(rel, examples):
                file.write(json.dumps({**pair._asdict(), "label": rel.null_label}).encode() + b"\n")
    except (jiexi.JiexiError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
