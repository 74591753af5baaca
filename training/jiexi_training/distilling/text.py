"""Write a labelled corpus's text without its labels, so that a teacher can add others."""

import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

from jiexi.errors import JiexiError
from jiexi.text.atomic import atomic_file
from jiexi_training.corpora.catalogue import catalogue
from jiexi_training.corpora.data import Data


def main(arguments: Sequence[str] | None = None) -> None:
    parser = ArgumentParser("python -m jiexi_training.distilling.text", description=__doc__)
    parser.add_argument("corpus", help="a name from the catalogue, or a file under --data")
    parser.add_argument("--data", action="append", required=True, type=Path, metavar="DIR")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FILE")
    args = parser.parse_args(arguments)
    try:
        examples = Data(catalogue(), args.data).examples(args.corpus)
        with atomic_file(args.output, compress=True) as file:
            file.write("".join(f"{example.text}\n" for example in examples).encode())
    except (JiexiError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
