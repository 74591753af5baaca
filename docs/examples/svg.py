"""The little of SVG, the web's format for drawings, that the two pictures need."""

import re
import unicodedata
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

FONT_SIZE = 15
INK, FAINT, BLUE, PALE_BLUE = "#1f2328", "#59636e", "#2f6fb3", "#e3eefa"
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def picture(width: float, height: float, title: str) -> Element:
    """An empty white picture. Its title is for screen readers."""
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", width=f"{width:g}")
    svg.attrib |= {"height": f"{height:g}", "viewBox": f"0 0 {width:g} {height:g}"}
    svg.attrib |= {"font-family": "sans-serif", "font-size": str(FONT_SIZE), "fill": INK}
    add(svg, "title", title)
    add(svg, "rect", width=width, height=height, fill="white")
    return svg


def add(parent: Element, tag: str, text: str = "", **attributes: float | str) -> Element:
    """Add a shape or a text. ElementTree escapes the text, so it cannot become markup."""
    element = SubElement(parent, tag)
    element.text = _NOT_IN_XML.sub(" ", text)
    for name, value in attributes.items():
        element.set(name.replace("_", "-"), value if isinstance(value, str) else f"{value:g}")
    return element


def text_width(text: str) -> float:
    """Roughly: a Chinese character is square, and a letter is narrower."""
    narrow = sum(unicodedata.east_asian_width(char) in ("Na", "H") for char in text)
    return FONT_SIZE * (len(text) - 0.3 * narrow)


def save(svg: Element, path: Path) -> None:
    indent(svg)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(tostring(svg, "unicode") + "\n", "utf-8")
