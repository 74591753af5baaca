"""Read texts with their keywords."""

import re
from pathlib import Path
from typing import NamedTuple

from jiexi.errors import InputError
from jiexi.text.files import read_lines

FORMAT = "keywords"
_CSL_PROMPT = "to keywords\t"


class KeywordExample(NamedTuple):
    text: str
    keywords: list[str]


def read_with_layout(
    path: Path, format: str | None = FORMAT, encoding: str = "utf-8"
) -> tuple[str, list[KeywordExample]]:
    """A line has a text, a tab, and keywords with `;` between them.

    A line of CSL starts with a prompt, and has `_` between its keywords.
    """
    examples = []
    for number, line in enumerate(read_lines(path, encoding), 1):
        row = line.strip().removeprefix(_CSL_PROMPT)
        cells = [_unquoted(cell.strip()) for cell in row.split("\t")]
        if cells == [""] or list(map(str.lower, cells)) == ["text", "keywords"]:
            continue
        parts = re.split("_" if line.startswith(_CSL_PROMPT) else "[;；]", cells[-1])
        keywords = list(filter(None, map(str.strip, parts)))
        if len(cells) != 2 or not keywords:
            raise InputError(
                f"{path}, line {number}: expected a text, a tab, and its keywords "
                f"with ; between them, not {line[:80]!r}"
            )
        examples.append(KeywordExample(cells[0], keywords))
    if examples and not any(k.lower() in e.text.lower() for e in examples for k in e.keywords):
        raise InputError(f"{path}: no keyword is in its text. The text must be the first column")
    return FORMAT, examples


def _unquoted(cell: str) -> str:
    """Without the quoting that a spreadsheet adds."""
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"([^"]|"")*"', cell) else cell
