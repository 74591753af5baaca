"""Write a small network a second time, in integer arithmetic, for CPUs.

ReLU6 bounds every activation, so all scales are fixed: nothing is calibrated, and no result
depends on its batch. The graph starts after the table lookup, which NumPy does faster.
"""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from jiexi_export.graphs.quantize import SEVEN_BITS, round_weights
from jiexi_export.graphs.trace import IR_VERSION, OPSET

Coding = tuple[Any, np.uint8]  # what one step of a byte is worth, and the byte that stands for 0
ACTIVATIONS: Coding = np.float32(6 / 255), np.uint8(0)  # saturating at 0 and 255 is ReLU6
LANES = 16  # the fast kernels for convolution need a multiple of this many columns


class Chain:
    """Operators in a row, from the uint8 input `embedded` [1, n, width] to `scores`."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def then(self, operator: str, *arrays: Any, **attributes: Any) -> None:
        """Apply an operator to the last result and these constants."""
        nodes = self._nodes
        names = [f"c{len(nodes)}.{index}" for index in range(len(arrays))]
        self._constants += map(numpy_helper.from_array, map(np.asarray, arrays), names)
        last = nodes[-1].output[0] if nodes else "embedded"
        nodes.append(helper.make_node(operator, [last, *names], [f"v{len(nodes)}"], **attributes))

    def convolve(
        self, weight: np.ndarray, bias: np.ndarray, given: Coding, wanted: Coding, **attributes: Any
    ) -> None:
        """A layer with the float weights [out, in, window], over [1, in, n]."""
        weights, scales = round_weights(weight, (1, 2), SEVEN_BITS)
        scales[~weights.any((1, 2))] = 1e-3  # a constant output has only its bias, which must fit
        units = in_units(bias, given[0] * scales.ravel())
        arrays = *given, weights, scales.ravel(), np.int8(0), *wanted, units
        self.then("QLinearConv", *arrays, **attributes)

    def graph(self, in_width: int, output_type: int) -> onnx.ModelProto:
        self._nodes[-1].output[0] = "scores"
        inputs = [helper.make_tensor_value_info("embedded", TensorProto.UINT8, [1, "n", in_width])]
        outputs = [helper.make_tensor_value_info("scores", output_type, [1, None, None])]
        return helper.make_model(
            helper.make_graph(self._nodes, "integer", inputs, outputs, self._constants),
            opset_imports=[helper.make_opsetid("", OPSET)],
            ir_version=IR_VERSION,
        )


def in_units(bias: np.ndarray, step: np.ndarray) -> np.ndarray:
    return np.round(bias / step).clip(-(2**30), 2**30).astype(np.int32)
