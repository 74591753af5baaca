"""Give each word of a batch a key, and the role that it may play in a keyword."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from jiexi.document.columns import Columns
from jiexi.document.tagsets import upos_of
from jiexi.search.keywords.keys import Groups, Keys, SpanKeys, find
from jiexi.text import shapes
from jiexi.text.batch import Batch, code_points, ranges
from jiexi.text.dictionary import Dictionary

# A ranker's weights depend on this order. The roles up to IDIOM are kinds of noun, those up to
# ATTRIBUTE have a meaning of their own, and those up to NUMBER may stand in a keyword.
(
    NOUN,
    NAME,
    PERSON,
    PLACE,
    LATIN,
    ACTION,  # a verb used as a noun
    IDIOM,
    VERB,
    ADJECTIVE,
    ATTRIBUTE,  # an adjective that only modifies nouns
    ADVERB,
    AFFIX,
    PREFIX,  # a stop word that also starts terms, as in 不确定性 and 上消化道
    HYPHEN,
    NUMBER,
    STOP,
    QUANTITY,  # also a date or a web address
    MARK,
    LIST_MARK,
    OPENER,  # of a quotation or a title
    CLOSER,
    BRACKET,
    FULL_STOP,
) = range(23)

_ROLE_OF_UPOS = {
    **{"NOUN": NOUN, "X": NOUN, "PROPN": NAME, "VERB": VERB, "ADJ": ADJECTIVE, "ADV": ADVERB},
    **{"PART": AFFIX, "NUM": NUMBER, "PUNCT": MARK, "SYM": MARK},
}
# What People's Daily tags tell beyond their Universal ones.
_ROLE_OF_TAG = {
    **{"nr": PERSON, "ns": PLACE, "j": NAME, "vn": ACTION, "an": ACTION, "i": IDIOM, "l": IDIOM},
    **{"b": ATTRIBUTE, "f": ATTRIBUTE, "q": AFFIX, "t": QUANTITY, "u": STOP, "y": STOP},
}
_ROLE_OF_CHARACTER = {
    PREFIX: "不非无未多上下中内外前后一两可最共元自",
    HYPHEN: "-·",
    LIST_MARK: "、",
    OPENER: "《“「『【〈",
    CLOSER: "》”」』】〉",
    BRACKET: "(",
    FULL_STOP: "。.!?",
}
# What a character can be, as bits.
_HAN, _LETTER, _NUMERAL, _CALENDAR, _GRADE, _ERA, _ADDRESS, _PLACE = (1 << n for n in range(8))
_CHARACTERS = {
    _NUMERAL: "0123456789〇零一二三四五六七八九十百千万亿两廿第",
    _CALENDAR: "年月日号时点分秒周天世纪代季度星期个半初底末",
    _GRADE: "型维",  # digits may start a term before these, as in 2型糖尿病
    _ERA: "节代朝秦汉晋唐宋明清夕旦",  # a word of time that ends so is a name, as 春节 is
    _ADDRESS: ":@",
    _PLACE: "上下中内外前后",
}
_BITS_OF_SHAPE = np.zeros(256, np.uint8)
_BITS_OF_SHAPE[shapes.HAN] = _HAN
_BITS_OF_SHAPE[[*shapes.LETTERS, shapes.HANGUL, shapes.KANA]] = _LETTER
_IN_FORMULA = np.isin(np.arange(256), list(b"$\\^{}"))  # by shape; what touches these is no word
_LONGEST_NUMBER = 4  # in digits
_WORK = re.compile(r"《((?:[^\s《》]| ){1,20})》")


@dataclass(slots=True)
class Words:
    """The words of a batch. An array has one item for each word, unless it says otherwise."""

    batch: Batch
    folded: np.ndarray  # [n_characters]
    span_keys: SpanKeys
    offsets: np.ndarray  # [n_texts + 1]: each text's first word, then the number of words
    texts: np.ndarray  # the index of the word's text
    starts: np.ndarray  # in the batch
    ends: np.ndarray
    groups: Groups
    tags: np.ndarray  # indices into `tag_names`
    tag_names: Sequence[str]
    stop_keys: np.ndarray  # [n_stop_words], sorted
    roles: np.ndarray
    entries: np.ndarray  # whether the dictionary has the word
    joins: np.ndarray  # whether a phrase may run on to it from the word before


def before(values: np.ndarray) -> np.ndarray:
    """The value of the item before each, and zero for the first."""
    shifted = np.zeros(len(values), values.dtype)
    shifted[1:] = values[:-1]
    return shifted


def after(values: np.ndarray) -> np.ndarray:
    """The value of the item after each, and zero for the last."""
    shifted = np.zeros(len(values), values.dtype)
    shifted[:-1] = values[1:]
    return shifted


class WordReader:
    """Reads the words of tagged texts."""

    def __init__(self, keys: Keys, stop_words: Iterable[str]) -> None:
        self.keys = keys
        self.stop_keys = np.sort(keys.of_strings(stop_words))
        self._roles, self._bits = np.zeros((2, 1 << 16), np.uint8)  # by folded character
        for role, characters in _ROLE_OF_CHARACTER.items():
            self._roles[keys.fold(code_points(characters))] = role
        for bit, characters in _CHARACTERS.items():
            self._bits[keys.fold(code_points(characters))] |= bit

    def read(
        self,
        texts: Sequence[str],
        columns: Columns,
        dictionary: Dictionary,
        allowed_tags: Collection[str] | None,
        join_works: bool,
    ) -> Words:
        """`columns` has the texts' words and tags. A tag that is not allowed makes a stop word.

        With `join_works`, the title of a work between 《 and 》 is read as one name.
        """
        tags, tag_names = np.asarray(columns.tags), tuple(columns.tag_names)
        batch = Batch(texts, 1)
        origins = batch.origins(columns.offsets)
        starts, ends = columns.starts + origins, columns.ends + origins
        works = np.zeros(len(starts), bool)
        if join_works:
            kept, ends, works = _joined_works(batch, starts, ends)
            starts, ends, tags, works = (own.compress(kept) for own in (starts, ends, tags, works))
        offsets = starts.searchsorted(batch.offsets)
        owners = np.arange(len(texts), dtype=np.int64).repeat(offsets[1:] - offsets[:-1])
        folded = self.keys.fold(batch.codes)
        span_keys = SpanKeys(folded, batch.shapes)
        groups = Groups(span_keys(starts, ends), owners)
        entries = np.zeros(len(starts), bool)
        for length in np.unique(ends - starts).tolist() if dictionary else ():
            own = (ends - starts == length).nonzero()[0]
            entries[own] = dictionary.overrule(batch.codes, starts[own], length, entries[own])
        words = Words(
            *(batch, folded, span_keys, offsets, owners, starts, ends, groups),
            *(tags, tag_names, self.stop_keys),
            roles=np.where(works, np.uint8(NAME), _tag_roles(tag_names).take(tags)),
            entries=entries,
            joins=starts == before(ends),
        )
        # A space joins only beside a Latin word, as in "Linux 内核" and "iPhone 14".
        spaced = (starts == before(ends) + 1) & (batch.codes.take(starts - 1) == ord(" "))
        self._refine_roles(words, words.joins | spaced)
        roles = words.roles
        if allowed_tags is not None:
            allowed = np.array([tag in allowed_tags for tag in tag_names])
            roles[~allowed.take(tags) & (roles <= NUMBER)] = STOP
        latin, hyphen, inside = roles == LATIN, roles == HYPHEN, roles <= NUMBER
        words.joins |= spaced & (latin | before(latin)) & ~hyphen & ~before(hyphen)
        words.joins &= inside & before(inside)
        return words

    def _refine_roles(self, words: Words, follows: np.ndarray) -> None:
        """Correct the tags' roles by what the words spell. Later rules win over earlier ones."""
        roles, entries, lengths = words.roles, words.entries, words.ends - words.starts
        first, last = words.batch.shapes.take(words.starts), words.batch.shapes.take(words.ends - 1)
        bits = self._bits.take(words.folded, mode="clip") | _BITS_OF_SHAPE.take(words.batch.shapes)
        some, every = _any_and_all(bits, words.starts, lengths)
        han, letters = some & _HAN > 0, some & _LETTER > 0
        digit_first = (first >= ord("0")) & (first <= ord("9"))

        def give(role: int, chosen: np.ndarray) -> None:
            roles[chosen.nonzero()[0]] = role

        give(NAME, (roles == QUANTITY) & (bits.take(words.ends - 1) & _ERA > 0))
        give(NOUN, (roles == MARK) & han)
        give(LATIN, letters & ~han)
        beside = _IN_FORMULA.take(words.batch.shapes)
        give(MARK, ~han & (beside.take(words.starts - 1) | beside.take(words.ends)))
        give(MARK, ~(han | letters | digit_first))
        capital = (lengths == 2) & (last >= ord("A")) & (last <= ord("Z"))  # a name, as 5G is
        give(QUANTITY, digit_first & ~capital & (~han | (roles == NUMBER)))
        give(QUANTITY, (some & _ADDRESS > 0) & (lengths > 1))
        calendar = every & _CALENDAR > 0
        dates = calendar & (some & _NUMERAL > 0)
        give(QUANTITY, dates)
        bare = (every & _NUMERAL > 0) & ((lengths <= _LONGEST_NUMBER) | han) & ~entries
        give(NUMBER, bare)
        give(NOUN, entries & (roles > IDIOM) & ((lengths > 1) | han))
        stop = (find(self.stop_keys, words.groups.keys) >= 0).take(words.groups.of_item)
        give(STOP, stop & (roles <= NUMBER))
        own = self._roles.take(words.folded.take(words.starts), mode="clip") * (lengths == 1)
        np.putmask(roles, own > 0, own)
        # A word of place that follows a noun or a verb closes it, as in 表上 and 过程中.
        give(STOP, (roles == PREFIX) & (some & _PLACE > 0) & follows & before(roles <= VERB))
        # A number with a unit of time is no part of a term, nor are digits or an ordinal with a
        # short unit.
        counts = digit_first | (words.folded.take(words.starts) == ord("第"))
        unit = before(bare) & follows & ~entries & (bits.take(words.starts) & _GRADE == 0)
        unit &= calendar | (before(counts) & han & ((lengths == 1) | stop))
        give(QUANTITY, unit | after(unit))


