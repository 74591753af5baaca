"""Split lines into cells, as people type them and as spreadsheets save them."""

import csv
from collections.abc import Iterable, Sequence
from contextlib import suppress

Lines = Iterable[tuple[int, str]]  # each with its number in the file


def find_separator(lines: Sequence[str], separators: str, n_cells: int) -> str:
    """The first of `separators` that gives most lines `n_cells` or more; else the very first."""
    for separator in separators:
        if most([len(cells(line, separator)) >= n_cells for line in lines]):
            return separator
    return separators[0]


def cells(line: str, separator: str) -> list[str]:
    """A line's cells, without their padding, their quoting, or the empty ones at the end."""
    if separator == " ":
        return [""] * (line[:1].isspace() and len(line.split()) == 1) + line.split()
    found = line.split(separator)
    if '"' in line:
        with suppress(csv.Error):  # no spreadsheet wrote this line, so its quotation marks are text
            found = next(csv.reader([line], delimiter=separator, strict=True))
    found = [cell.strip() for cell in found]
    while found and not found[-1]:
        found.pop()
    return found


def most(facts: Sequence[object]) -> bool:
    return 2 * sum(map(bool, facts)) > len(facts)


class Spellings:
    """Refuses a label in two letter cases, which would be learnt as two labels."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def check(self, label: str) -> None:
        if (first := self._first.setdefault(label.lower(), label)) != label:
            raise ValueError(f"{label!r} is spelt {first!r} on an earlier line")
