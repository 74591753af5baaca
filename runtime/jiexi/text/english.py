"""Where English words and sentences may end, in the manner of Universal Dependencies.

The rules settle what never varies, such as `do|n't`, and leave hyphens, runs of punctuation and
numbers with units to the model.
"""

import re
from functools import cache

import numpy as np

from jiexi.text import rules
from jiexi.text import shapes as s
from jiexi.text.batch import Batch, ranges
from jiexi.text.rules import FORBIDDEN, FORCED
from jiexi.text.sentences import LINE_BREAKS

# A full stop belongs to these words. A name or an example follows those of the first list, a
# sentence may end with those of the second, and those of the third are short only before a number.
_TITLES = b"""Mr Mrs Ms Mx Messrs Dr Drs Prof Rev Fr Hon Pres Gov Sen Sens Rep Reps Gen Lt Col Maj
    Capt Cmdr Adm Sgt Cpl Mt vs v cf viz e.g E.g i.e I.e eg ie a.k.a P.S PS Attn"""
_ABBREVIATIONS = b"""Jr Sr Esq Ph Ph.D Inc Corp Co Ltd Bros Dept Univ St Ft Ave Blvd Rd Jan Feb Apr
    Aug Sep Sept Oct Nov Dec Mon Tue Tues Wed Thu Thur Thurs Fri Calif Fla etc al approx esp"""
_NUMBERED = b"No Nos no Fig fig Vol vol Sec Art Eq Ch pp p ca c Mar Jun Jul Sat Sun ext"
_KIND_OF = {word: own for own in (_TITLES, _ABBREVIATIONS, _NUMBERED) for word in own.split()}
_INITIALS = re.compile(rb"(?:[A-Za-z]\.)+[A-Za-z]|[A-HJ-Z]")
_LONGEST_ABBREVIATION = 12
_NUMBER_FOLLOWS = re.compile(rb" ?\d")
# What shows that a sentence ends with an abbreviation: the line ends, or one of these starts.
_SENTENCE_FOLLOWS = re.compile(
    rb"""["')\]%c]{0,3} (?: \ {0,3}\n | \ {1,3}["%c]?(?:
        The|An?|Th(?:is|at|ese|ose|ere|en|ey)|It|Its|He|She|We|You|I|His|Her|Their|Our|My|In|On|At
      | But|And|If|As|For|When|What|Why|How|However|After|Please
    )[ ,'] )"""
    % ((s.SYMBOL,) * 2),  # which curly quotes are
    re.VERBOSE,
)

_IS_BREAK = np.isin(np.arange(0x202B), list(map(ord, LINE_BREAKS)))
_PLAIN_APOSTROPHE = bytes.maketrans(bytes([s.APOSTROPHE]) + b"`", b"''")
_ALNUM = b"0-9A-Za-z%c%c" % (s.LETTER, s.EXTENDER)
_ADDRESS_MARK = re.compile(rb"://|@(?<=[%s_]@)|\.(?:(?<=www\.)|[a-z]{2,4}[/?]\w)" % _ALNUM)
_STOP = re.compile(rb"\.(?<=[A-Za-z]\.)(?![.%s])" % _ALNUM)
_BEFORE_STOP_REVERSED = re.compile(rb"[%s]+(?:\.[A-Za-z]+)*" % _ALNUM)
_HANDLE = re.compile(rb"[#@](?<=\s.)(?=[A-Za-z])")
# These two read lower case.
_CLITIC = re.compile(
    rb"'(?:(?<=[a-z]n')(?P<negation>t)|(?<=\d0')(?P<decade>s)|(?<=[%s.]')(?:[smd]|re|ve|ll))"
    rb"(?![%s])" % (_ALNUM, _ALNUM)
)
_FUSED = re.compile(
    rb"""[ \n("](?=[acdghistwy])(?:
        can(not) | (?:gon|wan)(na) | (?:got|out)(ta) | i(m|ve) | (?:you|they)(re|ve|ll)
      | (?:that|there|what|he|she)(s)
      | (?:do|does|did|is|are|was|were|has|have|had|ca|wo|ai|could|would|should)(nt)
    )(?![-'%s])"""
    % _ALNUM,
    re.VERBOSE,
)

# These two read the text itself.
_SENTENCE_END = re.compile(
    r"""(?P<marks>[.?!…](?<![.?!…].)[.?!…]*) (?P<closers>["”’')\]]*) \s+ (?=[\w"“‘'(\[$£€])""",
    re.VERBOSE,
)
_LIST_NUMBER = re.compile(r"[\n\r:.][ \t]{0,8}(?:(?<=\s)\d{1,2})(?=\. )")
_SHORTEST_LAST_WORD = 4  # before a small letter, a shorter one may be an unknown abbreviation


