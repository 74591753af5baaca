"""Write a small window network a second time, in integer arithmetic, for CPUs.

ReLU6 bounds every activation, so all scales are fixed: nothing is calibrated, and no result
depends on its batch. The graph starts after the table lookup, which NumPy does faster.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from jiexi.bundle.hardware import Hardware
from jiexi.bundle.sessions import OnnxGraph
from jiexi.tagging.window import SCORE_STEP, integer_network
from jiexi_export.quantize import SEVEN_BITS, round_weights
from jiexi_export.trace import IR_VERSION, OPSET
from jiexi_export.verify import QUANTIZED, compare
from jiexi_training.fitting.restore import SCALE
from jiexi_training.systems.model import GraphSpec, Model
from jiexi_training.systems.window.settings import WindowNetworkSettings

_TABLE = "embedding.weight"
_Coding = tuple[Any, np.uint8]  # what one step of a byte is worth, and the byte that stands for 0
_ACTIVATIONS: _Coding = np.float32(6 / 255), np.uint8(0)  # saturating at 0 and 255 is ReLU6
_LANES = 16  # the fast kernels, for convolution and argmax, need a multiple of this many columns


def int8_table(path: Path) -> tuple[np.ndarray, np.ndarray] | None:
    """A graph's int8 embedding table and its scale, if one scale serves the whole table."""
    arrays = {item.name: numpy_helper.to_array(item) for item in onnx.load(path).graph.initializer}
    scale = arrays.get(_TABLE + SCALE)
    return None if scale is None or scale.size > 1 else (arrays[_TABLE], scale.reshape(()))


def fits(model: Model) -> bool:
    settings = model.network.settings
    return (
        isinstance(settings, WindowNetworkSettings)
        and settings.activation == "relu6"
        and settings.output in ("gaps", "tags")
        and not (settings.residual or settings.statistics)
    )


def write(path: Path, model: Model, table: np.ndarray, scale: np.ndarray) -> None:
    """Write the graph, and check it against the network, through the runtime's own lookup."""
    onnx.save(_graph(model.network, scale), path)
    spec: GraphSpec = model.network.graphs()["network"]
    graph = integer_network(table, OnnxGraph(path, Hardware(threads=1)))
    n_tags, limit = len(model.config.tags), 127.5 * SCORE_STEP
    step = _tag_head(model.network)[2] if n_tags else 1

    def found(rows: np.ndarray) -> list[np.ndarray]:
        scores = graph(rows)[0]
        return [_centred(scores[:, :n_tags] * step) if n_tags else scores]

    def expected(rows: torch.Tensor) -> torch.Tensor:
        scores = model.network(rows)
        return _centred(scores) if n_tags else scores[:, 0].clamp(-limit, limit)

    compare(found, path.name, replace(spec, function=expected), QUANTIZED)


def _centred(scores: Any) -> Any:
    return scores - scores.mean(1)[:, None]


def locate(table: np.ndarray, path: Path) -> dict[str, Any]:
    """Where a graph's file holds the table, so that the runtime can read it without parsing."""
    offset = path.read_bytes().index(table.tobytes())
    return {"file": path.name, "offset": offset, "shape": list(table.shape)}


def _tag_head(network: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The last layer's int8 weights and int32 bias, and the score that one unit stands for."""
    head = network.heads["main"]
    weight = _array(head.weight)
    # Moving every tag's score alike changes no choice, and leaves a smaller range to round.
    weight = weight - (weight.max(0) + weight.min(0)) / 2
    weights, scale = round_weights(weight.T, (0, 1), SEVEN_BITS)
    step = (scale * _ACTIVATIONS[0]).reshape(())
    return weights, _in_units(_array(head.bias), step), step


def _graph(network: Any, table_step: np.ndarray) -> onnx.ModelProto:
    nodes: list[onnx.NodeProto] = []
    constants: list[TensorProto] = []

    def then(operator: str, *arrays: Any, **attributes: Any) -> None:
        """Apply an operator to the last result and these constants."""
        names = [f"c{len(nodes)}.{index}" for index in range(len(arrays))]
        constants.extend(map(numpy_helper.from_array, map(np.asarray, arrays), names))
        last = nodes[-1].output[0] if nodes else "embedded"
        nodes.append(helper.make_node(operator, [last, *names], [f"v{len(nodes)}"], **attributes))

    def convolve(weight: np.ndarray, bias: np.ndarray, given: _Coding, wanted: _Coding) -> None:
        weights, scales = round_weights(weight, (1, 2), SEVEN_BITS)  # [out, in, window]
        units = _in_units(bias, given[0] * scales.ravel())
        then("QLinearConv", *given, weights, scales.ravel(), np.int8(0), *wanted, units)

    then("Transpose", perm=[0, 2, 1])  # ONNX Runtime cancels the two transposes
    coding: _Coding = table_step, np.uint8(128)
    for layer in network.layers:
        convolve(_array(layer.weight).T, _array(layer.bias), coding, _ACTIVATIONS)
        coding = _ACTIVATIONS
    if scores_gaps := network.settings.output == "gaps":
        head = network.heads["main"]
        # Half a step makes rounding keep the sign. All the columns are alike.
        weight, bias = _array(head.weight)[:, :, None], _array(head.bias) - SCORE_STEP / 2
        wanted = np.float32(SCORE_STEP), np.uint8(128)
        convolve(weight.repeat(_LANES, 0), bias.repeat(_LANES), coding, wanted)
    then("Transpose", perm=[0, 2, 1])
    if not scores_gaps:  # of tags only the order matters, so their scores stay unscaled
        weights, bias, _ = _tag_head(network)
        extra = -len(bias) % _LANES
        then("MatMulInteger", np.pad(weights, [(0, 0), (0, extra)]))
        then("Add", np.pad(bias, (0, extra), constant_values=-(2**31)))
    nodes[-1].output[0] = "scores"
    describe, byte = helper.make_tensor_value_info, TensorProto.UINT8
    inputs = [describe("embedded", byte, [1, "n", network.in_width])]
    outputs = [describe("scores", byte if scores_gaps else TensorProto.INT32, [1, None, None])]
    return helper.make_model(
        helper.make_graph(nodes, "integer", inputs, outputs, constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
    )


def _in_units(bias: np.ndarray, step: np.ndarray) -> np.ndarray:
    return np.round(bias / step).clip(-(2**30), 2**30).astype(np.int32)


def _array(parameter: torch.Tensor) -> np.ndarray:
    return parameter.detach().numpy()
