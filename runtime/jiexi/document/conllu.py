"""Read and write CoNLL-U, the format of Universal Dependencies."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from jiexi.document.tokens import Sentence, Token
from jiexi.errors import InputError

_WORD_ID = re.compile(r"[1-9][0-9]*")
_RANGE_ID = re.compile(r"([1-9][0-9]*)-([1-9][0-9]*)")
_EMPTY_ID = re.compile(r"[0-9]+\.[1-9][0-9]*")


@dataclass
class Block:
    """One sentence of a CoNLL-U file. Rows are lists of the ten columns."""

    line: int
    comments: list[str] = field(default_factory=list)
    words: list[list[str]] = field(default_factory=list)
    multiwords: dict[int, list[str]] = field(default_factory=dict)  # by their first word's id
    empty_nodes: dict[int, list[list[str]]] = field(default_factory=dict)  # by the word before

    @property
    def forms(self) -> list[str]:
        return [row[1] for row in self.words]

    @property
    def text(self) -> str:
        """The sentence as written, with each multiword token in place of its words."""
        forms = self.forms
        for first, row in self.multiwords.items():
            last = int(row[0].partition("-")[2])
            forms[first - 1 : last] = [row[1]] + [""] * (last - first)
        return "".join(f + " " * s for f, s in zip(forms, self.spaces, strict=True)).rstrip()

    @property
    def spaces(self) -> list[bool]:
        """Whether a space follows each word. None does inside a multiword token."""
        spaces = [_space_after(row) for row in self.words]
        for first, row in self.multiwords.items():
            last = int(row[0].partition("-")[2])
            spaces[first - 1 : last] = [False] * (last - first) + [_space_after(row)]
        return spaces


def _space_after(row: list[str]) -> bool:
    return "SpaceAfter=No" not in row[9].split("|")


def read_blocks(lines: Iterable[str], name: str, first: int = 1) -> Iterator[Block]:
    """Yield the sentences of a file, or of its part from line `first` on."""
    block = Block(first)
    for number, line in enumerate(chain(lines, [""]), first):
        if not line.strip():
            if block.words:
                yield _checked(block, name)
                block = Block(number)
            block.line = number + 1
        elif line.startswith("#"):
            block.comments.append(line)
        elif problem := _add_row(block, line.rstrip().split("\t")):
            raise InputError(f"{name}, line {number}: {problem}")


def _add_row(block: Block, row: list[str]) -> str | None:
    """Add a row to its sentence, or say what is wrong with it."""
    next_id = len(block.words) + 1
    if len(row) != 10:
        return f"CoNLL-U has 10 columns separated by tabs, but this line has {len(row)}"
    if not row[1].strip():
        return "the FORM column is empty"
    if span := _RANGE_ID.fullmatch(row[0]):
        if not next_id == int(span[1]) < int(span[2]):
            return f"the range {row[0]} does not cover the words from {next_id} on"
        block.multiwords[next_id] = row
    elif row[0] == str(next_id):
        if row[6] not in ("_", "0") and not _WORD_ID.fullmatch(row[6]):
            return f"HEAD is {row[6]!r}, not a word number"
        block.words.append([row[0], row[1].strip(), *row[2:]])
    elif _EMPTY_ID.fullmatch(row[0]):
        block.empty_nodes.setdefault(len(block.words), []).append(row)
    else:
        return f"ID is {row[0]!r} where {next_id} is due"
    return None


def _checked(block: Block, name: str) -> Block:
    cited = [row[6] for row in block.words if row[6] != "_"]
    cited += [row[0].partition("-")[2] for row in block.multiwords.values()]
    if (last := max(map(int, cited), default=0)) > len(block.words):
        raise InputError(
            f"{name}, line {block.line}: the sentence that starts here refers to word {last}, "
            f"but has {len(block.words)} words"
        )
    return block


def format_sentence(sentence: Sentence, sent_id: str) -> str:
    """One block. Any run of whitespace is written as a space, so it cannot start a column."""
    text, parsed = sentence.doc.text, sentence.is_parsed
    lines = [f"# sent_id = {sent_id}", f"# text = {' '.join(sentence.text.split())}"]
    for token in sentence.tokens:
        misc = "SpaceAfter=No" if text[token.end : token.end + 1].strip() else "_"
        form = " ".join(token.text.split())
        upos, xpos, head, deprel = _analysis(token, parsed)
        lines.append(f"{token.id}\t{form}\t_\t{upos}\t{xpos}\t_\t{head}\t{deprel}\t_\t{misc}")
    return "\n".join(lines) + "\n\n"


def format_block(block: Block, sentence: Sentence, sent_id: int) -> str:
    """A block of the user's with new tags and heads, and everything else as it was.

    The exception is the enhanced graph, which was built on the old tree. A new tree empties DEPS
    and drops the graph's empty nodes, which would be invalid without it.
    """
    lines = list(block.comments)
    if not any(re.match(r"#\s*sent_id\s*=", line) for line in lines):
        lines.append(f"# sent_id = {sent_id}")
    if not any(re.match(r"#\s*text\s*=", line) for line in lines):
        lines.append(f"# text = {block.text}")
    rows = list(block.empty_nodes.get(0, []))
    parsed = sentence.is_parsed
    for row, token in zip(block.words, sentence.tokens, strict=True):
        if token.id in block.multiwords:
            rows.append(block.multiwords[token.id])
        row = list(row)
        for column, value in zip((3, 4, 6, 7), _analysis(token, parsed), strict=True):
            row[column] = row[column] if value == "_" else value
        rows += [row, *block.empty_nodes.get(token.id, [])]
    if parsed:
        rows = [[*row[:8], "_", row[9]] for row in rows if "." not in row[0] or row[8] == "_"]
    lines += map("\t".join, rows)
    return "\n".join(lines) + "\n\n"


def _analysis(token: Token, parsed: bool) -> tuple[str, str, str, str]:
    """The UPOS, XPOS, HEAD and DEPREL columns."""
    pos, upos = token.pos or "_", token.upos or "_"
    head, deprel = (str(token.head_id), token.deprel) if parsed else ("_", "_")
    return upos, "_" if pos == upos else pos, head, deprel
