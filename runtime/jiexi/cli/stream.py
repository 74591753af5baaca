"""Send chunks through a renderer, in this process or in several, and write the results in order."""

import os
import shutil
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from io import BufferedIOBase
from pathlib import Path
from typing import Any

from jiexi.cli.inputs import STDIN, Chunk, read_chunks
from jiexi.errors import InputError
from jiexi.text.files import through_compressor

Renderer = Callable[[Chunk], str]


def hardware_options(args: Namespace) -> dict[str, Any]:
    """The arguments for `load`. Several jobs have one thread each, unless told otherwise."""
    threads = args.threads or (1 if getattr(args, "jobs", 1) > 1 else None)
    return {"threads": threads, "device": args.device, "providers": args.provider}


def stream(
    args: Namespace, render: Renderer, *, blocks: bool = False, frame: tuple[str, str] = ("", "")
) -> None:
    """`frame` is what comes before and after all the results."""
    files = args.files or [STDIN]
    sources = [sys.stdin.fileno() if name == STDIN else name for name in files]
    live = (not args.output and sys.stdout.isatty()) or (STDIN in files and sys.stdin.isatty())
    chunks = read_chunks(files, args.encoding, blocks=blocks, progress=not live)
    work = partial(_render_bytes, render)
    if args.jobs > 1:
        from jiexi.cli.workers import in_workers  # multiprocessing is slow to import

        results = in_workers(work, chunks, args.jobs)
    else:
        results = (work(chunk) for chunk in chunks)
    with _output(args.output, [*sources, *args.user_dict]) as output, closing(results):
        output.write(_encode(frame[0]))
        for result in results:
            output.write(result)
            if not args.output:
                output.flush()
        output.write(_encode(frame[1]))


def _render_bytes(render: Renderer, chunk: Chunk) -> bytes:
    return _encode(render(chunk))


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")  # a lone surrogate came from a JSON escape


@contextmanager
def _output(name: str | None, sources: Sequence[str | int]) -> Iterator[BufferedIOBase]:
    """Standard output, or a file that gets its name only once it is complete."""
    read = [os.stat(source) for source in sources]
    if name in (None, STDIN) or (os.path.exists(name) and not os.path.isfile(name)):
        target = sys.stdout.fileno() if name in (None, STDIN) else name
        with open(target, "wb", closefd=isinstance(target, str)) as file:
            yield file
        return
    path = Path(name).resolve()
    if path.exists() and any(os.path.samestat(path.stat(), source) for source in read):
        raise InputError(f"{name} is an input too: write to another file")
    draft = path.with_name(f".{path.name[:100]}.{os.getpid()}.part")
    try:
        with open(draft, "wb") as file, through_compressor(file, name, "wb") as compressed:
            if path.exists():
                shutil.copymode(path, draft)
            yield compressed
        draft.replace(path)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = name
        raise
    finally:
        with suppress(OSError):
            draft.unlink()
