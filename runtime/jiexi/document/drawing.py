"""Draw dependency trees, as SVG arcs or as text."""

import html
import re
import unicodedata
from collections.abc import Sequence

from jiexi.document.tokens import Sentence

_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]"
)
_DEEPEST_INDENT = 40
_COLUMN, _LEVEL, _FOOT = 9, 24, 58  # pixels: a narrow character, an arc's step, a row of words


def width(text: str) -> int:
    """The terminal columns that a text takes."""
    total, joined = 0, False
    for char in text:
        extends = unicodedata.category(char) in ("Mn", "Me", "Cf") or "🏻" <= char <= "🏿"
        if not (extends or joined):
            total += 2 if unicodedata.east_asian_width(char) in "WF" else 1
        joined = char == "\u200d"
    return total


def printable(text: str) -> str:
    """Replace what could drive a terminal or reorder a page. Tabs and line feeds stay."""
    return _UNPRINTABLE.sub("\ufffd", text)


def _label(text: str) -> str:
    return printable(" ".join(text.split()))


def tree(sentence: Sentence) -> str:
    """One line a word, each under its head, with the number, tag and relation in columns."""
    rows = []
    stack = [(sentence.root, "", "")]
    while stack:
        token, branch, stem = stack.pop()
        rows.append((branch + _label(token.text), token))
        stem = stem[-3 * _DEEPEST_INDENT :]
        for i, child in enumerate(reversed(token.children)):
            stack.append((child, stem + ("├─ " if i else "└─ "), stem + ("│  " if i else "   ")))
    column = min(max(width(drawn) for drawn, _ in rows), 4 * _DEEPEST_INDENT)
    digits = len(str(len(rows)))
    return "".join(
        f"{token.id:>{digits}} {drawn}{' ' * (column - width(drawn))}  "
        f"{_label(token.pos or ''):<5}  {_label(token.deprel)}\n"
        for drawn, token in rows
    )


def svg(sentences: Sequence[Sentence]) -> str:
    """One picture, with the sentences below each other."""
    groups, top, right = [], 0, 0
    for sentence in sentences:
        shapes, own_width, own_height = _draw(sentence)
        groups.append(f'<g transform="translate(0 {top})">{shapes}</g>')
        top, right = top + own_height, max(right, own_width)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{right}" height="{top}" '
        f'viewBox="0 0 {right} {top}" font-family="sans-serif" text-anchor="middle">'
        f'<rect width="100%" height="100%" fill="#fff"/>{"".join(groups)}</svg>'
    )


def figure(sentence: Sentence) -> str:
    """A sentence's text over its picture, for an HTML page."""
    caption = html.escape(_label(sentence.text))
    return f"<figure><figcaption>{caption}</figcaption>{svg([sentence])}</figure>\n"


def _draw(sentence: Sentence) -> tuple[str, int, int]:
    tokens = sentence.tokens
    centres, right = [], 10
    for token in tokens:
        cell = max(width(token.text) * _COLUMN + 22, len(token.deprel) * 6 + 24, 62)
        centres.append(right + cell // 2)
        right += cell
    # Shorter arcs first, each one level above the highest arc that it covers.
    levels, over_gap = {}, [0] * len(tokens)
    for token in sorted(tokens, key=lambda token: abs(token.id - token.head_id)):
        if token.head_id:
            a, b = sorted((token.id - 1, token.head_id - 1))
            levels[token.id] = level = max(over_gap[a:b]) + 1
            over_gap[a] = over_gap[b - 1] = level
    base = (max(over_gap) + 1) * _LEVEL + 20
    lines, labels = [], []
    for token, x in zip(tokens, centres, strict=True):
        y = base - levels.get(token.id, max(over_gap) + 1) * _LEVEL
        if token.head_id:
            head_x = centres[token.head_id - 1]
            side = 1 if x > head_x else -1
            start, r = head_x + 6 * side, 7 * side
            path = f"M{start} {base}V{y + 7}q0 -7 {r} -7H{x - r}q{r} 0 {r} 7V{base - 6}"
            label_x = (start + x) // 2
        else:
            path, label_x = f"M{x} {y}V{base - 6}", x
        lines.append(
            f'<path d="{path}" fill="none" stroke="#667"/>'
            f'<path d="M{x} {base}l-3.5 -8h7z" fill="#667"/>'
        )
        labels += [
            _text(label_x, y - 4, token.deprel, 11, "#a33"),
            _text(x, base + 22, token.text, 18, "#111"),
            _text(x, base + 40, token.pos or "", 11, "#268"),
        ]
    return "".join(lines + labels), right + 10, base + _FOOT


def _text(x: int, y: int, text: str, size: int, colour: str) -> str:
    content = html.escape(_label(text))
    return f'<text x="{x}" y="{y}" font-size="{size}" fill="{colour}">{content}</text>'
