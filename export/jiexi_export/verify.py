"""Check exported graphs against PyTorch, at sizes other than the one they were traced at."""

from pathlib import Path

import numpy as np
import torch

from jiexi.errors import JiexiError
from jiexi.graph import Graph, Hardware, OnnxGraph
from jiexi_training.model import GraphSpec

# Root-mean-square error, relative to the output's own.
EXACT, QUANTIZED = 1e-3, 0.1
_SIZES = (1, 4, 23, 61)


class ExportError(JiexiError):
    """An exported graph does not compute what its network does."""


def verify(path: Path, spec: GraphSpec, tolerance: float) -> None:
    compare(OnnxGraph(path, Hardware(threads=1)), path.name, spec, tolerance)


def compare(graph: Graph, title: str, spec: GraphSpec, tolerance: float) -> None:
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.manual_seed(0)
        for size in _SIZES:
            inputs = spec.sample(size)
            result = spec.function(*inputs)
            expected = [t.numpy() for t in (result if isinstance(result, tuple) else [result])]
            found = graph(*(tensor.numpy() for tensor in inputs))
            for name, ours, theirs in zip(spec.outputs, found, expected, strict=True):
                error = _relative_error(ours, theirs)
                if not error <= tolerance:
                    raise ExportError(
                        f"{title} disagrees with PyTorch: at size {size}, {name} is off by "
                        f"{error:.2%}, and {tolerance:.1%} is allowed. No bundle was written"
                    )


def _relative_error(found: np.ndarray, expected: np.ndarray) -> float:
    if found.shape != expected.shape:
        return float("inf")
    # Scores matter against each other, so an output near zero is not held to a tighter bound.
    size = max(float(np.sqrt(np.square(expected).mean())), 1.0)
    return float(np.sqrt(np.square(found - expected).mean())) / size
