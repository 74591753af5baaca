"""List the runs of words that could be keywords, and count each in its text."""

from dataclasses import dataclass

import numpy as np

from jiexi.search.keywords import words as role
from jiexi.search.keywords.keys import Groups
from jiexi.search.keywords.words import Words, after, before
from jiexi.text.batch import ranges

MOST_WORDS = 5
MOST_CHARACTERS = 40

_MOST_NAME_WORDS = 3  # a longer run of Latin words is more likely a clause


@dataclass(slots=True)
class Candidates:
    """Every occurrence of a phrase, by its first and last word. Each group is one candidate."""

    words: Words
    firsts: np.ndarray  # [n_occurrences], in order of place
    lasts: np.ndarray
    groups: Groups

    def ends(self, chosen: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
        """The first and last word of each chosen candidate, where it first occurs."""
        earliest = self.groups.firsts[chosen]
        return self.firsts.take(earliest), self.lasts.take(earliest)


def propose(words: Words, most_words: int = MOST_WORDS) -> Candidates:
    """The phrases of up to `most_words` words that hold no stop word, date or punctuation."""
    roles, joins, single = words.roles, words.joins, words.ends - words.starts == 1
    digits = (roles == role.NUMBER) & (words.batch.shapes.take(words.starts) <= ord("9"))
    in_name = _inside_names(words, single, digits) & (most_words > 1)
    opens = (roles <= role.NUMBER) & (roles != role.HYPHEN) & ~in_name
    opens &= ~digits | after(joins & single)
    closes = ((roles <= role.ATTRIBUTE) | (roles == role.AFFIX) | digits) & ~after(in_name)

    run_ends = np.append((~joins).nonzero()[0], len(roles)).take((~joins).cumsum())
    heads = opens.nonzero()[0]
    lasts, owners = ranges(
        heads, (run_ends.take(heads) - heads).clip(0, min(most_words, MOST_WORDS))
    )
    firsts = heads.take(owners)
    starts, ends = words.starts.take(firsts), words.ends.take(lasts)
    n_meaningful = (roles <= role.ATTRIBUTE).cumsum()
    kept = closes.take(lasts) & (n_meaningful.take(lasts) > before(n_meaningful).take(firsts))
    entry = (firsts == lasts) & words.entries.take(firsts)
    kept &= ((ends - starts > 1) & (ends - starts <= MOST_CHARACTERS)) | entry
    firsts, lasts, starts, ends = (own.compress(kept) for own in (firsts, lasts, starts, ends))
    groups = Groups(words.span_keys(starts, ends), words.texts.take(firsts))
    return Candidates(words, firsts, lasts, groups)


def _inside_names(words: Words, single: np.ndarray, digits: np.ndarray) -> np.ndarray:
    """Whether a phrase that started or ended before each word would be a fragment of a name.

    Some models split a surname from its given name, and all split "iPhone 15 Pro".
    """
    person, latin = words.roles == role.PERSON, words.roles == role.LATIN
    goes_on = words.joins & (latin | digits) & (before(latin) | (latin & before(digits)))
    runs = (~goes_on).cumsum()
    goes_on &= np.bincount(runs).take(runs) <= _MOST_NAME_WORDS
    return goes_on | (words.joins & person & before(person & single))
