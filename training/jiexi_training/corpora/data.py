"""Find named corpora under the data folders, and say what they hold."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import TypeVar

from jiexi.document.tagsets import OUTSIDE
from jiexi.errors import InputError
from jiexi.text.files import read_line_batches, read_lines
from jiexi_training.corpora import keywords, readers, relations, triples
from jiexi_training.corpora.catalogue import Corpus, source_of
from jiexi_training.corpora.examples import Example
from jiexi_training.corpora.names import from_tags, name_examples
from jiexi_training.corpora.relations import RelationExample
from jiexi_training.corpora.triples import FactExample

_Item = TypeVar("_Item")
_N_LABELS_SHOWN = 20


class Data:
    """Reads each corpus once."""

    def __init__(self, corpora: Mapping[str, Corpus], folders: Sequence[Path]) -> None:
        self.corpora, self.folders = corpora, folders
        self._examples: dict[str, list[Example]] = {}
        self._relations: dict[str, list[RelationExample]] = {}
        self._triples: dict[str, list[FactExample]] = {}
        self._layouts: dict[str, dict[Path, str]] = {}
        self._sizes: dict[str, int] = {}
        self._digests: dict[str, str] = {}

    def corpus(self, name: str) -> Corpus:
        """The corpus of that name or, failing that, at that path."""
        return self.corpora.get(name) or Corpus(path=name)

    def paths(self, pattern: str) -> list[Path]:
        if Path(pattern).is_absolute():
            return [Path(pattern)]
        for folder in self.folders:
            if found := sorted(path for path in folder.glob(pattern) if not path.is_dir()):
                return found
        if any((folder / pattern).is_dir() for folder in self.folders):
            raise InputError(f"{pattern} is a folder: name a file in it, or several with *")
        advice = f". Get it from {source}" if (source := source_of(pattern)) else ""
        raise InputError(f"{pattern} is not in {' or '.join(map(str, self.folders))}{advice}")

    def examples(self, name: str) -> list[Example]:
        if name not in self._examples:
            examples = self._read(name, readers.read_with_layout)
            if (corpus := self.corpus(name)).names:
                examples = _as_names(examples, corpus)
            if len({example.marks_names for example in examples}) > 1:
                files = ", ".join(f"{p} ({layout})" for p, layout in self._layouts[name].items())
                raise InputError(f"one corpus cannot have both names and words: {files}")
            self._examples[name] = examples
        return self._examples[name]

    def relations(self, name: str) -> list[RelationExample]:
        if name not in self._relations:
            self._relations[name] = self._read(name, relations.read_with_layout)
        return self._relations[name]

    def keywords(self, name: str) -> list[keywords.KeywordExample]:
        return self._read(name, keywords.read_with_layout)

    def triples(self, name: str) -> list[FactExample]:
        if name not in self._triples:
            self._triples[name] = self._read(name, triples.read_with_layout)
        return self._triples[name]

    def size(self, name: str) -> int:
        """The number of items in a corpus that has been read."""
        return self._sizes[name]

    def lines(self, name: str) -> list[str]:
        """Unlabelled text. A corpus that has a `format` gives its text without the labels."""
        corpus = self.corpus(name)
        if corpus.format:
            return [example.text for example in self.examples(name)]
        return [
            line
            for path in self.paths(corpus.path)
            for line in readers.take_part(list(read_lines(path, corpus.encoding)), corpus.part)
        ]

    def annotations(self, name: str) -> list[str]:
        """What every example of a corpus has: keywords, names, or words, tags and trees."""
        if self.corpus(name).format == keywords.FORMAT:
            return ["keywords"]
        examples = self.examples(name)
        if examples[0].marks_names:
            return ["names"]
        tagged, parsed = all(e.tags for e in examples), all(e.heads for e in examples)
        return ["words", *["tags"] * tagged, *["trees"] * parsed]

    def describe(self, name: str, *, relations: bool = False, facts: bool = False) -> str:
        """A corpus's files, their layouts, its size and its commonest labels."""
        if facts:
            labels = Counter(t.label for example in self.triples(name) for t in example.triples)
            content = f"{len(self.triples(name)):,} sentences with {labels.total():,} facts"
        elif relations:
            labels = Counter(example.label for example in self.relations(name))
            content = f"{labels.total():,} sentences with relations"
        elif self.annotations(name) == ["keywords"]:
            labels, content = Counter(), f"{len(self.keywords(name)):,} texts with keywords"
        else:
            examples, annotations = self.examples(name), self.annotations(name)
            labels = Counter(chain.from_iterable(example.tags or [] for example in examples))
            if annotations == ["names"]:
                del labels[OUTSIDE]
            content = f"{len(examples):,} sentences with {', '.join(annotations)}"
        files = ", ".join(f"{path} as {layout}" for path, layout in self._layouts[name].items())
        shown = " ".join(label for label, _ in labels.most_common(_N_LABELS_SHOWN))
        more = " ..." * (len(labels) > _N_LABELS_SHOWN)
        return f"{files}: {content}" + (f"; {len(labels)} labels: {shown}{more}" if labels else "")

    def digest(self, name: str) -> str:
        """Changes with a corpus's text or the way it is read, and not with its files' names."""
        if name not in self._digests:
            corpus = self.corpus(name)
            settings = [list(map(float, corpus.part)), corpus.format, corpus.names, corpus.joined]
            digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
            for path in self.paths(corpus.path):
                if corpus.format == "wordfreq":  # the one layout that is not text
                    digest.update(path.read_bytes())
                    continue
                for lines in read_line_batches(path, corpus.encoding):
                    digest.update("\n".join([*lines, ""]).encode(errors="surrogatepass"))
                digest.update(b"\0")
            self._digests[name] = digest.hexdigest()
        return self._digests[name]

    def _read(
        self, name: str, read: Callable[[Path, str | None, str], tuple[str, list[_Item]]]
    ) -> list[_Item]:
        corpus, layouts, items = self.corpus(name), {}, []
        for path in self.paths(corpus.path):
            layouts[path], own = read(path, corpus.format, corpus.encoding)
            items += readers.take_part(own, corpus.part)
        if not items:
            raise InputError(
                f"{', '.join(map(str, layouts))}: there are too few sentences for the part from "
                f"{corpus.part[0]:g} to {corpus.part[1]:g} to hold any"
            )
        self._layouts[name], self._sizes[name] = layouts, len(items)
        return items


def _as_names(examples: list[Example], corpus: Corpus) -> list[Example]:
    """Rename the labels in `names`, and drop the rest.

    In a corpus of parts of speech, a surname and its given name become one name.
    """
    if not all(example.tags for example in examples):
        raise InputError(f"{corpus.path}: names are taken from tags, and this corpus has none")
    marked = [from_tags(e, corpus.names, join=not e.marks_names) for e in examples]
    if not any(item.names for item in marked):
        raise InputError(f"{corpus.path} has none of the labels {', '.join(corpus.names)}")
    return name_examples(marked)
