"""Check exported graphs against PyTorch, at sizes other than the one they were traced at."""

from pathlib import Path

import numpy as np
import torch

from jiexi.bundle.hardware import Hardware
from jiexi.bundle.holding import hold
from jiexi.bundle.sessions import Graph, OnnxGraph
from jiexi.errors import JiexiError
from jiexi_training.systems.model import GraphSpec

# Root-mean-square error, relative to the output's own size or to 1, whichever is larger.
EXACT, QUANTIZED = 1e-3, 0.1
_SIZES = (1, 4, 23, 61)


class ExportError(JiexiError):
    """An exported graph does not compute what its network does, or scores much worse."""


def open_graph(path: Path) -> OnnxGraph:
    return OnnxGraph(hold(path), Hardware(threads=1))


def verify(path: Path, spec: GraphSpec, tolerance: float) -> None:
    compare(open_graph(path), path.name, spec, tolerance)


def compare(graph: Graph, title: str, spec: GraphSpec, tolerance: float) -> None:
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.manual_seed(0)
        samples = [spec.sample(size) for size in _SIZES]
        results = [spec.function(*inputs) for inputs in samples]
    expected = [[t.numpy() for t in (r if isinstance(r, tuple) else [r])] for r in results]
    largest = [max(map(_size, outputs)) for outputs in zip(*expected, strict=True)]
    for size, inputs, own in zip(_SIZES, samples, expected, strict=True):
        found = graph(*(tensor.numpy() for tensor in inputs))
        for name, ours, theirs, usual in zip(spec.outputs, found, own, largest, strict=True):
            # Rounding moves a lone score near zero as far as any other, so a rounded graph is
            # judged by the usual size of its scores. A float one has no such excuse.
            scale = max(1.0, _size(theirs) if tolerance <= EXACT else usual)
            error = _size(ours - theirs) / scale if ours.shape == theirs.shape else np.inf
            if not error <= tolerance:
                raise ExportError(
                    f"{title} disagrees with PyTorch: at size {size}, {name} is off by "
                    f"{error:.2%}, and {tolerance:.1%} is allowed. No bundle was written"
                )


def _size(values: np.ndarray) -> float:
    return float(np.sqrt(np.square(values).mean()))
