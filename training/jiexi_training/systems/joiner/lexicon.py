"""Decide, from word lists and tagged text, which runs of fine words make one coarse word."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from jiexi.document.tagsets import upos_of
from jiexi.features.hashing import Hasher
from jiexi.tagging.joining import Condition
from jiexi_training.corpora.examples import Example
from jiexi_training.corpora.word_lists import Listed
from jiexi_training.features.layout import Layout
from jiexi_training.systems.joiner.mining import NounPairs

LAUGHING = "哈呵嘿嘻"
_HAN = "[\u3400-\u9fff]"
_LONGEST = 8
_RAREST = 1.5  # the Zipf frequency below which a frequency list is mostly debris
_LEAST_COUNT = 3  # for the text alone to make a character a surname
# These make a phrase of any two characters, and the particles of whatever they end.
_PARTICLES = "的得之了着过们等吗吧呢啊么时"
_LIGHT_WORDS = _PARTICLES + "是有没要会能想说来去到在给让做看为不很也都就"
_GRAMMAR = re.compile("[是有没到]..|.[不没得].")  # 有可能, 好不好, 找不到
_N_COMMON_VERBS = 40  # these take any object or result: 吃/药, 找/出
_COMMON = 4.0  # the Zipf frequency from which two words side by side are no idiom
# Digits all look alike to the features, so these stand for every year, month and day.
_DATES = ["0000年", "0月", "00月", "0日", "00日"]
_LAUGHS = [char * length for char in LAUGHING for length in range(2, 7)]


class Entry(NamedTuple):
    tag: str  # of People's Daily
    condition: Condition
    attested: bool  # a dictionary vouches for it as a word, whatever stands around it


def choose_entries(listed: Sequence[Listed], examples: Sequence[Example]) -> dict[str, Entry]:
    """The first list that can make a word an entry decides, but a common word outranks a name.

    The words of the lists and of the examples must be folded alike.
    """
    verbs = Counter(
        word
        for example in examples
        for word, tag in zip(example.words, example.tags or [], strict=True)
        if len(word) == 1 and tag in ("v", "VERB")
    )
    common_verbs = {verb for verb, _ in verbs.most_common(_N_COMMON_VERBS)}
    common_words = {item.word for item in listed if item.zipf >= _COMMON}
    entries = {date: Entry("t", Condition.ANY_WORDS, False) for date in _DATES}
    entries |= dict.fromkeys(_LAUGHS, Entry("e", Condition.BOTH_GRAINS, True))
    phrases = set()
    for item in listed:
        earlier = entries.get(item.word)
        if earlier and not (earlier.tag == "nz" and item.kind in ("n", "v", "i")):
            continue
        if _is_phrase(item, common_verbs, common_words):
            phrases.add(item.word)
        elif (item.kind or item.word not in phrases) and (entry := _entry(item)):
            entries[item.word] = entry
    terms = {item.word for item in listed} - phrases
    pairs = NounPairs(examples)
    for word in (*pairs.with_suffix(_PARTICLES), *pairs.compounds(terms)):
        entries.setdefault(word, Entry("n", Condition.NOUN_LAST, False))
    for word in pairs.with_letter(terms):
        entries.setdefault(word, Entry("n", Condition.BOTH_GRAINS, False))
    for word, stem in pairs.crossing({word for word, own in entries.items() if own.tag == "n"}):
        if word[-1] not in _PARTICLES:
            entries.setdefault(word, Entry("n", entries[stem].condition, False))
    return entries


def _is_phrase(item: Listed, common_verbs: set[str], common_words: set[str]) -> bool:
    """Whether a listed string is only grammar at work, as many in any list are."""
    word, kind = item.word, item.kind
    if kind == "i":
        return len(word) < 4 or (not item.figurative and {word[:2], word[2:]} <= common_words)
    if kind not in ("", "n", "v"):
        return False
    if word[-1] in _PARTICLES or _GRAMMAR.fullmatch(word):
        return True
    if item.figurative:
        return False
    if len(word) == 2 and set(word) & set(_LIGHT_WORDS):
        return True
    return kind == "v" and (len(word) == 3 or word[0] in common_verbs)


def _entry(item: Listed) -> Entry | None:
    word, kind = item.word, item.kind
    if not 2 <= len(word) <= _LONGEST or kind == "surname":
        return None
    if not re.fullmatch(f"{_HAN}+", word):
        mixed = re.fullmatch(f"[a-z0-9]*[a-z]{_HAN}+|{_HAN}+[a-z]+{_HAN}*", word)
        return Entry(kind, Condition.BOTH_GRAINS, True) if kind and mixed else None
    if not kind:  # such lists are full of phrases, and least so among their short nouns
        short = len(word) <= 3 and not 0 < item.zipf < _RAREST
        return Entry("n", Condition.NOUN_LAST, False) if short else None
    unmistakable = kind not in ("n", "v") and len(word) > 2
    return Entry(kind, Condition.ANY_WORDS if unmistakable else Condition.CONTENT_WORDS, True)


def surnames(listed: Sequence[Listed], examples: Iterable[Example]) -> list[str]:
    """Those of the lists, and the characters that recur as the first half of a tagged name."""
    counts = Counter(
        first
        for example in examples
        if "nr" in (example.tags or [])
        for first, tags in zip(example.words, pairwise(example.tags or []), strict=False)
        if tags == ("nr", "nr") and len(first) == 1
    )
    found = [word for word, count in counts.items() if count >= _LEAST_COUNT]
    return sorted({*found, *(item.word for item in listed if item.kind == "surname")})


def own_tag(tag: str, tags: Sequence[str]) -> str:
    """A People's Daily tag in a model's tag set, which is that one or the Universal one."""
    return next((own for own in (tag, upos_of(tag), "X") if own in tags), tags[0])


def joiner_arrays(
    entries: dict[str, Entry], family_names: list[str], folds: np.ndarray, tags: Sequence[str]
) -> dict[str, np.ndarray]:
    """What the runtime's `Joiner` reads."""

    def keys_of(words: list[str]) -> np.ndarray:
        layout = Layout([Example(words)], 1)
        return Hasher(folds).word_keys(layout.codes, layout.starts, layout.ends, ["word"])[:, 0]

    keys, firsts = np.unique(keys_of(list(entries)), return_index=True)
    index = {tag: tags.index(own_tag(tag, tags)) for tag in {e.tag for e in entries.values()}}
    columns = np.array([(len(w), e.condition, index[e.tag]) for w, e in entries.items()], np.uint8)
    return {
        "folds": folds,
        "keys": keys,
        "lengths": columns[firsts, 0],
        "conditions": columns[firsts, 1],
        "tags": columns[firsts, 2],
        "surnames": np.unique(keys_of(family_names)),
    }
