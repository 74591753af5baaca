"""Keep shared state sound across `os.fork`, which copies every lock but only one thread."""

import os
import threading
from types import SimpleNamespace

# Hold this while changing state that threads share, and run none of the caller's code meanwhile.
# A fork waits for it, so a child never inherits a held lock or a change that is half made. It is
# one lock for the whole process, so that there is no order of locks to get wrong.
guard = threading.RLock()

# The process's number, kept up to date, since asking for it on every call would be a system call.
process = SimpleNamespace(pid=os.getpid())


def _enter_child() -> None:
    process.pid = os.getpid()
    guard.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=guard.acquire, after_in_parent=guard.release, after_in_child=_enter_child
    )
