"""Read user dictionary entries in jieba's `word [frequency] [tag]` format."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from jiexi.errors import InputError
from jiexi.text.files import StrPath, read_lines
from jiexi.text.sentences import LINE_BREAKS

LONGEST_ENTRY = 200

Source = StrPath | Iterable[str]
Entry = tuple[str, bool, str | None]  # the word, whether to split it, and its tag

_LINE_BREAK = re.compile(f"[{LINE_BREAKS}]")
_LATIN_END = re.compile(r"[A-Za-z\xc0-\u024f][0-9]*\Z")
_NUMBER = re.compile(r"[-+]?[\d.,]+")
_SPREADSHEET_ROW = re.compile(r"[^,;|，]*[^\d,;|，][,;|，] ?(?:\d+[,;|，]? ?)?([A-Za-z]*)[,;|，]?")


class EntryReader:
    """Splits lines into fields, which takes knowing the tags. Of two spellings, the later wins."""

    def __init__(self, known_tags: Sequence[str]) -> None:
        self._tags = set(known_tags)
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
            line = line.removeprefix("\ufeff")
            if line and not line.isspace():
                try:
                    fields = self._split_tabs(line) if "\t" in line else self._split(line.strip())
                    yield self.entry(*fields)
                except InputError as error:
                    raise InputError(f"{name}, line {number}: {error}") from None

    def entry(self, word: str, frequency: int | None, tag: str | None) -> Entry:
        """Check an entry, and spell a known tag as the model does."""
        if len(word) > LONGEST_ENTRY:
            raise InputError(f"an entry has at most {LONGEST_ENTRY} characters, not {len(word)}")
        if not word.isalnum() and (not word or _LINE_BREAK.search(word)):
            raise InputError(f"{word!r} cannot be a word: it is empty or holds a line break")
        if tag is not None and tag not in self._tags:
            if tag.split() != [tag]:
                raise InputError(f"{tag!r} cannot be a tag: it is empty or holds a space")
            tag = self._by_lower_case.get(tag.lower(), tag)
        return word, frequency == 0, tag

    def _split_tabs(self, line: str) -> tuple[str, int | None, str | None]:
        if re.match(r" *\t\s*\d+\s*\t", line):
            raise InputError("the first field, the word, is empty")
        word, *fields = (field.strip() for field in line.strip().split("\t"))
        fields = [field for field in fields if field]
        frequency = int(fields.pop(0)) if fields and fields[0].isdecimal() else None
        if len(fields) > 1 or (fields and _NUMBER.fullmatch(fields[0])):
            raise InputError(f"expected a word, a whole number and a tag, not {line.strip()!r}")
        return word, frequency, fields[0] if fields else None

    def _split(self, line: str) -> tuple[str, int | None, str | None]:
        fields = line.rsplit(None, 2)
        if not fields[0].isalnum() and (row := _SPREADSHEET_ROW.fullmatch(line)):
            has_frequency = re.search(r"[,;|，] ?\d", line)
            if has_frequency or row[1] in self._tags:
                raise InputError(
                    f"{line!r} has its fields separated by punctuation; separate them by spaces "
                    "or tabs, or end the line with a tab if it is all one word"
                )
        if len(fields) == 1:
            return line, None, None
        last = fields[-1]
        if len(fields) == 3 and fields[1].isdecimal() and not last.isdecimal():
            return fields[0], int(fields[1]), last
        rest = line[: -len(last)].rstrip()
        if last.isdecimal():
            return rest, int(last), None
        if last in self._tags or (
            last.lower() in self._by_lower_case and not _LATIN_END.search(rest)
        ):
            return rest, None, last
        return line, None, None
