"""Which function runs each command. Only the one that is asked for is imported.

This file is the top of the project: it alone in the runtime may import training and export.
"""

from argparse import Namespace
from collections.abc import Callable


def command(name: str) -> Callable[[Namespace], None]:
    match name:
        case "cut" | "tag" | "parse" | "entities" | "terms" | "keywords":
            from jiexi.cli.analyse import run
        case "relate":
            from jiexi.cli.relate import run
        case "info":
            from jiexi.cli.info import run
        case "fetch":
            from jiexi.cli.fetch import run
        case "evaluate":
            from jiexi_training.commands import evaluate as run
        case "train":
            from jiexi_training.commands import train as run
        case "label":
            from jiexi_training.commands import label as run
        case "export":
            from jiexi_export.commands import export as run
    return run
