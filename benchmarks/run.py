"""Run the benchmarks, on one thread unless a table says otherwise, and print Markdown tables."""

import argparse
import importlib
import os
import tempfile
import time
from pathlib import Path

# These take the folder of corpora.
SECTIONS = ["tagging", "parsing", "eager", "scale", "retrieval", "keywords", "portable"]
# These run the tasks in cells/, or whole processes, on the corpora's texts or on the user's.
ON_ANY_TEXT = ["headlines", "machine", "grid", "growth"]
SHORT = ["headlines", "machine", "growth"]


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, help="the folder of corpora")
    add(
        "--text", type=Path, help="a UTF-8 file of your own to measure on, with a text on each line"
    )
    add("--only", nargs="+", choices=SECTIONS + ON_ANY_TEXT, help="the sections to run")
    add("--tasks", nargs="+", default=[], metavar="TASK", help="the files of cells/ to run")
    add("--short", action="store_true", help="the main figures only, in a few minutes")
    add("--cpu-time", action="store_true", help="count processor time, for a busy machine")
    args = parser.parse_args()
    if not (args.data or args.text):
        parser.error("give --data, --text or both")
    for path, exists in [(args.data, Path.is_dir), (args.text, Path.is_file)]:
        if path and not exists(path):
            parser.error(f"cannot find {path}")
    if args.text and (fixed := set(args.only or ()) & set(SECTIONS)):
        parser.error(f"{min(fixed)} has its own corpora, so it cannot run on --text")
    usual = ON_ANY_TEXT if args.text or args.tasks else SECTIONS + ON_ANY_TEXT
    args.only = args.only or (SHORT if args.short else usual)
    return args


def _run_on_any_text(section: str, args: argparse.Namespace) -> None:
    import cells
    import peers
    from workloads import Workloads

    module, tasks = importlib.import_module(section), cells.tasks(args.tasks)
    if args.data and "parse" in tasks:
        peers.train_udpipe(args.data)
    with tempfile.TemporaryDirectory() as folder:
        work = Workloads(args.data, args.text, Path(folder))
        if section == "machine":
            module.run(work)
        elif section == "growth":
            module.run(work, tasks, short=args.short)
        else:
            module.run(work, tasks)


if __name__ == "__main__":
    args = _arguments()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", RAYON_NUM_THREADS="1")
    if args.cpu_time:
        importlib.import_module("measure").clock = time.process_time
    for section in args.only:
        if section in SECTIONS:
            importlib.import_module(section).run(args.data)
        else:
            _run_on_any_text(section, args)
