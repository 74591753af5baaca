"""A GPU beside the CPU: how fast each model runs on each, and how far their results agree.

It needs a real GPU. A software adapter's times say nothing of one.
"""

import argparse
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import jiexi
from jiexi.text.files import read_lines
from measure import fastest, table


def _rows(models: list[str], device: str, texts: list[str]) -> Iterator[list[object]]:
    for model in models:
        sides = {own: jiexi.load(model, device=own) for own in ("cpu", device)}
        expected, found = (  # this also warms each side up
            {
                (i, *token.values())
                for i, doc in enumerate(docs)
                for token in doc.to_dict()["tokens"]
            }
            for docs in (nlp.pipe(texts) for nlp in sides.values())
        )
        times = fastest({own: partial(nlp.columns, texts) for own, nlp in sides.items()}, 3)
        speeds = [sum(map(len, texts)) / time for time in times.values()]
        yield [model, *speeds, f"{len(found & expected) / len(expected):.2%}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a UTF-8 file with a text on each line")
    parser.add_argument("--device", choices=["gpu", "cuda"], default="gpu")
    parser.add_argument("--models", nargs="+", default=["zh", "zh-ud", "zh-bert", "zh-ud-bert"])
    parser.add_argument("--lines", type=int, default=500, help="how many lines to read")
    args = parser.parse_args()
    rows = _rows(args.models, args.device, list(islice(read_lines(args.file), args.lines)))
    table("Characters a second", ["model", "CPU, all cores", args.device, "equal tokens"], rows)
