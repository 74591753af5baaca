"""Boundaries that no model may overrule, as constraints on the lattice.

A constraint is a score for a boundary in the gap before a character: FORCED, FORBIDDEN, or zero
where the model is free.
"""

import re
from array import array
from functools import cache
from math import inf
from typing import Any

import numpy as np

from jiexi.text import shapes as s

FORCED = np.float32(np.inf)
FORBIDDEN = np.float32(-np.inf)
_ONE_FORBIDDEN = array("f", [-inf])

_MARKS = bytes([s.EXTENDER, s.JOINER, s.KEYCAP])
_PLAIN = bytes([s.HAN, s.SPACE, s.SYMBOL])  # no rule looks past a pair of these
_SHAPES = {
    b"letter": b"A-Za-z%c" % s.LETTER,
    b"alnum": b"0-9A-Za-z%c%c" % (s.LETTER, s.EXTENDER),
    b"url": rb"-0-9A-Za-z%c%c/#=&%%+_~@$*" % (s.LETTER, s.EXTENDER),  # those a URL may end in
    b"apostrophe": b"'%c" % s.APOSTROPHE,
    b"han": b"%c" % s.HAN,
    b"extender": b"%c" % s.EXTENDER,
    b"flag": b"%c" % s.FLAG_HALF,
    b"keycap": b"%c" % s.KEYCAP,
    b"domain": b"com|org|net|edu|gov|cn|io|cc|me|tv|ly|co|ai|hk|tw|info|dev|app",
}
# Each pattern starts at one of these, the mark that would otherwise end a word, and looks behind
# itself. Its match is joined to the character before it.
_LINK_MARKS = b"-.,:/@_&+#%'" + bytes([s.APOSTROPHE, s.FLAG_HALF, s.KEYCAP])
_IS_LINK_MARK = bytes(shape in _LINK_MARKS for shape in range(256))
# A URL goes on over punctuation, unless another address starts after it.
_SHAPES[b"rest"] = (
    rb"""(?:
        (?! [.,;!|]{1,3} [A-Za-z]{2,16}://
          | [,;!|]{1,3} (?: [Ww]{3}\. | [-%(alnum)s_.+]{1,64}@[%(letter)s\d-]{1,64}\.[%(letter)s]
                          | [-%(alnum)s.]{1,64}\.(?:%(domain)s)(?![%(alnum)s]) ) )
        [.,;:!?'|]{0,3} (?: [%(url)s]+ | \([%(url)s.,]*\) | \[[%(url)s:]*\] )
    )"""
    % _SHAPES
)
_SHAPES[b"host_and_path"] = (
    rb"(?=%(rest)s) (?:(?![.][A-Za-z]{2,16}://)[.:]?[-%(alnum)s_@]+)*"
    rb"(?:(?![,;!'|])%(rest)s+)?" % _SHAPES
)
_LINKS = re.compile(
    rb"""
        : (?<=[A-Za-z0-9]:)//%(host_and_path)s (?P<url>)
      | \. (?<=[Ww]{3}\.)(?=[%(alnum)s])%(host_and_path)s (?P<www>)
      | \. (?<=[%(alnum)s]\.)(?:%(domain)s)(?::\d+)?[/?]%(rest)s* (?P<site>)
      | @ (?<=[%(alnum)s_]@)[%(alnum)s-]+(?:\.[%(alnum)s-]+)+ (?P<email>)
      | \. (?<=\d\.)\d+(?:\.(?:\d[0-9A-Za-z]*|[x*](?![%(alnum)s])))+
            (?:[-+][A-Za-z][0-9A-Za-z]*(?:\.\d+)*)* (?P<version>)
      | (?P<bar>[-/]) (?<=[12]\d{3}.)(?<!\d{5}.)(?:0?[1-9]|1[0-2])(?P=bar)(?:[0-2]?\d|3[01])
            (?:T\d\d(?::\d\d){0,2}(?:[.,]\d{1,9})?(?:Z|[-+]\d\d(?::?\d\d)?)?)?
            (?![%(alnum)s]) (?P<date>)
      | %% (?<=\d%%) (?P<percentage>)
      | \+ (?<=[A-Za-z]\+)\+(?![%(alnum)s]) (?P<cpp>)
      | \# (?<=[CFcf]\#)(?<![%(alnum)s]..)(?![%(alnum)s]) (?P<csharp>)
      | %(flag)s %(flag)s (?P<flag>)
      | %(keycap)s (?P<keycap>)
      | [.:] (?<=\d.)\d                               # 3.75, 12:30
      | , (?<=\d,)(?<!\d{4},)\d{3}(?!\d)              # 1,234
      | \. (?<=[%(letter)s]\.)[a-z]                   # example.com, Node.js
      | \. (?<=\d\.)(?=(?:com|org|net|cn)(?![%(alnum)s]))[a-z]
      | \. (?<=[A-Z]\.)(?<![%(alnum)s]..)[A-Z](?![%(alnum)s])  # U.S.A
      | [-%(apostrophe)s] (?<=[%(alnum)s].)(?<!\d.)[%(alnum)s]  # COVID-19, don't
      | _ (?<=[%(alnum)s]_)_*[%(alnum)s]
      | & (?<=[A-Z]&)[A-Z]
    """
    % _SHAPES,
    re.VERBOSE,
)
_MAILBOX_REVERSED = re.compile(
    rb"[%(alnum)s_]+(?:[-.+%%'][%(alnum)s_]+)*(?<!%(extender)s)|" % _SHAPES
)
# A number may join the Chinese after it (1998年), but not the end of a name (iPhone15, GPT-4).
# This reads shapes with every digit made 0, since `re` is quick to find one literal byte.
_NAME_END = re.compile(rb"0(?:(?<=[A-Za-z].)|(?<=[A-Za-z]-.))0*(?:\.0+)?(?=%(han)s)" % _SHAPES)
_ZERO_DIGITS = bytes.maketrans(s.DIGITS, b"0" * 10)
_LONGEST_MAILBOX = 64
_ALNUM = s.LETTERS + s.DIGITS + bytes([s.EXTENDER])
_ALNUM_RUN = re.compile(rb"[%(alnum)s]*" % _SHAPES)
# What a portable export hands to runtime/web/src/patterns.ts, which applies it as this file does.
PATTERNS = {"links": _LINKS, "nameEnd": _NAME_END, "mailboxReversed": _MAILBOX_REVERSED}
PATTERN_FACTS = {"marks": _MARKS, "alnum": _ALNUM, "longestMailbox": _LONGEST_MAILBOX}


