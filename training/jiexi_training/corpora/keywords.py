"""Read texts with their keywords."""

import re
from pathlib import Path
from typing import NamedTuple

from jiexi.errors import InputError
from jiexi.text.files import read_lines

FORMAT = "keywords"


class KeywordExample(NamedTuple):
    text: str
    keywords: list[str]


def read_with_layout(
    path: Path, format: str | None = FORMAT, encoding: str = "utf-8"
) -> tuple[str, list[KeywordExample]]:
    """A line has a text, a tab, and keywords between `_` or `;`. CSL puts a prompt before them."""
    examples = []
    for number, line in enumerate(read_lines(path, encoding), 1):
        cells = [cell.strip() for cell in line.strip().removeprefix("to keywords\t").split("\t")]
        if cells == [""] or list(map(str.lower, cells)) == ["text", "keywords"]:
            continue
        keywords = [word for part in re.split("[_;；]", cells[-1]) if (word := part.strip())]
        if len(cells) != 2 or not keywords:
            raise InputError(
                f"{path}, line {number}: expected a text, a tab, and its keywords "
                f"with _ or ; between them, not {line[:80]!r}"
            )
        examples.append(KeywordExample(cells[0], keywords))
    return FORMAT, examples
