"""The `jiexi` command."""

import errno
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Sequence
from types import FrameType

from jiexi.cli.arguments import make_parser
from jiexi.cli.dispatch import command
from jiexi.document.drawing import printable
from jiexi.errors import InputError, JiexiError, missing_extra


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    closed = _plug_closed_streams()
    args = make_parser().parse_args(arguments)
    previous = signal.signal(signal.SIGTERM, _stop)
    try:
        _require_streams(args, closed)
        try:
            command(args.command)(args)
        except ModuleNotFoundError as error:
            raise missing_extra("train", error) from error
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _report("interrupted", 130)
    except JiexiError as error:
        return _report(str(error))
    except OSError as error:
        if not _is_closed_pipe(error):
            where = f"{error.filename}: " if error.filename else ""
            return _report(f"{where}{error.strerror or error}")
        # The reader has all it wants. Python would complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    finally:
        signal.signal(signal.SIGTERM, previous)
    return 0


def _report(message: str, status: int = 1) -> int:
    print(f"jiexi: {printable(message)}", file=sys.stderr)
    return status


def _is_closed_pipe(error: OSError) -> bool:
    """Windows gives EINVAL for a closed pipe. It does for a bad path too, but then names it."""
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return on_windows or isinstance(error, BrokenPipeError)


def _plug_closed_streams() -> list[str]:
    """Put the null device in place of each closed standard stream, and return their names.

    Otherwise the next file to be opened would take its descriptor, and what is written to it.
    """
    closed = [name for name in ("stdin", "stdout", "stderr") if getattr(sys, name) is None]
    for name in closed:
        setattr(sys, name, open(os.devnull, "r+", encoding="utf-8"))  # noqa: SIM115
    return closed


def _require_streams(args: Namespace, closed: list[str]) -> None:
    if "stdin" in closed and {"-", "/dev/stdin"} & set(getattr(args, "files", [""]) or ["-"]):
        raise InputError("standard input is closed: name a file to read")
    if "stdout" in closed and getattr(args, "output", None) in (None, "-", "/dev/stdout"):
        raise InputError("standard output is closed, so the results would be lost")


def _stop(number: int, frame: FrameType | None) -> None:
    raise KeyboardInterrupt  # unwind, so that no draft of the output is left behind