@cache
def pair_table(mixed_script: bool) -> np.ndarray:
    """[right shape * 256 + left shape]: the constraint between two neighbours."""
    table = np.full((256, 256), FORCED, np.float32)

    def rule(lefts: bytes, rights: bytes, score: float) -> None:
        table[np.ix_(list(rights), list(lefts))] = score

    free = bytes([s.HAN, s.MIDDLE_DOT]) + s.DIGITS
    # A full stop or a colon is part of a number only between digits, which is a link.
    numeric = b"/+-" + bytes([s.NUMERIC, s.DASH])
    rule(free, free, 0)
    rule(s.DIGITS, numeric, 0)
    rule(numeric, s.DIGITS, 0)
    if mixed_script:
        plain = s.LETTERS.replace(bytes([s.LETTER]), b"")  # no word list joins any other
        rule(plain, bytes([s.HAN]), 0)
        rule(bytes([s.HAN]), plain, 0)
    rule(s.LETTERS + s.DIGITS, s.LETTERS + s.DIGITS, -np.inf)
    for shape in (s.HANGUL, s.KANA, s.DASH, s.ELLIPSIS, *b".-"):
        table[shape, shape] = FORBIDDEN
    rule(bytes(range(s.SPACE + 1, 256)), _MARKS, -np.inf)
    return table.ravel()


