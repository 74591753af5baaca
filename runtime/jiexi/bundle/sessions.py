"""Run an ONNX graph with ONNX Runtime."""

import ctypes
import os
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from jiexi.bundle.hardware import Hardware, onnxruntime, usable_cpus

Graph = Callable[..., Sequence[np.ndarray]]  # arrays in, in the graph's order; arrays out
# The process's number, kept up to date, since asking for it on every call would be a system call.
_process = SimpleNamespace(pid=os.getpid())
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: setattr(_process, "pid", os.getpid()))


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
