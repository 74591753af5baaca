"""Find where sentences end, from punctuation alone."""

import re
from collections.abc import Iterator

LINE_BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"

_HAN = "\u3400-\u9fff"
_OPENER_OF = dict(zip('”’」』》〉）)】]"', '“‘「『《〈（(【["', strict=True))
_QUOTES = '“‘「『"'
_LONGEST_ASIDE = 200  # a bracket that closes later than this is taken for a stray one

_LINE = re.compile(f"[^{LINE_BREAKS}]+")
_BRACKET = re.compile(f"[{re.escape(''.join([*_OPENER_OF, *_OPENER_OF.values()]))}]")
_STOP = re.compile(
    rf"""
    [。｡！？!?‼⁇⁈⁉][。｡！？!?‼⁇⁈⁉….]*
  | …(?=[”’」』])                                  # speech that trails off
  | [.．](?<=[{_HAN}”）)].)(?![.．0-9A-Za-z])       # a Western full stop in Chinese text
  | \.(?<=[a-z0-9%]{{2}}\.)(?<!\b[A-Z][a-z]\.)(?<!Mrs\.)(?<!Prof\.)(?<!\bvs\.)(?<!\b\d\d\.)
      (?="?\ +["“]?[A-Z{_HAN}])                    # and in English, but for Dr. and 12.
    """,
    re.VERBOSE,
)
_LIST_NUMBER = re.compile(r"\s*[一二三四五六七八九十]{1,3}[.．]")
_GOES_ON = re.compile(r"\s{0,3}[，,、；;：:]")
_ATTRIBUTION = re.compile(
    rf"[的是这這]|[{_HAN}]{{0,12}}[说說问問道喊答叫嚷想][着著]?[。，,]|\ [a-z]"
)


def sentence_ends(text: str) -> list[int]:
    """The offsets, in order, after which a new sentence may start. Every line's end is one."""
    ends = []
    for line in _LINE.finditer(text):
        ends += [line.start() + end for end in _ends_within(line.group())]
        ends.append(line.end())
    return ends


def _ends_within(line: str) -> Iterator[int]:
    stops = list(_STOP.finditer(line))
    if not stops:
        return
    opened_at = _match_brackets(line)
    # Titles, asides and quoted phrases belong to the sentence around them.
    sheltered = bytearray(len(line))
    for close, start in opened_at.items():
        if close - start <= _LONGEST_ASIDE and not _stands_alone(line, start):
            sheltered[start:close] = b"\1" * (close - start)
    sentence_start = 0
    for stop in stops:
        end = stop.end()
        if sheltered[stop.start()] or _LIST_NUMBER.fullmatch(line, sentence_start, end):
            continue
        while end in opened_at or line[end : end + 1] in ("”", "」", "』", "）"):
            end += 1
        # In “走吧！”他说。 the speech comes first, and its speaker ends the sentence.
        quote = opened_at.get(end - 1)
        speech_first = quote is not None and _before(line, quote) not in ("：", ":")
        if (speech_first and _ATTRIBUTION.match(line, end)) or _GOES_ON.match(line, end):
            continue
        if end < len(line) and not _STOP.match(line, end):
            yield end
            sentence_start = end


def _match_brackets(line: str) -> dict[int, int]:
    """Map the position of each closing bracket or quote to that of its partner."""
    waiting: dict[str, list[int]] = {opener: [] for opener in _OPENER_OF.values()}
    opened_at = {}
    for mark in _BRACKET.finditer(line):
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
