"""Send chunks through a renderer, in this process or in several, and write the results in order."""

import os
import stat
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from io import BufferedIOBase
from typing import Any

from jiexi.cli.inputs import STDIN, Chunk, UnreadChunk, read_chunks
from jiexi.cli.progress import Progress
from jiexi.document.drawing import printable
from jiexi.errors import EncodingError, InputError
from jiexi.pipeline.pipeline import Pipeline
from jiexi.text.atomic import atomic_file
from jiexi.text.compression import compressor_of

Renderer = Callable[[Chunk], str]


def hardware_options(args: Namespace) -> dict[str, Any]:
    """The arguments for `load`. Several jobs have one thread each, unless told otherwise."""
    threads = args.threads or (1 if getattr(args, "jobs", 1) > 1 else None)
    return {"threads": threads, "device": args.device, "providers": args.provider}


def load_dictionaries(nlp: Pipeline, args: Namespace) -> None:
    if args.force_dict and not args.user_dict:
        raise InputError("--force-dict needs --user-dict")
    try:
        for path in args.user_dict:
            nlp.load_user_dict(path, encoding=args.dict_encoding)
    except EncodingError as error:
        error.option = "--dict-encoding"
        raise


def stream(
    args: Namespace, render: Renderer, *, blocks: bool = False, frame: tuple[str, str] = ("", "")
) -> None:
    """`frame` is what comes before and after all the results."""
    files = args.files or [STDIN]
    to_stdout = args.output in (None, STDIN)
    inputs = [os.stat(sys.stdin.fileno() if name == STDIN else name) for name in files]
    sources = [*inputs, *map(os.stat, args.user_dict)]
    live = (to_stdout and sys.stdout.isatty()) or (STDIN in files and sys.stdin.isatty())
    bar = Progress(inputs, wanted=not live)
    chunks = read_chunks(files, args.encoding, blocks=blocks, for_workers=args.jobs > 1, bar=bar)
    work = partial(_render_bytes, render)
    if args.jobs > 1:
        from jiexi.cli.workers import in_workers  # multiprocessing is slow to import

        results = in_workers(work, chunks, args.jobs)
    else:
        results = (work(chunk) for chunk in chunks)
    name = None if to_stdout else args.output
    with closing(bar), _output(name, sources) as output, closing(results):
        to_terminal = output.isatty()
        flushes = to_stdout or not compressor_of(args.output)  # flushing would hurt compression
        output.write(_encode(frame[0]))
        for result in results:
            output.write(printable(result.decode()).encode() if to_terminal else result)
            if flushes:
                output.flush()
        output.write(_encode(frame[1]))


def _render_bytes(render: Renderer, chunk: Chunk | UnreadChunk) -> bytes:
    return _encode(render(chunk.read() if isinstance(chunk, UnreadChunk) else chunk))


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")  # a lone surrogate came from a JSON escape


@contextmanager
def _output(name: str | None, sources: Sequence[os.stat_result]) -> Iterator[BufferedIOBase]:
    """Standard output, or a file that gets its name only once it is complete."""
    target = sys.stdout.fileno() if name is None else name
    if os.path.exists(target):
        written = os.stat(target)
        if stat.S_ISREG(written.st_mode) and any(os.path.samestat(written, s) for s in sources):
            raise InputError(f"{name or 'standard output'} is an input too: write to another file")
    with (
        open(target, "wb", closefd=False) if name is None else atomic_file(name, compress=True)
    ) as file:
        yield file
