"""Choose where graphs run."""

import io
import math
import os
import re
import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from jiexi.bundle import webgpu
from jiexi.errors import ModelError
from jiexi.forking import guard, process

# By default, importing ONNX Runtime writes a device identifier and starts a thread that uploads
# events. That thread also hangs every forked child at exit.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

Provider = str | tuple[str, dict[str, Any]]

DEVICES = {"cpu": "CPUExecutionProvider", "gpu": webgpu.NAME, "cuda": "CUDAExecutionProvider"}

# A DirectML session takes one call at a time, and all WebGPU sessions share one queue of commands.
_ONE_AT_A_TIME = ("DmlExecutionProvider", webgpu.NAME)
_turn = threading.RLock()

_GPUS = (*_ONE_AT_A_TIME, DEVICES["cuda"], "TensorrtExecutionProvider")
_gpu_owners: set[int] = set()  # the process that started a GPU, and in a forked child its parent
_working: set[tuple[int, str]] = set()  # the providers that have started, each with its process

# An ONNX graph that multiplies the matrix x by itself. The two gaps take the code of its type.
_SQUARE = (
    b'\x08\x08:,\n\x11\n\x01x\n\x01x\x12\x01y"\x06MatMul\x12\x01g'
    b"Z\t\n\x01x\x12\x04\n\x02\x08%cb\t\n\x01y\x12\x04\n\x02\x08%cB\x04\n\x00\x10\x11"
)
_TYPE_CODES = {"float32": 1, "float16": 10}


def engine() -> ModuleType:
    """ONNX Runtime. Importing it is a sixth of a cold start, and many short texts need no graph."""
    import onnxruntime

    return onnxruntime


@dataclass(frozen=True)
class Hardware:
    """Where graphs run."""

    threads: int | None = None
    providers: tuple[Provider, ...] = (DEVICES["cpu"],)

    @classmethod
    def choose(
        cls, threads: int | None, device: str, providers: Sequence[Provider] | None
    ) -> "Hardware":
        """Check the arguments of `load`."""
        if threads is not None and (not isinstance(threads, int) or threads < 1):
            raise ValueError(f"threads must be a positive integer or None, not {threads!r}")
        if device not in DEVICES:
            raise ValueError(f"device must be 'cpu', 'gpu' or 'cuda', not {device!r}")
        if providers is not None and (
            device != "cpu" or isinstance(providers, str) or not providers
        ):
            raise ValueError("providers must be a list of names, given instead of device")
        hardware = cls(threads, tuple(providers or [DEVICES[device]]))
        if webgpu.NAME in hardware._names and hardware._names[1:] not in ([], [DEVICES["cpu"]]):
            raise ValueError(f"{webgpu.NAME} must come first, and only the CPU may follow it")
        hardware.start()
        return hardware

    @property
    def is_cpu(self) -> bool:
        return self._names[0] == DEVICES["cpu"]

    @property
    def turn(self) -> AbstractContextManager[Any] | None:
        """What to hold during a call, if the provider takes only one at a time."""
        return _turn if set(self._names) & set(_ONE_AT_A_TIME) else None

    def start(self) -> None:
        """Run one small product, so that a device that cannot be used fails now, and quietly."""
        if self._names == [DEVICES["cpu"]] or (process.pid, repr(self.providers)) in _working:
            return
        installed = [*engine().get_available_providers(), webgpu.NAME]
        if absent := [name for name in self._names if name not in installed]:
            raise ModelError(
                f"the provider {absent[0]} is not installed (there are: "
                f"{', '.join(installed[:-1])}). It comes with another build of ONNX Runtime, such "
                "as onnxruntime-gpu for CUDA, and docs/gpu.md has the steps. "
                "device='gpu' needs no other build"
            )
        is_gpu = bool(set(self._names) & set(_GPUS))
        if is_gpu and _gpu_owners - {process.pid}:  # the driver's threads were left behind
            raise ModelError(
                "a GPU cannot be used in a process that was forked after it had been started. "
                "Start workers with 'spawn', or load the model in each of them and not before"
            )
        said: list[str] = []
        try:
            with guard, webgpu.held_back(said), redirect_stdout(printed := io.StringIO()):
                if DEVICES["cuda"] in self._names and hasattr(engine(), "preload_dlls"):
                    engine().preload_dlls()  # or the libraries that pip installed are not found
                self._square("float32")
        except Exception as error:  # ONNX Runtime's errors have no other base
            cause = _brief(str(error), [*printed.getvalue().splitlines()[:1], *said])
            advice = webgpu.advice(cause) if self._names[0] == webgpu.NAME else ""
            raise ModelError(f"{self._names[0]} did not start: {cause}{advice}") from error
        _working.add((process.pid, repr(self.providers)))
        if is_gpu:
            _gpu_owners.add(process.pid)

    def has_float16(self) -> bool:
        """Whether this is a GPU that multiplies in float16."""
        try:
            return self._names[0] in _GPUS and self._square("float16")
        except Exception:  # a device says that it has none only by failing
            return False

    def session(self, graph: str | bytes, options: Any) -> Any:
        """A session on these providers. ONNX Runtime would fall back to the CPU; this does not."""
        providers = list(self.providers)
        with self.turn or nullcontext():
            if self._names[0] == webgpu.NAME:
                settings = {} if isinstance(providers[0], str) else providers[0][1]
                settings = {key: str(value) for key, value in settings.items()}
                options.add_provider_for_devices([webgpu.device(engine())], settings)
                providers = []
            session = engine().InferenceSession(
                graph, options, providers=providers or None, enable_fallback=False
            )
        session.disable_fallback()
        if absent := [name for name in self._names if name not in session.get_providers()]:
            raise ModelError(f"ONNX Runtime left {absent[0]} out, and would use the CPU")
        return session

    @property
    def _names(self) -> list[str]:
        return [own if isinstance(own, str) else own[0] for own in self.providers]

    def _square(self, dtype: str) -> bool:
        options = engine().SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        options.enable_mem_pattern = False  # DirectML refuses it
        with self.turn or nullcontext():
            session = self.session(_SQUARE % ((_TYPE_CODES[dtype],) * 2), options)
            return bool((session.run(None, {"x": np.ones((8, 8), dtype)})[0] == 8).all())


def gpu_is_started() -> bool:
    """If it is, a forked child cannot use one."""
    return bool(_gpu_owners)


def _brief(error: str, printed: Sequence[str]) -> str:
    """An error and the first warnings that came before it, without the places in C++ source."""
    lines = [re.sub(r"\x1b\[[\d;]*m", "", line) for line in [" ".join(error.split()), *printed]]
    lines = [re.split(r"was false\. |\] : \d+ : \w+ : |:\d+ \w+\] ", line)[-1] for line in lines]
    return "; ".join([line.strip(" .") for line in lines if line.strip()][:3])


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