@cache
def _pair_table() -> np.ndarray:
    """[right shape * 256 + left shape]: what overrules the common rules, or NaN for nothing."""
    table = np.full((256, 256), np.nan, np.float32)
    marks = bytes(shape for shape in range(0x21, 0x7F) if not chr(shape).isalnum())
    han = bytes([s.HAN, s.MIDDLE_DOT])
    pairs: list[tuple[bytes, bytes, float | np.float32]] = [
        (marks, marks, 0),  # !!!  :)  --
        (b".", b".", FORBIDDEN),
        (s.LETTERS, b"-/", 0),  # e-mail, but well - known
        (b"-/", s.LETTERS, 0),
        (s.DIGITS, b"%", FORCED),
        (han + s.DIGITS, han, FORCED),
        (han, s.DIGITS, FORCED),
        (han, han, FORBIDDEN),
    ]
    for lefts, rights, score in pairs:
        table[np.ix_(list(rights), list(lefts))] = score
    return table.ravel()


_IS_DIGIT, _IS_LETTER = (np.isin(np.arange(256), list(own)) for own in (s.DIGITS, s.LETTERS))


def constraints(batch: Batch) -> np.ndarray:
    """[n] float32 constraints on the gaps before a batch's characters, as in `rules`."""
    shapes = batch.shapes
    common = rules.constraints(shapes)
    own = np.append(FORCED, _pair_table().take(shapes[1:].astype(np.intp) << 8 | shapes[:-1]))
    gaps = np.where(np.isnan(own), common, own)
    lines = np.where(_IS_BREAK.take(batch.codes, mode="clip"), np.uint8(ord("\n")), shapes)
    raw = lines.tobytes().translate(_PLAIN_APOSTROPHE)
    lower = raw.lower()
    _settle_numbers(shapes, gaps)
    for stop in _STOP.finditer(raw):
        if _owns_stop(raw, stop.start()):
            gaps[stop.start() : stop.end() + 1] = FORBIDDEN, FORCED
    for clitic in _CLITIC.finditer(lower):
        start = clitic.start() - (clitic.lastgroup == "negation")
        gaps[start : clitic.end()] = FORBIDDEN
        if clitic.lastgroup != "decade":
            gaps[start] = FORCED
    for fused in _FUSED.finditer(lower):
        gaps[fused.start(fused.lastindex or 0)] = FORCED
    gaps[[handle.end() for handle in _HANDLE.finditer(raw)]] = FORBIDDEN
    if marks := [mark.start() for mark in _ADDRESS_MARK.finditer(lower)]:
        # Between the spaces around an address, only the common rules hold.
        spaces = (shapes == s.SPACE).nonzero()[0]
        nexts = np.unique(spaces.searchsorted(marks))
        inside, _ = ranges(spaces[nexts - 1], spaces[nexts] - spaces[nexts - 1])
        gaps[inside] = common[inside]
    return gaps


def _settle_numbers(shapes: np.ndarray, gaps: np.ndarray) -> None:
    """Let the model part a number from its unit (5kg, but 5th), and keep COVID-19 whole."""
    digits, letters = _IS_DIGIT.take(shapes), _IS_LETTER.take(shapes)
    units = (digits[:-1] & letters[1:]).nonzero()[0] + 1
    if len(units):  # a run of letters and digits has a unit only where its first letter is
        edges = (digits[1:] != digits[:-1]).nonzero()[0] + 1
        before_numbers = edges[edges.searchsorted(units) - 1] - 1
        gaps[units[~letters[before_numbers]]] = 0
    gaps[(letters[:-2] & (shapes[1:-1] == ord("-")) & digits[2:]).nonzero()[0] + 1] = FORBIDDEN


def _owns_stop(raw: bytes, stop: int) -> bool:
    """Whether a full stop is part of the word before it. One that ends a sentence never is."""
    before = _BEFORE_STOP_REVERSED.match(raw[max(stop - _LONGEST_ABBREVIATION, 0) : stop][::-1])
    word = before.group()[::-1] if before else b""
    kind = _KIND_OF.get(word)
    if kind is _NUMBERED:
        return bool(_NUMBER_FOLLOWS.match(raw, stop + 1))
    if kind is _ABBREVIATIONS or (not kind and _INITIALS.fullmatch(word)):
        return not _SENTENCE_FOLLOWS.match(raw, stop + 1)
    return kind is _TITLES


def sentence_starts(batch: Batch, gaps: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """[n_words]: whether each word begins a sentence, given where the words start."""
    text = batch.codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
    breaks = [0, *_IS_BREAK.take(batch.codes, mode="clip").nonzero()[0].tolist()]
    numbers = {number.end() for number in _LIST_NUMBER.finditer(text)}
    for stop in _SENTENCE_END.finditer(text):
        first, last = stop.span()
        own_word = gaps[first] != FORBIDDEN and gaps[last - 1] != FORBIDDEN
        if own_word and first not in numbers and not _goes_on(text, stop):
            breaks.append(last)
    firsts = np.zeros(len(starts) + 1, bool)
    firsts[starts.searchsorted(breaks)] = True
    return firsts[:-1]


def _goes_on(text: str, stop: re.Match[str]) -> bool:
    """Whether a sentence goes on after a stop, as in `"Why?" he asked` or `5 lbs. of flour`."""
    marks, following, at = stop["marks"], text[stop.end()], stop.start()
    if not following.islower():
        return False
    before = text[max(at - _SHORTEST_LAST_WORD, 0) : at]
    is_plain_word = before.isalpha() and before.islower()
    return bool(stop["closers"]) or ".." in marks or "…" in marks or not is_plain_word
