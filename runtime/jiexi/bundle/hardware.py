"""Choose where graphs run."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jiexi.errors import ModelError

# By default, importing ONNX Runtime writes a device identifier and starts a thread that uploads
# events. That thread also hangs every forked child at exit.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

Provider = str | tuple[str, dict[str, Any]]

_DEVICES = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


@dataclass(frozen=True)
class Hardware:
    """Where graphs run."""

    threads: int | None = None
    providers: tuple[Provider, ...] = (_DEVICES["cpu"],)

    @classmethod
    def choose(
        cls, threads: int | None, device: str, providers: Sequence[Provider] | None
    ) -> "Hardware":
        """Check the arguments of `load`."""
        if threads is not None and (not isinstance(threads, int) or threads < 1):
            raise ValueError(f"threads must be a positive integer or None, not {threads!r}")
        if device not in _DEVICES:
            raise ValueError(f"device must be 'cpu' or 'cuda', not {device!r}")
        if providers is not None and (
            device != "cpu" or isinstance(providers, str) or not providers
        ):
            raise ValueError("providers must be a list of names, given instead of device")
        hardware = cls(threads, tuple(providers or [_DEVICES[device]]))
        hardware.require(onnxruntime.get_available_providers(), "is not installed")
        return hardware

    @property
    def is_cpu(self) -> bool:
        return _name(self.providers[0]) == _DEVICES["cpu"]

    def require(self, present: Sequence[str], failure: str) -> None:
        """ONNX Runtime falls back to the CPU in silence; this does not."""
        for provider in self.providers:
            if (name := _name(provider)) not in present:
                raise ModelError(
                    f"the provider {name} {failure} (there are: {', '.join(present)}). Builds of "
                    "ONNX Runtime overwrite each other, so uninstall onnxruntime and then install "
                    "the one with this provider, such as onnxruntime-gpu, and its libraries"
                )


def _name(provider: Provider) -> str:
    return provider if isinstance(provider, str) else provider[0]


def usable_cpus() -> int:
    """The cores that this process may use, by its affinity and its container's quota."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            limits = " ".join(Path("/sys/fs/cgroup", name).read_text() for name in files)
            quota, period = map(int, limits.split())
        except (OSError, ValueError):  # no such control group, or no limit
            continue
        if quota > 0:
            return min(count or 1, math.ceil(quota / period))
    return count or 1
