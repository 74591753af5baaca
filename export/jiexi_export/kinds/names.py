"""A names network's integer graph."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto

from jiexi.bundle.stages import NAME_TABLES, SCALE
from jiexi.tagging.names import SCORE_STEP, ZERO, integer_network
from jiexi_export.graphs import integer
from jiexi_export.graphs.verify import QUANTIZED, compare, open_graph
from jiexi_training.systems.model import Model


def tables(model: Model, quantized: bool) -> tuple[str, ...]:
    """The embeddings, unless the network reads an encoder's vectors, which have no fixed scale."""
    return NAME_TABLES if quantized and not model.network.settings.encoded else ()


def write_integer(path: Path, model: Model, arrays: Mapping[str, np.ndarray]) -> None:
    """Write the graph, and check it against the network, through the runtime's own lookup."""
    if not model.config.tables:
        return
    network = model.network
    onnx.save(_integer_graph(network, [arrays[name + SCALE] for name in NAME_TABLES]), path)
    graph = integer_network(arrays, open_graph(path), network.heads["main"].out_features)
    limits = -ZERO * SCORE_STEP, (255 - ZERO) * SCORE_STEP
    spec = replace(network.graphs()["network"], function=lambda rows: network(rows).clamp(*limits))

    def found(rows: np.ndarray) -> list[np.ndarray]:
        return [(graph(rows)[0].astype(np.float32) - ZERO) * SCORE_STEP]

    compare(found, path.name, spec, QUANTIZED)


def _integer_graph(network: Any, table_steps: list[np.ndarray]) -> onnx.ModelProto:
    chain = integer.Chain()
    chain.then("Transpose", perm=[0, 2, 1])  # ONNX Runtime cancels the two transposes
    # Each table has a step of its own, which moves into the weights that read it.
    steps = np.repeat(table_steps, network.table_widths)
    weight, bias = _arrays(network.mix)
    given = np.float32(1), np.uint8(ZERO)
    chain.convolve((weight * steps)[:, :, None], bias, given, integer.ACTIVATIONS)
    for layer in network.layers:
        codings = integer.ACTIVATIONS, integer.ACTIVATIONS
        weight, bias = layer.kernel().detach().numpy(), layer.bias.detach().numpy()
        chain.convolve(weight, bias, *codings, dilations=[layer.dilation])
    weight, bias = _arrays(network.heads["main"])
    extra = -len(bias) % integer.LANES
    weight, bias = np.pad(weight, [(0, extra), (0, 0)], "edge"), np.pad(bias, (0, extra), "edge")
    wanted = np.float32(SCORE_STEP), np.uint8(ZERO)
    chain.convolve(weight[:, :, None], bias, integer.ACTIVATIONS, wanted)
    chain.then("Transpose", perm=[0, 2, 1])
    return chain.graph(len(steps), TensorProto.UINT8)


def _arrays(layer: Any) -> tuple[np.ndarray, np.ndarray]:
    return layer.weight.detach().numpy(), layer.bias.detach().numpy()
