"""The `jiexi` command."""

import importlib
import os
import signal
import sys
from collections.abc import Sequence
from types import FrameType

from jiexi.cli.arguments import make_parser
from jiexi.errors import JiexiError, missing_extra


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    args = make_parser().parse_args(arguments)
    previous = signal.signal(signal.SIGTERM, _stop)
    try:
        module, function = args.run.split(":")
        try:
            getattr(importlib.import_module(module), function)(args)
        except ModuleNotFoundError as error:
            raise missing_extra("train", error) from error
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has all it wants. Python would complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        print("jiexi: interrupted", file=sys.stderr)
        return 130
    except JiexiError as error:
        print(f"jiexi: {error}", file=sys.stderr)
        return 1
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        print(f"jiexi: {where}{error.strerror or error}", file=sys.stderr)
        return 1
    finally:
        signal.signal(signal.SIGTERM, previous)
    return 0


def _stop(number: int, frame: FrameType | None) -> None:
    raise KeyboardInterrupt  # unwind, so that no draft of the output is left behind
