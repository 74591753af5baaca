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

    path: str  # may be a glob pattern
    part: tuple[float, ...] = (0.0, 1.0)
    format: str | None = None
    encoding: str = "utf-8"
    names: dict[str, str] = field(default_factory=dict)  # the tags or labels to keep, renamed
    known_words: str | None = None  # a word list, for OOV recall
    joined: bool = False  # score it as one running text, split by the product itself
    teacher: str | None = None  # the bundle that labelled it, whose terms it inherits
    credit: str = "the user's own data"
    terms: str = "not stated"


def catalogue() -> dict[str, Corpus]:
    """The entries of catalogue.toml, by name."""
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {
        name: Corpus(**entry | {"part": tuple(map(float, entry.get("part", Corpus.part)))})
        for name, entry in entries.items()
    }
