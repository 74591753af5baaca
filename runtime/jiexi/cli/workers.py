"""Share chunks among worker processes, and collect the results in order."""

import multiprocessing
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import cycle
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from jiexi.bundle.hardware import gpu_is_started
from jiexi.errors import JiexiError

_Chunk = TypeVar("_Chunk")


def in_workers(
    work: Callable[[_Chunk], bytes], chunks: Iterator[_Chunk], n_jobs: int
) -> Generator[bytes, None, None]:
    """Deal the chunks out in turn, and read the answers in the same turn.

    Each worker has a pipe of its own. A full pipe holds the reading back, which bounds memory,
    and a closed one tells either end that the other has died.
    """
    # Forking saves each worker its imports, and is safe unless a GPU's driver has its threads.
    can_fork = sys.platform == "linux" and not gpu_is_started()
    context: Any = multiprocessing.get_context("fork" if can_fork else "spawn")
    pipes: list[Connection] = []
    workers = []
    owed: queue.SimpleQueue[Connection | Exception | None] = queue.SimpleQueue()

    def deal() -> None:  # in a thread, so that no answer waits for more input
        try:
            for pipe in () if can_fork else pipes:
                _send(pipe, work)
            for pipe, chunk in zip(cycle(pipes), chunks):
                owed.put(pipe)
                _send(pipe, chunk)
            owed.put(None)
        except Exception as error:
            owed.put(error)

    try:
        for _ in range(n_jobs):
            ours, theirs = context.Pipe()
            pipes.append(ours)
            arguments = theirs, pipes, work if can_fork else None
            workers.append(context.Process(target=_serve, args=arguments, daemon=True))
            workers[-1].start()
            theirs.close()
        threading.Thread(target=deal, daemon=True).start()
        while (item := owed.get()) is not None:
            answer = item if isinstance(item, Exception) else _receive(item)
            if isinstance(answer, Exception):
                raise answer
            yield answer
    finally:
        for worker in workers:
            if worker.is_alive():
                worker.kill()


def _send(pipe: Connection, item: object) -> None:
    with suppress(OSError):  # a dead worker is reported when its answer is due
        pipe.send(item)


def _receive(pipe: Connection) -> bytes | Exception:
    try:
        return pipe.recv()
    except (EOFError, OSError):
        return JiexiError("a worker process died, perhaps for lack of memory")


def _serve(pipe: Connection, parents_ends: list[Connection], work: Any) -> None:
    """A forked worker has the `work` already. Any other is sent it, and loads its model."""
    for end in parents_ends:  # or the parent's death would not close them
        end.close()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports it, once
    # Threads take the next chunk in and the last answer out, so that the work never waits.
    with suppress(EOFError, ConnectionError), ThreadPoolExecutor(1) as sender:
        work, inbox = work or pipe.recv(), queue.Queue[object](2)

        def receive() -> None:
            with suppress(EOFError, ConnectionError):
                while True:
                    inbox.put(pipe.recv())
            inbox.put(None)

        threading.Thread(target=receive, daemon=True).start()
        sending = None
        while (chunk := inbox.get()) is not None:
            try:
                answer = work(chunk)
            except JiexiError as error:
                answer = error
            except Exception:
                traceback.print_exc()
                answer = JiexiError("a worker process failed")
            if sending:
                sending.result()
            sending = sender.submit(pipe.send, answer)
