"""Find where sentences end, from punctuation alone."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

LINE_BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"

HAN = "\u3400-\u9fff"
_OPENER_OF = dict(zip('”’」』》〉）)】]"', '“‘「『《〈（(【["', strict=True))
_QUOTES = '“‘「『"'
_LONGEST_ASIDE = 200  # a bracket that closes later than this is taken for a stray one

_compiled = cache(re.compile)  # a set of all Han characters is too slow to compile on import
_LINE = re.compile(f"[^{LINE_BREAKS}]+")
_BRACKET = re.compile(f"[{re.escape(''.join([*_OPENER_OF, *_OPENER_OF.values()]))}]")
_MARKS = "。｡！？!?‼⁇⁈⁉"
# The pattern starts with a plain set, which `re` finds several times faster than alternatives.
_STOP = rf"""(?x)
    [{_MARKS}….．]
    (?: (?<=[{_MARKS}])[{_MARKS}….]*
      | (?<=…)(?=[”’」』])                          # speech that trails off
      | (?<=[{HAN}”）)][.．])(?![.．0-9A-Za-z])      # a Western full stop in Chinese text
      | (?<=[a-z0-9%]{{2}}\.)(?<!\b[A-Z][a-z]\.)(?<!Mrs\.)(?<!Prof\.)(?<!\bvs\.)(?<!\b\d\d\.)
          (?="?\ +["“]?[A-Z{HAN}])                  # and in English, but for Dr. and 12.
      | (?<=[0-9A-Za-z０-９%％‰℃°+\#][.．])(?=[”’」』]|\ ?[“‘「『《]?[{HAN}]) (?P<mixed>)
    )
    """
_POSSIBLE_END = re.compile(f"[{_MARKS}….．{LINE_BREAKS}]")
_LIST_NUMBER = re.compile(r"(?:[一二三四五六七八九十]{1,3}|\d{1,3}(?:\.\d{1,2}){0,4})[.．]")
_SMALL_NUMBER = re.compile(r"(?<![0-9A-Za-z.．:])\d{1,2}(?=[.．](?!\d))")
_ABBREVIATION = re.compile(
    r"(?<![0-9A-Za-z])(?:[A-Za-z]|[IVX]{2,4}|[ivx]{2,4}|Mrs?|Ms|Dr|Prof|St|Jr|Sr|No|NO|vs|VS|Vs"
    r"|Inc|Ltd|Co|Corp|etc|al|eg|PS|ps|Ph|feat|Fig|Q\d\d?)\Z"
)
_VISIBLE = re.compile(r"\S|\Z")
_GOES_ON = re.compile(r"\s{0,3}[，,、；;：:]")
_ATTRIBUTION = rf"[的是这這]|[{HAN}]{{0,12}}[说說问問道喊答叫嚷想][着著]?[。，,]|\ [a-z]"


def sentence_ends(text: str) -> list[int]:
    """The offsets, in order, after which a new sentence may start. Every line's end is one."""
    first = _POSSIBLE_END.search(text)
    if not first or (first.end() == len(text) and first.group() not in LINE_BREAKS):
        return [len(text)] if text else []  # most short texts are one sentence
    ends = []
    for line in _LINE.finditer(text):
        ends += [line.start() + end for end in _ends_within(line.group())]
        ends.append(line.end())
    return ends


def _ends_within(line: str) -> Iterator[int]:
    stops = [stop for stop in _compiled(_STOP).finditer(line) if stop.end() < len(line)]
    if not stops:
        return
    opened_at = _match_brackets(line)
    # Titles, asides and quoted phrases belong to the sentence around them.
    sheltered = bytearray(len(line))
    for close, start in opened_at.items():
        if close - start <= _LONGEST_ASIDE and not _stands_alone(line, start):
            sheltered[start:close] = b"\1" * (close - start)
    sentence_start = _next_visible(line, 0)
    list_stops = _list_stops(line) if any(stop.lastgroup for stop in stops) else ()
    for stop in stops:
        at, end = stop.span()
        if sheltered[at] or _LIST_NUMBER.fullmatch(line, sentence_start, end):
            continue
        if stop.lastgroup and (at in list_stops or _ABBREVIATION.search(line, max(at - 4, 0), at)):
            continue
        while end in opened_at or line[end : end + 1] in ("”", "」", "』", "）"):
            end += 1
        # In “走吧！”他说。 the speech comes first, and its speaker ends the sentence.
        quote = opened_at.get(end - 1)
        speech_first = quote is not None and _before(line, quote) not in ("：", ":")
        if (speech_first and _compiled(_ATTRIBUTION).match(line, end)) or _GOES_ON.match(line, end):
            continue
        if end < len(line) and not _compiled(_STOP).match(line, end):
            yield end
            sentence_start = _next_visible(line, end)


def _next_visible(line: str, position: int) -> int:
    return _VISIBLE.search(line, position).start()  # type: ignore[union-attr]


def _list_stops(line: str) -> set[int]:
    """The full stops that follow the numbers of a list within a line: 步骤：1.打开2.关闭."""
    numbers = [(int(number.group()), *number.span()) for number in _SMALL_NUMBER.finditer(line)]
    stops = {end for _, start, end in numbers if _before(line, start) in "：:；;"}
    for (value, _, end), (next_value, _, next_end) in pairwise(numbers):
        if next_value == value + 1:
            stops.update((end, next_end))
    return stops


def _match_brackets(line: str) -> dict[int, int]:
    """Map the position of each closing bracket or quote to that of its partner."""
    waiting: dict[str, list[int]] = {opener: [] for opener in _OPENER_OF.values()}
    opened_at = {}
    for mark in _BRACKET.finditer(line):
        if line.endswith((":)", ":-)", ";)"), 0, mark.end()):  # a smiley closes nothing
            continue
        if partners := waiting.get(_OPENER_OF.get(mark.group(), "")):
            opened_at[mark.start()] = partners.pop()
        elif mark.group() in waiting:
            waiting[mark.group()].append(mark.start())
    return opened_at


def _stands_alone(line: str, start: int) -> bool:
    """Whether the bracket at `start` opens whole sentences, such as direct speech."""
    if line[start] in _QUOTES:
        return _before(line, start) in "：:，,。！？!?.”」』说說道问問喊"
    return line[start] in "（(" and _before(line, start) in "。！？"


def _before(line: str, position: int) -> str:
    """The last visible character just before `position`, or the empty string."""
    return line[max(position - 4, 0) : position].rstrip()[-1:]
