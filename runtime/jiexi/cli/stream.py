"""Send chunks through a renderer, in this process or in several, and write the results in order."""

import os
import queue
import shutil
import signal
import sys
import threading
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from io import BufferedIOBase
from pathlib import Path
from typing import Any

from jiexi.cli.inputs import STDIN, Chunk, read_chunks
from jiexi.errors import InputError, JiexiError
from jiexi.files import through_compressor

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
    live = not (args.output or not sys.stdout.isatty()) or (STDIN in files and sys.stdin.isatty())
    chunks = read_chunks(files, args.encoding, blocks=blocks, progress=not live)
    if args.jobs > 1:
        results = _in_workers(render, chunks, args.jobs)
    else:
        results = (_encode(render(chunk)) for chunk in chunks)
    with _output(args.output, [*sources, *args.user_dict]) as output, closing(results):
        output.write(_encode(frame[0]))
        for result in results:
            output.write(result)
            if not args.output:
                output.flush()
        output.write(_encode(frame[1]))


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


_worker_render: Renderer


def _start_worker(render: Renderer) -> None:
    import multiprocessing

    global _worker_render
    _worker_render = render
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports it, once

    def leave_with_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()


def _work(chunk: Chunk) -> bytes:
    return _encode(_worker_render(chunk))


def _in_workers(render: Renderer, chunks: Iterator[Chunk], n_jobs: int) -> Any:
    """A thread reads ahead by a bounded number of chunks, so that no result waits for input."""
    import multiprocessing
    from concurrent.futures import Future
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(n_jobs, context, _start_worker, (render,))
    pending: queue.Queue[Future[bytes] | Exception | None] = queue.Queue(2 * n_jobs)

    def submit_all() -> None:
        try:
            for chunk in chunks:
                pending.put(pool.submit(_work, chunk))
            pending.put(None)
        except Exception as error:
            pending.put(error)

    threading.Thread(target=submit_all, daemon=True).start()
    try:
        while (item := pending.get()) is not None:
            if isinstance(item, Exception):
                raise item
            yield item.result()
    except BrokenProcessPool:
        raise JiexiError("a worker process died, perhaps for lack of memory") from None
    finally:
        pool.shutdown(cancel_futures=True)
