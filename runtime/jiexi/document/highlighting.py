"""Show a text in HTML, with its entities highlighted."""

from collections.abc import Iterable
from html import escape
from zlib import crc32

from jiexi.document.drawing import printable

_HUES = {"PER": 275, "LOC": 30, "ORG": 200, "WORK": 330}
_HUES |= {"DATE": 150, "TIME": 175, "MONEY": 55, "PERCENT": 85}
_MARK = (
    '<mark style="background:hsl({hue},80%,85%);color:#111;border-radius:.3em;padding:.1em .3em;'
    'margin:0 .1em">{text}<small style="margin-left:.3em;font-weight:bold">{label}</small></mark>'
)
# Jupyter would otherwise typeset whatever lies between two dollar signs.
_BLOCK = '<div class="tex2jax_ignore mathjax_ignore" style="line-height:2;white-space:pre-wrap">'


def highlighted(text: str, spans: Iterable[tuple[int, int, str]]) -> str:
    """`spans` are (start, end, label), in order and apart."""
    parts, done = [_BLOCK], 0
    for start, end, label in spans:
        hue = _HUES.get(label, crc32(ascii(label).encode()) % 360)
        mark = _MARK.format(hue=hue, text=_plain(text[start:end]), label=_plain(label))
        parts += [_plain(text[done:start]), mark]
        done = end
    return "".join([*parts, _plain(text[done:]), "</div>"])


def _plain(text: str) -> str:
    return escape(printable(text.replace("\r\n", "\n")))
