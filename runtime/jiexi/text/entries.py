"""Read user dictionary entries in jieba's `word [frequency] [tag]` format."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from jiexi.errors import InputError
from jiexi.text.files import StrPath, read_lines
from jiexi.text.sentences import HAN, LINE_BREAKS

LONGEST_ENTRY = 200

Source = StrPath | Iterable[str]
Entry = tuple[str, bool, str | None]  # the word, whether to split it, and its tag
_Fields = tuple[str, str | None, str | None]  # the word, its frequency and its tag

_NAME_LABELS = ("PER", "PERSON", "LOC", "GPE", "ORG")
_TAB_ADVICE = "Separate the fields by tabs, or end the line with a tab if it is all one word"

# These are compiled on first use, since `import jiexi` needs none of them.
_LINE_BREAK = f"[{LINE_BREAKS}]"
_HAS_HAN = f"[{HAN}]"
_OWN_TAG = f"[a-z][a-z_]*|[{HAN}]+"
_FINER_NOUN = "n[b-df-np-tv-z][a-z12]{0,2}"  # HanLP's nrf or ntch, but not note
_LATIN_END = r"[A-Za-z\xc0-\u024f][0-9]*\Z"
_PRODUCT = r"[A-Za-z]+ [1-9]\d{0,3} [A-Z][a-z]+"  # iPhone 15 Pro
_NUMBER = r"[-+]?\d+(?:[.,'\s]\d+)*(?:[Ee][-+]?\d+)?"
_COUNT = _NUMBER + "[?a-z]?"  # published lists have a few such as 3? and 125472s
_LONG_NUMBER = r"[-+]?\d+(?:[.,]\d{3,})+(?:[Ee][-+]?\d+)?"  # which is no version, as 3.11 is
_COMMENT = r"(?:\A|\s)#\s.*"
_QUOTED = r'(?<!\S)"((?:[^"]|"")*)"(?!\S)'
_SPREADSHEET_ROW = r"[^,;|，；]*[^\d,;|，；][,;|，；] ?(\d+[,;|，；]? ?)?([A-Za-z]*)[,;|，；]?"
_SEPARATOR = rf'[{HAN}"] ?[,;|]|[，；] ?(?:\d+|[a-z]+)[，；]'


class EntryReader:
    """Splits lines into fields, which takes knowing the tags. Of two spellings, the later wins."""

    def __init__(self, known_tags: Sequence[str], entity_labels: Sequence[str] = ()) -> None:
        self._tags = {*known_tags, *entity_labels, *_NAME_LABELS}
        self._by_lower_case = {tag.lower(): tag for tag in known_tags}

    def read(self, source: Source, encoding: str = "utf-8") -> Iterator[Entry]:
        """Yield the entries of a file, or of an iterable of lines."""
        if isinstance(source, str | os.PathLike):
            name, lines = os.fspath(source), iter(read_lines(source, encoding))
        else:
            name, lines = getattr(source, "name", "user dictionary"), iter(source)
        for number, line in enumerate(lines, 1):
            if not isinstance(line, str):
                raise TypeError(f"{name}, line {number}: expected str, not {type(line).__name__}")
            line = line.replace("\ufeff", "").replace("\u200b", "")  # both come with pasted text
            try:
                if fields := self._split_tabs(line) if "\t" in line else self._split(line):
                    yield self.entry(*fields)
            except InputError as error:
                raise InputError(f"{name}, line {number}: {error}") from None

    def entry(self, word: str, frequency: float | str | None, tag: str | None) -> Entry:
        """Check an entry, and spell a known tag as the model does."""
        if len(word) > LONGEST_ENTRY:
            raise InputError(f"an entry has at most {LONGEST_ENTRY} characters, not {len(word)}")
        if not word.isalnum() and (not word or re.search(_LINE_BREAK, word)):
            raise InputError(f"{word!r} cannot be a word: it is empty or holds a line break")
        if tag is not None and tag not in self._tags:
            if not isinstance(tag, str) or tag.split() != [tag]:
                raise InputError(f"{tag!r} cannot be a tag: it must be a str without spaces")
            tag = self._by_lower_case.get(tag.lower(), tag)
        try:
            return word, frequency is not None and float(frequency) == 0, tag
        except (TypeError, ValueError):
            raise InputError(f"the frequency {frequency!r} is not a number") from None

    def _split_tabs(self, line: str) -> _Fields | None:
        """A number after a tab is only a count, so 0 is dropped."""
        word, *fields = (field.strip() for field in line.strip().split("\t"))
        if not fields:  # the tab says that the line is all one word, unless it plainly is not
            parts = word.rsplit(None, 2)
            if len(parts) == 3 and parts[1].isdecimal() and parts[2] in self._tags:
                return self._split(word)
            return (word, None, None) if word else None
        if re.match(r" *\t\s*\d+\s*\t", line):
            raise InputError("the first field, the word, is empty")
        if "#" in line[len(word) :] and (bare := re.sub(_COMMENT, "", line)) != line:
            return self._split_tabs(bare + "\t")
        if '"' in line:
            word, *fields = (_unquoted(field) for field in (word, *fields))
        fields = [field for field in fields if field]
        if not word and not fields:
            return None
        tags = [field for field in fields if not re.fullmatch(_COUNT, field)]
        # HanLP lists several tags, each before its count, with the commonest first.
        if len(tags) > 1 and (tags != fields[::2] or len(fields) % 2):
            raise InputError(f"expected a word, a number and a tag, not {line.strip()!r}")
        if word in ("0", "1") and tags and re.match(_HAS_HAN, fields[0]):
            raise InputError(f"{word} looks like a row number: the word must be the first field")
        count = next((field for field in fields if field.isdecimal() and float(field)), None)
        return word, count, tags[0] if tags else None

    def _split(self, line: str) -> _Fields | None:
        fields = line.split()
        if not fields:
            return None
        if fields[0].isalnum():  # nearly every line is one of these three
            if len(fields) == 1:
                return fields[0], None, None
            if len(fields) == 2 and fields[1].isdecimal():
                return fields[0], fields[1], None
            if len(fields) == 3 and fields[1].isdecimal() and fields[2].isalpha():
                if fields[2] not in self._tags and re.fullmatch(_PRODUCT, line.strip()):
                    return line.strip(), None, None
                return fields[0], fields[1], fields[2]
        if len(line) > 10 * LONGEST_ENTRY:
            raise InputError(f"an entry has at most {LONGEST_ENTRY} characters, not {len(line)}")
        line = re.sub(_COMMENT, "", line.strip()).rstrip()
        # A spreadsheet leaves a separator for each empty cell, and may quote the others.
        line = line.rstrip(",; ") if len(line) > 1 else line
        if not line:
            return None
        if quoted := re.match(_QUOTED, line):
            return self._split_tabs(
                "\t".join([quoted.group(), *line[quoted.end() :].split(), '""'])
            )
        self._refuse_other_separators(line)
        return self._peel(line)

    def _peel(self, line: str) -> _Fields:
        """Take the frequency and the tag off the end of a line whose word may hold spaces."""
        fields = line.split()
        frequency = tag = None
        n_kept = len(fields)
        if counted := [i for i in range(1, n_kept) if self._are_counted_tags(fields[i:])]:
            n_kept, tag = counted[0], fields[counted[0]]
        else:
            if self._ends_in_tag(fields):
                n_kept, tag = n_kept - 1, fields[-1]
            if _ends_in_frequency(fields[:n_kept]):
                n_kept -= 1
                if not (frequency := fields[n_kept]).isdecimal():
                    frequency = "1" if frequency.strip("+-0０.,") else "0"
        kept = fields[:n_kept]
        # What is left must not look as if it had fields too: 云计算 平台 5 may be read two ways.
        stray = any(a.isdecimal() and b in self._tags for a, b in pairwise(kept[1:]))
        if stray or (not (frequency and tag) and len(kept) > 1 and _ends_in_own_tag(kept)):
            raise InputError(f"it is not clear where the word ends in {line!r}. {_TAB_ADVICE}")
        return line.rsplit(None, len(fields) - n_kept)[0], frequency, tag

    def _ends_in_tag(self, fields: list[str]) -> bool:
        if len(fields) < 2 or _is_number(last := fields[-1]):
            return False
        if last in self._tags or _ends_in_frequency(fields[:-1]) or _ends_in_own_tag(fields):
            return True
        return last.lower() in self._by_lower_case and not re.search(_LATIN_END, fields[-2])

    def _are_counted_tags(self, fields: list[str]) -> bool:
        """Whether these are known tags, each before its count, as HanLP writes them."""
        return (
            len(fields) % 2 == 0
            and all(map(_is_number, fields[1::2]))
            and all(map(self._is_known, fields[::2]))
        )

    def _is_known(self, tag: str) -> bool:
        return tag in self._tags or re.fullmatch(_FINER_NOUN, tag) is not None

    def _refuse_other_separators(self, line: str) -> None:
        row = re.fullmatch(_SPREADSHEET_ROW, line)
        word, slash, tag = line.rpartition("/")
        if (
            re.search(_SEPARATOR, line)
            or (row and (row[1] or row[2] in self._tags))
            or (slash and tag in self._tags and re.match(_HAS_HAN, word[-1:]))
        ):
            raise InputError(f"{line!r} has its fields separated by punctuation. {_TAB_ADVICE}")


def _is_number(field: str) -> bool:
    return field.isdecimal() or re.fullmatch(_NUMBER, field) is not None


def _ends_in_frequency(fields: list[str]) -> bool:
    """A whole number is one. So is any number after Chinese, but not the version in GPT 3.5."""
    if len(fields) < 2:
        return False
    number = _NUMBER if re.search(_HAS_HAN, fields[-2]) else _LONG_NUMBER
    return fields[-1].isdecimal() or re.fullmatch(number, fields[-1]) is not None


def _ends_in_own_tag(fields: list[str]) -> bool:
    """Chinese has no spaces, so a Chinese or lower-case field after it is the user's own tag."""
    return bool(re.search(_HAS_HAN, fields[-2]) and re.fullmatch(_OWN_TAG, fields[-1]))


def _unquoted(field: str) -> str:
    quoted = re.fullmatch(_QUOTED, field)
    return quoted[1].replace('""', '"').strip() if quoted else field
