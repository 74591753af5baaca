"""An encoder's graph without its weights, which is how a bundle of a few megabytes describes it.

Export cuts the outline from the finished graph. Filling it with the published weights gives that
file again byte for byte, so it takes neither PyTorch nor a library that understands ONNX.
"""

import io
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from jiexi.bundle import schema
from jiexi.bundle.stages import SCALE


def round_weights(
    weights: np.ndarray, axes: tuple[int, ...], top: int
) -> tuple[np.ndarray, np.ndarray]:
    """Integers of at most `top`, and their scales. The weights along `axes` share a scale."""
    scale = np.maximum(np.abs(weights).max(axis=axes, keepdims=True), 1e-12) / np.float32(top)
    return np.round(weights / scale).astype(np.int8), scale.astype(np.float32)


@dataclass(frozen=True)
class Weight:
    """A published weight, and how the graph stores it. With a `top` of 0 it is not rounded."""

    shape: tuple[int, ...]
    axes: tuple[int, ...] = ()
    top: int = 0

    def stored(self, name: str, values: np.ndarray) -> dict[str, bytes]:
        """The bytes that it fills holes with, by the holes' names."""
        if not self.top:
            return {name: values.tobytes()}
        rounded, scale = round_weights(values, self.axes, self.top)
        return {name: rounded.tobytes(), name + SCALE: scale.tobytes()}


@dataclass(frozen=True)
class Plan:
    """How the graph's file is put together."""

    checksum: str  # the SHA-256 of the whole file
    weights: Mapping[str, Weight]  # by their names in Transformers
    holes: Mapping[str, int]  # where each was cut from the frame
    initializers: tuple[int, int]  # the range of the whole file that holds them all


@dataclass(frozen=True)
class Outline:
    """What `TASK.outline.npz` holds."""

    plan: Plan
    frame: bytes  # the graph's file without the bytes of its weights
    # Float graphs over the same int8 weights, for other devices than the CPU, by their precision.
    # Each becomes an ONNX file when the bytes of `plan.initializers` are appended to it.
    fronts: Mapping[str, bytes]

    @classmethod
    def parse(cls, content: bytes) -> "Outline":
        parts = {name: array.tobytes() for name, array in np.load(io.BytesIO(content)).items()}
        plan = schema.from_json(Plan, json.loads(parts.pop("plan")), "plan")
        return cls(plan, parts.pop("frame"), parts)

    def save(self, path: Path) -> None:
        parts = {"plan": json.dumps(asdict(self.plan)).encode(), "frame": self.frame, **self.fronts}
        arrays: Any = {name: np.frombuffer(own, np.uint8) for name, own in parts.items()}
        np.savez_compressed(path, **arrays)

    def filled(self, stored: Mapping[str, bytes]) -> Iterator[bytes]:
        """The graph's file in pieces, given the bytes for each hole."""
        done = 0
        for name, offset in self.plan.holes.items():
            yield self.frame[done:offset]
            yield stored[name]
            done = offset
        yield self.frame[done:]
