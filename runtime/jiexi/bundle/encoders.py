"""Find a pretrained encoder in the cache, and run it in the precision that suits the device."""

import os
from pathlib import Path
from typing import Any

from jiexi.bundle.hardware import Hardware
from jiexi.bundle.holding import HeldFile, hold
from jiexi.bundle.outline import Outline
from jiexi.bundle.sessions import OnnxGraph


def cache_folder() -> Path:
    return Path(os.environ.get("JIEXI_CACHE") or Path.home() / ".cache" / "jiexi").expanduser()


def cached_path(outline: Outline) -> Path:
    """The name is the content's, so models share an encoder, and a new head needs no new fetch."""
    return cache_folder().absolute() / "encoders" / f"{outline.plan.checksum[:32]}.onnx"


def cached(outline: Outline) -> HeldFile | None:
    """The fetched encoder, or None if it is missing or damaged."""
    try:
        file = hold(cached_path(outline))
    except (FileNotFoundError, NotADirectoryError):
        return None
    return file if file.checksum == outline.plan.checksum else None


class FloatEncoder(OnnxGraph):
    """An int8 encoder on a device that has no integer products. Its weights become floats there.

    Products are in float16 if the device has it, which keeps more bits than the CPU's int8 does.
    """

    def __init__(self, file: HeldFile, hardware: Hardware, outline: Outline) -> None:
        super().__init__(file, hardware)
        self._outline = outline

    def _new_session(self) -> Any:
        front = self._outline.fronts["float16" if self._hardware.has_float16() else "float32"]
        return self._start(front + self._file.read(*self._outline.plan.initializers))
