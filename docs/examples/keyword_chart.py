"""Draw a bar chart of what the .txt and .md files under a folder are about."""

import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import Element

from reading import read_articles
from svg import BLUE, FAINT, add, picture, save, text_width

import jiexi

MARGIN, ROW, LONGEST_BAR = 20, 28, 420


def weigh_keywords(texts: Iterable[str]) -> Counter[str]:
    """Each text shares one point among its keywords, since scores compare only within a text."""
    weights: Counter[str] = Counter()
    for found in jiexi.load("zh").keywords_batch(texts):
        total = sum(score for _, score in found)
        weights.update({phrase: score / total for phrase, score in found})
    return weights


def draw(bars: list[tuple[str, float]], title: str) -> Element:
    """A labelled bar for each phrase and its weight, of which the first is the greatest."""
    left = MARGIN + max(text_width(phrase) for phrase, _ in bars) + 10
    svg = picture(left + LONGEST_BAR + 45 + MARGIN, 2 * MARGIN + ROW * (len(bars) + 1), title)
    add(svg, "text", title, x=MARGIN, y=MARGIN + 12, font_weight="bold")
    for row, (phrase, weight) in enumerate(bars, 1):
        top, length = MARGIN + ROW * row + 4, LONGEST_BAR * weight / bars[0][1]
        add(svg, "text", phrase, x=left - 10, y=top + 15, text_anchor="end")
        add(svg, "rect", x=left, y=top, width=length, height=20, rx=2, fill=BLUE)
        add(svg, "text", f"{weight:.2f}", x=left + length + 8, y=top + 15, fill=FAINT)
    return svg


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-o", "--output", type=Path, default="keywords.svg")
    parser.add_argument("--top", type=int, default=12, help="how many bars; default: 12")
    args = parser.parse_args()
    if args.top < 1:
        parser.error("--top must be 1 or more")
    articles = read_articles(args.folder)
    if not (bars := weigh_keywords(articles.values()).most_common(args.top)):
        sys.exit(f"The files under {args.folder} have no keywords.")
    save(draw(bars, "Keywords, with one point shared out for each article"), args.output)
    print(f"Wrote {args.output}.")


if __name__ == "__main__":
    main()
