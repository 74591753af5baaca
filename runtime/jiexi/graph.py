"""Run an ONNX graph with ONNX Runtime."""

import ctypes
import math
import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from jiexi.errors import ModelError

# By default, importing ONNX Runtime writes a device identifier and starts a thread that uploads
# events. That thread also hangs every forked child at exit.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

Graph = Callable[..., Sequence[np.ndarray]]  # arrays in, in the graph's order; arrays out
Provider = str | tuple[str, dict[str, Any]]

_DEVICES = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}

# The process's number, kept up to date, since asking for it on every call would be a system call.
_process = SimpleNamespace(pid=os.getpid())
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: setattr(_process, "pid", os.getpid()))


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


class OnnxGraph:
    """A graph whose session is made on first use, once in each process."""

    def __init__(self, path: Path, hardware: Hardware) -> None:
        self._path, self._hardware = path, hardware
        self._pid = 0
        self._session: Any = None
        self._inputs: list[str] = []
        self._outputs: list[str] = []
        self._lock = threading.Lock()

    def __del__(self) -> None:
        self._abandon_inherited_session()

    def __call__(self, *arrays: np.ndarray) -> Sequence[np.ndarray]:
        if self._pid != _process.pid:
            self._open()
        feeds = {}
        for index, name in enumerate(self._inputs):
            feeds[name] = arrays[index]
        return self._session.run(self._outputs, feeds, None)

    def _open(self) -> None:
        with self._lock:
            if self._pid == _process.pid:
                return
            self._abandon_inherited_session()
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = self._hardware.threads or usable_cpus()
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
            options.enable_mem_pattern = False  # patterns pile up as shapes vary
            # An integer graph's buffers are small enough for malloc, which is quicker.
            options.enable_cpu_mem_arena = not self._path.stem.endswith(".integer")
            options.log_severity_level = 3
            session = onnxruntime.InferenceSession(
                str(self._path), options, providers=list(self._hardware.providers)
            )
            session.disable_fallback()
            self._hardware.require(session.get_providers(), "did not start")
            self._inputs = [item.name for item in session.get_inputs()]
            self._outputs = [item.name for item in session.get_outputs()]
            # The Python wrapper repeats the checks of the session inside it, which takes a tenth
            # of a short call. The two have the same `run`.
            self._session, self._pid = getattr(session, "_sess", session), _process.pid

    def _abandon_inherited_session(
        self,
        getpid: Callable[[], int] = os.getpid,  # bound early, to outlive the interpreter's exit
        keep: Callable[..., None] = ctypes.pythonapi.Py_IncRef,
        reference: Callable[..., object] = ctypes.py_object,
    ) -> None:
        """After a fork, destroying the session would wait for threads that no longer exist."""
        if self._session is not None and self._pid != getpid():
            keep(reference(self._session))