_PAIR = np.dtype("<u2")


def constraints(shapes: np.ndarray, *, mixed_script: bool = False) -> np.ndarray:
    """[n] shapes, the first and last a space -> [n] float32 constraints.

    With `mixed_script`, the model decides whether letters join the Chinese next to them, as in
    T恤. That suits only a model that was trained so.
    """
    raw, pairs = shapes.tobytes(), pair_table(mixed_script)
    # Each gap's pair of shapes, read as one 16-bit number from overlapping bytes.
    gaps = pairs.take(np.ndarray(len(raw), _PAIR, b" " + raw, 0, (1,)), None, None, "wrap")
    if not raw.lstrip(_PLAIN):
        return gaps
    if s.EXTENDER in raw or s.JOINER in raw:
        _look_through_marks(shapes, gaps, pairs)
    cells: Any = gaps.data  # a memoryview takes a few values faster than an array does
    if 0x30 in (zeroed := raw.translate(_ZERO_DIGITS)):
        for name in _NAME_END.finditer(zeroed):
            cells[name.end()] = inf
    next_mark, link_at, at = raw.translate(_IS_LINK_MARK).find, _LINKS.match, 0
    while (at := next_mark(1, at)) >= 0:
        # Most marks follow Chinese, which only an emoji may do, and a failed match is slow.
        link = link_at(raw, at) if raw[at - 1] != s.HAN or raw[at] >= s.FLAG_HALF else None
        if link:
            _join(link, raw, cells)
            if mixed_script:
                _part_from_han(link, raw, cells)
        at = link.end() if link else at + 1
    return gaps


def _join(link: re.Match[bytes], raw: bytes, cells: Any) -> None:
    start, end = link.span()
    if kind := link.lastgroup:
        if kind == "email":
            before = raw[max(start - _LONGEST_MAILBOX, 0) : start][::-1]
            start -= _MAILBOX_REVERSED.match(before).end()  # type: ignore[union-attr]
        elif kind == "keycap":
            start -= 1 + (raw[start - 1] == s.EXTENDER)
        elif kind == "date":
            start -= 3
            if cells[start - 1] == 0:  # the year starts a word, unless it ends a name
                cells[start - 1] = inf
        if kind in ("email", "flag", "keycap"):  # these start a word
            if s.SPACE in raw[start:end] or raw[start] in b"@" + _MARKS:
                return
            cells[start] = inf
            start += 1
        if raw[end] not in _MARKS:
            cells[end] = inf
    cells[start:end] = _ONE_FORBIDDEN * (end - start)


def _part_from_han(link: re.Match[bytes], raw: bytes, cells: Any) -> None:
    """Letters that belong to an address, or to a name such as Node.js, never join Chinese."""
    before = raw[max(link.start() - _LONGEST_MAILBOX, 0) : link.start()]
    start = link.start() - len(before) + len(before.rstrip(_ALNUM))
    if raw[start - 1] == s.HAN and raw[start] in s.LETTERS:
        cells[start] = inf
    end = _ALNUM_RUN.match(raw, link.end()).end()  # type: ignore[union-attr]
    if raw[end] == s.HAN and raw[end - 1] not in s.DIGITS:
        cells[end] = inf


def _look_through_marks(shapes: np.ndarray, gaps: np.ndarray, pairs: np.ndarray) -> None:
    """After a run of marks, apply the rule of the character that they extend."""
    marks = (shapes >= s.EXTENDER).nonzero()[0]
    bases = marks[shapes[marks - 1] < s.EXTENDER] - 1
    nexts = marks[shapes[marks + 1] < s.EXTENDER] + 1
    base_shapes, next_shapes = shapes[bases], shapes[nexts]
    gaps[nexts] = pairs[next_shapes.astype(np.intp) * 256 + base_shapes]
    joined = (base_shapes == s.PICTURE) & (next_shapes == s.PICTURE)
    gaps[nexts[joined & (shapes[nexts - 1] == s.JOINER)]] = FORBIDDEN
