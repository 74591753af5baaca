"""From tagged fine words and word lists: the lexicon, and the same text at both grains."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import cycle
from typing import NamedTuple
from weakref import WeakKeyDictionary

from jiexi.errors import InputError
from jiexi.tagging.joining import Condition, Joiner
from jiexi_training.corpora.data import Data
from jiexi_training.corpora.examples import Example
from jiexi_training.corpora.word_lists import Listed, read_word_list
from jiexi_training.features.folding import script_folds
from jiexi_training.systems.joiner.grains import at_both_grains
from jiexi_training.systems.joiner.lexicon import choose_entries, joiner_arrays, own_tag, surnames
from jiexi_training.systems.joiner.snippets import snippets

# How often the training text is made to have a listed word.
_FEW, _SEVERAL, _MANY = 2, 4, 12
_RECOMBINED = 2  # made-up names for each listed one
_USUAL = 2.0  # the Zipf frequency from which people can be expected to write a word


class Grained(NamedTuple):
    fine: list[Example]
    coarse: list[Example]


@dataclass(eq=False)
class Lessons:
    """Its words are folded for script and case, so that both scripts count for one entry."""

    listed: list[Listed]
    sources: list[list[Example]]

    def __post_init__(self) -> None:
        examples = [example for source in self.sources for example in source]
        self.tags = sorted({tag for example in examples for tag in example.tags or []})
        self.entries = choose_entries([item for item in self.listed if not item.sample], examples)
        self.surnames = surnames(self.listed, examples)
        self.arrays = joiner_arrays(self.entries, self.surnames, script_folds(), self.tags)

    @cached_property
    def corpora(self) -> list[Grained]:
        return [self._grained(source) for source in self.sources]

    @cached_property
    def snippets(self) -> Grained:
        """A few words of text around each listed word that the corpora seldom have."""
        fine, coarse = (
            [e for own in grain for e in own] for grain in zip(*self.corpora, strict=True)
        )
        known = {word for example in fine for word in example.words}
        return self._grained(snippets(fine, coarse, self._wanted(), known, set(self.surnames)))

    def _grained(self, examples: list[Example]) -> Grained:
        if not examples:
            return Grained([], [])
        return Grained(*at_both_grains(examples, Joiner(self.arrays, self.tags), self.tags))

    def _people(self) -> list[str]:
        """The listed names, and more that are made by giving their given names other surnames."""
        listed, known = [item.word for item in self.listed if item.sample], set(self.surnames)
        chinese = [name for name in listed if len(name) <= 3 and name[0] in known]
        others = random.Random(0).choices(chinese, k=_RECOMBINED * len(chinese)) if chinese else []
        return listed + [a[0] + b[1:] for a, b in zip(others, cycle(chinese))]

    def _wanted(self) -> dict[str, tuple[str, int]]:
        """Each word to teach, with its tag and how often. Most listed idioms are obsolete."""
        zipfs = {item.word: item.zipf for item in self.listed if item.zipf}
        glossed = {item.word for item in self.listed if item.glossed}
        wanted = dict.fromkeys(self._people(), ("nr", 1))
        for word, entry in self.entries.items():
            zipf = zipfs.get(word, 0)
            if entry.condition == Condition.BOTH_GRAINS:
                wanted[word] = entry.tag, _MANY if entry.attested else _SEVERAL
            elif not entry.attested:
                wanted[word] = entry.tag, _FEW * (len(word) > 2 and zipf > _USUAL + 0.3)
            elif entry.tag == "i" and (word in glossed or zipf >= _USUAL):
                wanted[word] = entry.tag, 2 * _SEVERAL  # each of its characters is a word alone
            elif zipf >= _USUAL or (len(word) > 2 and entry.tag != "i"):
                wanted[word] = entry.tag, _SEVERAL
            else:
                wanted[word] = entry.tag, _FEW * (bool(zipf) or word in glossed)
        return {word: (own_tag(tag, self.tags), copies) for word, (tag, copies) in wanted.items()}


_made: WeakKeyDictionary[Data, dict[tuple[str, ...], Lessons]] = WeakKeyDictionary()


def lessons_from(data: Data, corpora: Sequence[str], word_lists: Sequence[str]) -> Lessons:
    """They take a minute to make, so the stages of one run share them."""
    made, key = _made.setdefault(data, {}), (*corpora, "", *word_lists)
    if key not in made:
        for name in corpora:
            if "tags" not in data.annotations(name):
                raise InputError(f"word_lists join words by their tags, and {name} has none")
        table = {a: b for a, b in script_folds().tolist() if chr(a).isalpha() and chr(b).isalpha()}
        fold = cache(lambda word: word.translate(table))
        listed = [
            item._replace(word=fold(item.word))
            for corpus in map(data.corpus, word_lists)
            for path in data.paths(corpus.path)
            for item in read_word_list(path, corpus.format)
        ]
        sources = [
            [
                Example(list(map(fold, part.words)), part.tags, part.spaces)
                for example in data.examples(name)
                for part in example.sentences()
            ]
            for name in corpora
        ]
        made[key] = Lessons(listed, sources)
    return made[key]
