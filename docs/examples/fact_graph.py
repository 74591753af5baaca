"""List the facts that the .txt and .md files under a folder state, and draw them as a graph."""

import sys
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import Element

from reading import read_articles
from svg import BLUE, FAINT, PALE_BLUE, add, picture, save, text_width

import jiexi

Links = dict[tuple[str, str], list[str]]  # the relations from each subject to each object
Place = tuple[int, int]  # a column and a row
MARGIN, ROW, BOX_HEIGHT, BEND = 20, 42, 30, 50


def link(facts: Iterable[tuple[str, str, str]]) -> Links:
    """Names that are spelt alike become one node, which is what joins the articles."""
    links: Links = defaultdict(list)
    for head, label, tail in dict.fromkeys(facts):
        links[head, tail].append(label)
    return links


def lay_out(links: Links) -> tuple[dict[Place, str], list[tuple[Place, Place, str]]]:
    """Boxes and arrows, as trees that grow to the right, so that no two arrows cross.

    A name that several subjects point to gets a box for each, and its own facts follow the first.
    """
    boxes: dict[Place, str] = {}
    arrows = []
    waiting = defaultdict(list)
    for head, tail in links:
        waiting[head].append(tail)
    objects, row = {tail for _, tail in links}, 0
    for root in sorted(waiting, key=objects.__contains__):
        stack: list[tuple[str, Place | None]] = [(root, None)] if root in waiting else []
        while stack:
            name, parent = stack.pop()
            place = (parent[0] + 1 if parent else 0, row)
            boxes[place] = name
            if parent:
                arrows.append((parent, place, "、".join(links[boxes[parent], name])))
            tails = waiting.pop(name, [])
            stack += [(tail, place) for tail in reversed(tails)]
            row += not tails
    return boxes, arrows


def draw(links: Links) -> Element:
    boxes, arrows = lay_out(links)
    widths = {place: text_width(name) + 20 for place, name in boxes.items()}
    n_columns, n_rows = (max(own) + 1 for own in zip(*boxes, strict=True))
    lefts, rights = [float(MARGIN)], []
    for column in range(n_columns):
        rights.append(lefts[-1] + max(w for (own, _), w in widths.items() if own == column))
        labels = [text_width(label) for start, _, label in arrows if start[0] == column]
        lefts.append(rights[-1] + BEND + max(labels, default=0) + 20)
    svg = picture(rights[-1] + MARGIN, ROW * n_rows + 2 * MARGIN, "Facts from the articles")
    for start, end, label in arrows:
        x0, y0, x1, y1 = lefts[start[0]] + widths[start], _y(start), lefts[end[0]], _y(end)
        turn, middle = rights[start[0]], rights[start[0]] + BEND / 2
        curve = f"M{x0:g} {y0} H{turn:g} C{middle:g} {y0} {middle:g} {y1} {turn + BEND:g} {y1}"
        add(svg, "path", d=f"{curve} H{x1:g}", fill="none", stroke=FAINT)
        add(svg, "path", d=f"M{x1:g} {y1} l-8 -4 v8 z", fill=FAINT)
        add(svg, "text", label, x=x1 - 14, y=y1 - 6, text_anchor="end", fill=FAINT, font_size=13)
    for place, name in boxes.items():
        x, y, width = lefts[place[0]], _y(place), widths[place]
        size = {"x": x, "y": y - BOX_HEIGHT / 2, "width": width, "height": BOX_HEIGHT}
        add(svg, "rect", rx=6, fill=PALE_BLUE, stroke=BLUE, **size)
        add(svg, "text", name, x=x + width / 2, y=y + 5, text_anchor="middle")
    return svg


def _y(place: Place) -> int:
    return MARGIN + ROW * place[1] + ROW // 2


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-o", "--output", type=Path, default="facts.svg")
    args = parser.parse_args()
    articles, facts = read_articles(args.folder), []
    found = jiexi.load_relations("zh-facts").extract_batch(articles.values())
    for (name, text), own in zip(articles.items(), found, strict=True):
        for fact in own:
            facts.append((fact.head_text, fact.label, fact.tail_text))
            line = text.count("\n", 0, fact.head[0]) + 1
            print(f"{name}:{line}:", *facts[-1])
    if not facts:
        sys.exit(f"No facts were found in the files under {args.folder}.")
    save(draw(link(facts)), args.output)
    print(f"Wrote {args.output}.")


if __name__ == "__main__":
    main()