def _joined_works(
    batch: Batch, starts: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which words remain when each title's first word takes in the rest, their ends, and titles."""
    kept, works, ends = np.ones(len(starts), bool), np.zeros(len(starts), bool), ends.copy()
    found = _WORK.finditer("\n".join(["", *batch.texts]))
    if spans := [match.span(1) for match in found]:
        firsts, stops = starts.searchsorted(spans).T
        firsts, stops = firsts[firsts < stops], stops[firsts < stops]  # an entry may hold the marks
        kept[ranges(firsts + 1, stops - firsts - 1)[0]] = False
        works[firsts], ends[firsts] = True, ends[stops - 1]
    return kept, ends, works


@lru_cache(maxsize=8)
def _tag_roles(tags: tuple[str, ...]) -> np.ndarray:
    roles = [_ROLE_OF_TAG.get(tag, _ROLE_OF_UPOS.get(upos_of(tag), STOP)) for tag in tags]
    return np.array(roles, np.uint8)


def _any_and_all(
    bits: np.ndarray, starts: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The bits that some character of each word has, and those that all have.

    For "all", a numeral counts as a character of the calendar too.
    """
    widened = bits | (bits & _NUMERAL) * np.uint8(_CALENDAR // _NUMERAL)
    # With the bits' complement in an upper byte, one OR answers both questions.
    both = bits | (~widened).astype(np.uint16) << np.uint16(8)
    found = both.take(starts) | both.take(starts + lengths - 1)
    if len(long := (lengths > 2).nonzero()[0]):
        edges = np.array([starts.take(long), (starts + lengths).take(long)]).T.ravel()
        found[long] = np.bitwise_or.reduceat(both, edges)[::2]
    return found.astype(np.uint8), ~(found >> np.uint16(8)).astype(np.uint8)
