"""Find named corpora under the data folders."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path

from jiexi.document.tagsets import OUTSIDE
from jiexi.errors import InputError
from jiexi.text.files import read_lines
from jiexi_training.corpora.catalogue import Corpus
from jiexi_training.corpora.readers import Example, read_corpus, take_part
from jiexi_training.corpora.relations import RelationExample, read_relations


class Data:
    """Reads each corpus once."""

    def __init__(self, corpora: Mapping[str, Corpus], folders: Sequence[Path]) -> None:
        self.corpora, self.folders = corpora, folders
        self._examples: dict[str, list[Example]] = {}

    def corpus(self, name: str) -> Corpus:
        """The corpus of that name or, failing that, at that path."""
        return self.corpora.get(name) or Corpus(path=name)

    def paths(self, pattern: str) -> list[Path]:
        if Path(pattern).is_absolute():
            return [Path(pattern)]
        for folder in self.folders:
            if found := sorted(folder.glob(pattern)):
                return found
        raise InputError(f"{pattern} is not in {' or '.join(map(str, self.folders))}")

    def examples(self, name: str) -> list[Example]:
        if name not in self._examples:
            corpus = self.corpus(name)
            self._examples[name] = [
                _as_names(example, corpus) if corpus.names else example
                for path in self.paths(corpus.path)
                for example in take_part(
                    read_corpus(path, corpus.format, corpus.encoding), corpus.part
                )
            ]
        return self._examples[name]

    def relations(self, name: str) -> list[RelationExample]:
        corpus = self.corpus(name)
        files = (read_relations(p, corpus.format, corpus.encoding) for p in self.paths(corpus.path))
        return [example for own in files for example in take_part(own, corpus.part)]

    def lines(self, name: str) -> list[str]:
        """Unlabelled text. A corpus that has a `format` gives its text without the labels."""
        corpus = self.corpus(name)
        if corpus.format:
            return [example.text for example in self.examples(name)]
        return [
            line
            for path in self.paths(corpus.path)
            for line in take_part(list(read_lines(path, corpus.encoding)), corpus.part)
        ]


def _as_names(example: Example, corpus: Corpus) -> Example:
    """Turn POS tags into name labels. A surname and its given name become one name."""
    if example.tags is None:
        raise InputError(f"{corpus.path}: names are taken from tags, and this corpus has none")
    labels = [corpus.names.get(tag, OUTSIDE) for tag in example.tags]
    words, tags = [], []
    for label, run in groupby(zip(example.words, labels, strict=True), lambda pair: pair[1]):
        parts = [word for word, _ in run]
        parts = parts if label == OUTSIDE else ["".join(parts)]
        words += parts
        tags += [label] * len(parts)
    return Example(words, tags)
