"""Run an ONNX graph with ONNX Runtime."""

import ctypes
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from jiexi.bundle.hardware import Hardware, engine, usable_cpus
from jiexi.bundle.holding import HeldFile
from jiexi.forking import guard, process

Graph = Callable[..., Sequence[np.ndarray]]  # arrays in, in the graph's order; arrays out

_SHORT_BYTES = 2048  # this bounds how many shapes get buffers of their own, and their size
_MANY_ROWS = 512  # characters or words; with fewer, waking a thread costs more than it saves


class OnnxGraph:
    """A graph whose session is made on first use, once in each process.

    An input that is named after one of `tables` is given that table on every call.
    """

    _uses_arena = True

    def __init__(
        self, file: HeldFile, hardware: Hardware, tables: Mapping[str, np.ndarray] | None = None
    ) -> None:
        self._file, self._hardware, self._tables = file, hardware, tables or {}
        self._pid, self._turn = 0, hardware.turn
        self._session: Any = None
        self._inputs: list[str] = []
        self._outputs: list[str] = []
        self._constants: dict[str, np.ndarray] = {}

    def __del__(self) -> None:
        self._abandon_inherited_session()

    def __call__(self, *arrays: np.ndarray) -> Sequence[np.ndarray]:
        if self._pid != process.pid:
            self._open()
        feeds = {**self._constants}
        for index, name in enumerate(self._inputs):
            feeds[name] = arrays[index]
        if self._turn is None:
            return self._session.run(self._outputs, feeds)
        with self._turn:
            return self._session.run(self._outputs, feeds)

    def _open(self) -> None:
        with guard:
            if self._pid == process.pid:
                return
            self._abandon_inherited_session()
            self._hardware.start()
            session = self._new_session()
            names = [item.name for item in session.get_inputs()]
            self._constants = {name: self._tables[name] for name in names if name in self._tables}
            self._inputs = [name for name in names if name not in self._tables]
            self._outputs = [item.name for item in session.get_outputs()]
            self._session, self._pid = session, process.pid

    def _new_session(self) -> Any:
        return self._session_by_path() or self._start(self._file.read())

    def _session_by_path(self) -> Any:
        """None if the file has left its path. A session made from bytes keeps them in memory."""
        try:
            session = self._file.is_in_place() and self._start(str(self._file.path))
        except Exception:  # ONNX Runtime's errors have no other base
            if self._file.is_in_place():
                raise
            return None
        return session if self._file.is_in_place() else None

    def _start(self, graph: str | bytes) -> Any:
        options = engine().SessionOptions()
        options.intra_op_num_threads = self._hardware.threads or usable_cpus()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_mem_pattern = False  # patterns pile up as shapes vary
        options.enable_cpu_mem_arena = self._uses_arena
        options.log_severity_level = 3
        return self._hardware.session(graph, options)

    def _abandon_inherited_session(
        self,
        getpid: Callable[[], int] = os.getpid,  # bound early, to outlive the interpreter's exit
        keep: Callable[..., None] = ctypes.pythonapi.Py_IncRef,
        reference: Callable[..., object] = ctypes.py_object,
    ) -> None:
        """After a fork, destroying the session would wait for threads that no longer exist."""
        if self._session is not None and self._pid != getpid():
            keep(reference(self._session))


class IntegerGraph(OnnxGraph):
    """A graph for CPUs, with one input and one output whose shape follows from the input's.

    Checking and converting the arrays is most of a short call. So each short shape gets buffers
    that are bound to the session once, and a call only copies in and out.
    """

    _uses_arena = False  # its buffers are small enough for malloc, which is quicker

    def __init__(self, file: HeldFile, hardware: Hardware) -> None:
        super().__init__(file, hardware)
        self._idle: dict[tuple[Any, ...], tuple[np.ndarray, np.ndarray, Any]] = {}

    def __call__(self, *arrays: np.ndarray) -> Sequence[np.ndarray]:
        (array,) = arrays
        if array.nbytes > _SHORT_BYTES:
            return super().__call__(array)
        key = process.pid, array.shape  # a forked child has its own session
        bound = self._idle.pop(key, None) or self._bind(array)  # no other thread has it now
        given, scores, binding = bound
        given[...] = array
        self._session.run_with_iobinding(binding)
        outputs = (scores.copy(),)
        self._idle[key] = bound
        return outputs

    def _bind(self, array: np.ndarray) -> tuple[np.ndarray, np.ndarray, Any]:
        given, scores = array.copy(), super().__call__(array)[0].copy()
        binding, share = self._session.io_binding(), engine().OrtValue.ortvalue_from_numpy
        binding.bind_ortvalue_input(self._inputs[0], share(given))
        binding.bind_ortvalue_output(self._outputs[0], share(scores))
        return given, scores, binding


def by_size(alone: Graph, threaded: Graph) -> Graph:
    """A graph that leaves its threads asleep for a small call. Each session is made if needed."""

    def graph(*arrays: np.ndarray) -> Sequence[np.ndarray]:
        for array in arrays:
            if array.size > _MANY_ROWS * array.shape[-1]:
                return threaded(*arrays)
        return alone(*arrays)

    return graph
