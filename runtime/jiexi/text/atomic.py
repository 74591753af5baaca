"""Write files and folders whole or not at all.

Each is drafted under a hidden name beside its target, and renamed when the `with` block ends
without an error. A symbolic link is followed, and what is replaced hands on its permissions.
"""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import BufferedIOBase
from pathlib import Path

from jiexi.text.compression import compressing
from jiexi.text.files import StrPath

_MOST_LINKS = 40


@contextmanager
def atomic_file(path: StrPath, *, compress: bool = False) -> Iterator[BufferedIOBase]:
    """A binary file to write to. With `compress`, a `.gz`, `.bz2` or `.xz` name is compressed.

    A pipe, a device or an open descriptor such as `/dev/stdout` cannot be replaced, so it is
    written to directly.
    """
    with ExitStack() as stack:
        if (descriptor := _descriptor(path)) is not None:
            with _errors_naming(path):
                file = stack.enter_context(open(descriptor, "wb", closefd=False))
        elif os.path.exists(path) and not os.path.isfile(path):
            file = stack.enter_context(open(path, "wb"))
        else:
            file = stack.enter_context(open(stack.enter_context(atomic_path(path)), "wb"))
        yield stack.enter_context(compressing(file, path)) if compress else file


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """The path of an empty draft, for a library that opens the file itself."""
    target = Path(os.path.realpath(path))
    draft = _draft_beside(target)
    try:
        with _errors_naming(path, draft):
            if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
                raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
            draft.touch(exist_ok=False)
            with suppress(FileNotFoundError):  # any other error, such as a long name, is due now
                shutil.copymode(target, draft)
            yield draft
            draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def atomic_folder(path: StrPath) -> Iterator[Path]:
    """An empty folder to fill, which then takes the place of `path` and all that it held.

    A folder cannot be renamed over another, so the old one steps aside first. It is deleted only
    once the new one stands, and is put back after an error or Ctrl-C. A process that is killed
    between the two renames leaves it whole beside `path`, as `NAME.old-XXXXXXXX`.
    """
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft_beside(target)
    old = target.with_name(f"{target.name[:50]}.old-{os.urandom(4).hex()}")
    try:
        with _errors_naming(path, draft):
            if target.exists() and not target.is_dir():
                raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR))
            draft.mkdir()
            yield draft
            if target.exists():
                shutil.copymode(target, draft)
                target.rename(old)
            draft.rename(target)
    finally:
        if old.exists() and draft.exists():
            old.rename(target)
        elif not draft.exists():
            shutil.rmtree(old, ignore_errors=True)
        shutil.rmtree(draft, ignore_errors=True)


def is_draft(path: Path) -> bool:
    """Whether this is a draft, such as a killed process leaves behind."""
    return path.name.startswith(".jiexi-") and path.suffix == ".part"


def _draft_beside(target: Path) -> Path:
    # The target's name is left out, since it may be as long as the file system allows.
    return target.parent / f".jiexi-{os.urandom(6).hex()}.part"


@contextmanager
def _errors_naming(path: StrPath, draft: Path | None = None) -> Iterator[None]:
    """Make a system error name the user's path, where it names the draft or nothing."""
    try:
        yield
    except OSError as error:
        if error.errno and (error.filename is None or str(error.filename) == str(draft)):
            error.filename = os.fspath(path)
        raise


def _descriptor(path: StrPath) -> int | None:
    """The open descriptor that a path such as `/dev/stdout` or `/dev/fd/3` leads to, if any."""
    link = Path(path)
    for _ in range(_MOST_LINKS):
        if link.name.isdecimal() and os.path.realpath(link.parent) == os.path.realpath("/dev/fd"):
            return int(link.name)
        if not link.is_symlink():
            break
        link = link.parent / link.readlink()
    return None
