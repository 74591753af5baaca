"""Turn tagged fine words into training text at both grains."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from jiexi.tagging.joining import Joiner
from jiexi_training.corpora.examples import Example
from jiexi_training.features.layout import Layout
from jiexi_training.systems.joiner.lexicon import LAUGHING, own_tag

_LAUGHTER = re.compile(f"[{LAUGHING}]{{2,}}")


def at_both_grains(
    examples: Sequence[Example], joiner: Joiner, tags: Sequence[str]
) -> tuple[list[Example], list[Example]]:
    """The examples with what their labellers could not know repaired, then their coarse words."""

    @cache
    def certain_tag(word: str) -> str | None:
        if _LAUGHTER.fullmatch(word):
            return own_tag("e", tags)
        marks = len(word) > 1 and all(unicodedata.category(char)[0] == "P" for char in word)
        return own_tag("w", tags) if marks else None

    repaired = [
        Example(
            e.words,
            [certain_tag(w) or tag for w, tag in zip(e.words, e.tags or [], strict=True)],
            e.spaces,
        )
        for e in examples
    ]
    layout = Layout(repaired, 1)
    return _joined(layout, joiner, tags, coarse=False), _joined(layout, joiner, tags, coarse=True)


def _joined(layout: Layout, joiner: Joiner, tags: Sequence[str], *, coarse: bool) -> list[Example]:
    no_breaks = np.zeros(len(layout.starts), bool)
    opens, tag_ids = joiner.join(
        layout.codes, layout.starts, layout.ends, layout.tag_ids(tags), no_breaks, coarse=coarse
    )
    firsts = np.append(opens.nonzero()[0], len(opens))  # of each joined word, among the fine ones
    bounds = firsts.searchsorted(layout.firsts)  # of each example, among the joined words
    examples = list(layout.examples)
    for index in (np.diff(bounds) < np.diff(layout.firsts)).nonzero()[0].tolist():
        example, (first, last) = examples[index], bounds[index : index + 2]
        runs = list(pairwise((firsts[first : last + 1] - firsts[first]).tolist()))
        examples[index] = Example(
            ["".join(example.words[a:b]) for a, b in runs],
            [tags[tag] for tag in tag_ids[first:last].tolist()],
            example.spaces and [example.spaces[b - 1] for _, b in runs],
        )
    return examples
