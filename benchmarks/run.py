"""Run the speed benchmarks, on one thread, and print Markdown tables."""

import argparse
import importlib
import os
from pathlib import Path

SECTIONS = ["tagging", "parsing", "eager", "scale", "grid", "growth", "retrieval"]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    args = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", RAYON_NUM_THREADS="1")
    for section in args.only:
        importlib.import_module(section).run(args.data)
