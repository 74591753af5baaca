"""Describe a corpus, and list the public ones that recipes may name."""

import sys
from dataclasses import dataclass, field
from pathlib import Path

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


@dataclass(frozen=True, kw_only=True)
class Corpus:
    """A file under a data folder, and what a model card must say about it."""

    path: str
    """The file's path under a data folder, which may be a glob pattern."""
    part: tuple[float, ...] = (0.0, 1.0)
    """The fractions of each file to read from and to."""
    format: str | None = None
    """The file's layout, which its first lines decide unless it is given."""
    encoding: str = "utf-8"
    """The file's encoding, unless it has a byte-order mark."""
    names: dict[str, str] = field(default_factory=dict)
    """The tags or labels that mark names, each with the label to learn for it."""
    known_words: str | None = None
    """A word list, against which the recall of unknown words is scored."""
    joined: bool = False
    """Score the corpus as one running text, so that the model has to find the sentences too."""
    teacher: str | None = None
    """The bundle that labelled the corpus, whose terms it inherits."""
    credit: str = "the user's own data"
    """Who made the corpus, for the model card."""
    terms: str = "not stated"
    """The terms of its use, for the model card."""


def catalogue() -> dict[str, Corpus]:
    """The entries of catalogue.toml, by name."""
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {
        name: Corpus(**entry | {"part": tuple(map(float, entry.get("part", Corpus.part)))})
        for name, entry in entries.items()
    }


def source_of(path: str) -> str | None:
    """Where to get the public corpus that belongs at this path under a data folder."""
    sources = tomllib.loads(Path(__file__).with_name("sources.toml").read_text("utf-8"))
    return sources.get(path.partition("/")[0])
