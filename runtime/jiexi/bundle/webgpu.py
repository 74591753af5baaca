"""Start Microsoft's plug-in provider, which reaches a GPU through Vulkan, Metal or Direct3D."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import ModuleType
from typing import Any

from jiexi.errors import ModelError, missing_extra

NAME = "WebGpuExecutionProvider"

_NO_GPU = "ONNX Runtime finds no GPU on this machine"


def device(onnxruntime: ModuleType) -> Any:
    """The provider's device. The plug-in is registered when it is first asked for."""
    try:
        import onnxruntime_ep_webgpu as plugin
    except ImportError as error:
        raise ModelError(str(missing_extra("gpu", error))) from error
    if not hasattr(onnxruntime, "get_ep_devices"):
        raise ModelError('this ONNX Runtime takes no plug-ins: pip install "onnxruntime>=1.24.4"')
    if not _devices(onnxruntime):
        try:
            onnxruntime.register_execution_provider_library("jiexi", plugin.get_library_path())
        except Exception as error:  # ONNX Runtime's errors have no other base
            if "already registered" not in str(error):
                raise
    if not (devices := _devices(onnxruntime)):
        raise ModelError(_NO_GPU)
    return devices[0]


def advice(cause: str) -> str:
    """A sentence to follow the cause of a failure, or nothing."""
    if sys.platform == "linux" and (_NO_GPU in cause or "adapter" in cause):
        return ". If there is a GPU, install its Vulkan driver and the Vulkan loader (libvulkan1)"
    return ""


def _devices(onnxruntime: ModuleType) -> list[Any]:
    return [own for own in onnxruntime.get_ep_devices() if own.ep_name == NAME]


@contextmanager
def held_back(lines: list[str]) -> Iterator[None]:
    """Collect in `lines` what is written to standard error. A driver's warnings have no switch."""
    import tempfile  # a run on the CPU should not wait for it

    with suppress(OSError, AttributeError, ValueError):
        sys.stderr.flush()
    try:
        log, saved = tempfile.TemporaryFile(), os.dup(2)  # noqa: SIM115
    except OSError:  # there is no standard error, or nowhere to write
        yield
        return
    with log:
        os.dup2(log.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(saved, 2)
            os.close(saved)
            log.seek(0)
            lines += log.read().decode(errors="replace").splitlines()
