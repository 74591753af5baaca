"""Store weights as int8, in ways that keep a text's result independent of its batch."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from jiexi.bundle.outline import round_weights
from jiexi.bundle.stages import SCALE

SEVEN_BITS = 63  # AVX2 adds pairs of 8-bit products in 16 bits, which would saturate
_SMALLEST = 4096  # fewer weights than this are not worth their rounding
_NARROW = 32  # a table narrower than this has one scale, which multiplies faster than one a column


def quantize(
    model: onnx.ModelProto, *, tables: Collection[str] = (), integer_products: bool = False
) -> onnx.ModelProto:
    """A copy with int8 weights.

    Arithmetic stays in float: a table is scaled after its rows are gathered, and other weights by
    a Cast and a Mul that ONNX Runtime folds at load time. With `integer_products`, matrix products
    run on integers instead, with one scale for each row of activations. `tables` get one scale,
    whatever their size.
    """
    result = onnx.ModelProto()
    result.CopyFrom(model)
    graph = result.graph
    readers = defaultdict(list)
    for index, node in enumerate(graph.node):
        for name in node.input:
            readers[name].append(index)
    nodes = [[node] for node in graph.node]
    first: list[onnx.NodeProto] = []
    rows = _RowQuantizer()
    for item in list(graph.initializer):
        name, weights = item.name, numpy_helper.to_array(item)
        small = weights.ndim < 2 or weights.size < _SMALLEST or "transitions" in name
        if weights.dtype != np.float32 or (small and name not in tables):
            continue
        users = [graph.node[index] for index in readers[name]]
        product = _product_after(graph, readers, users) if integer_products else None
        if product is not None:
            values, scale = round_weights(weights, (1,), SEVEN_BITS)
            nodes[readers[name][0]] = []
            nodes[product] = rows.multiply(graph.node[product], name)
        elif all(_is_lookup(graph, node) for node in users):
            whole = name in tables or has_one_scale(weights)
            values, scale = round_table(weights) if whole else round_weights(weights, (0,), 127)
            scale = scale.reshape(-1)
            for index, node in zip(readers[name], users, strict=True):
                output, node.output[0] = node.output[0], f"{node.output[0]}.int8"
                nodes[index] += _dequantize(node.output[0], name, output)
        else:
            options = [round_weights(weights, (axis,), 127) for axis in (-1, -2)]
            values, scale = min(options, key=lambda o: np.square(o[0] * o[1] - weights).sum())
            first += _dequantize(name, name, f"{name}.float")
            for node in users:
                node.input[:] = [f"{name}.float" if i == name else i for i in node.input]
        item.CopyFrom(numpy_helper.from_array(values, name))
        graph.initializer.append(numpy_helper.from_array(scale, name + SCALE))
    ordered = [*first, *rows.constants(), *(node for group in nodes for node in group)]
    graph.CopyFrom(
        helper.make_graph(_once(ordered), graph.name, graph.input, graph.output, graph.initializer)
    )
    return result


def has_one_scale(table: np.ndarray) -> bool:
    """Whether `quantize` would round this embedding table, with one scale for all of it."""
    return table.size >= _SMALLEST and table.shape[1] < _NARROW


def round_table(weights: np.ndarray, step: float = 0) -> tuple[np.ndarray, np.ndarray]:
    """int8 values and their one scale, which is `step` if that is given."""
    if step:
        return np.round(weights / step).clip(-127, 127).astype(np.int8), np.array(step, np.float32)
    values, scale = round_weights(weights, (0, 1), 127)
    return values, scale.reshape(())


def take_out(model: onnx.ModelProto, tables: Collection[str]) -> onnx.ModelProto:
    """Turn these initializers into the graph's last inputs, so that each table is stored once."""
    graph = model.graph
    for item in [item for item in graph.initializer if item.name in tables]:
        graph.input.append(helper.make_tensor_value_info(item.name, item.data_type, item.dims))
        graph.initializer.remove(item)
    return model


def _dequantize(values: str, weight: str, output: str) -> list[onnx.NodeProto]:
    # DequantizeLinear would be rewritten to MatMulNBits, which is slower.
    return [
        helper.make_node("Cast", [values], [f"{output}.cast"], to=TensorProto.FLOAT),
        helper.make_node("Mul", [f"{output}.cast", weight + SCALE], [output]),
    ]


def _is_lookup(graph: onnx.GraphProto, node: onnx.NodeProto) -> bool:
    """Whether a node gathers rows by indices that vary from call to call."""
    if node.op_type != "Gather" or any(attribute.i for attribute in node.attribute):
        return False
    varying = {item.name for item in graph.input}
    for other in graph.node:
        if varying.intersection(other.input):
            varying.update(other.output)
    return node.input[1] in varying


def _product_after(
    graph: onnx.GraphProto, readers: dict[str, list[int]], users: list[onnx.NodeProto]
) -> int | None:
    """The index of the MatMul of a linear layer, whose weight is transposed and then multiplied."""
    if [node.op_type for node in users] != ["Transpose"]:
        return None
    following = readers[users[0].output[0]]
    return following[0] if [graph.node[i].op_type for i in following] == ["MatMul"] else None


def _once(nodes: list[onnx.NodeProto]) -> list[onnx.NodeProto]:
    """Drop repeats: products that read the same activations share their rounding."""
    seen: dict[str, onnx.NodeProto] = {}
    for node in nodes:
        seen.setdefault(node.output[0], node)
    return list(seen.values())


class _RowQuantizer:
    """Writes integer products whose activations are rounded row by row.

    ONNX Runtime's own dynamic quantization has one scale for a whole batch.
    """

    def __init__(self) -> None:
        self._used = False

    def constants(self) -> list[onnx.NodeProto]:
        values = {"one": np.float32(1), "top": np.float32(127), "tiny": np.float32(1e-12)}
        return [
            helper.make_node("Constant", [], [name], value=numpy_helper.from_array(np.array(value)))
            for name, value in {**values, "middle": np.uint8(128)}.items()
            if self._used
        ]

    def multiply(self, node: onnx.NodeProto, weight: str) -> list[onnx.NodeProto]:
        self._used = True
        x, y, make = node.input[0], node.output[0], helper.make_node
        return [
            make("Abs", [x], [f"{x}.abs"]),
            make("ReduceMax", [f"{x}.abs"], [f"{x}.max"], axes=[-1]),
            make("Max", [f"{x}.max", "tiny"], [f"{x}.range"]),
            make("Div", [f"{x}.range", "top"], [f"{x}.step"]),
            make("Div", ["top", f"{x}.range"], [f"{x}.gain"]),
            make("Mul", [x, f"{x}.gain"], [f"{x}.scaled"]),
            make("QuantizeLinear", [f"{x}.scaled", "one", "middle"], [f"{x}.uint8"]),
            make("Transpose", [weight], [f"{weight}.t"]),
            make("Transpose", [weight + SCALE], [f"{weight}.steps"]),
            make("MatMulInteger", [f"{x}.uint8", f"{weight}.t", "middle"], [f"{y}.int32"]),
            make("Cast", [f"{y}.int32"], [f"{y}.cast"], to=TensorProto.FLOAT),
            make("Mul", [f"{y}.cast", f"{weight}.steps"], [f"{y}.columns"]),
            make("Mul", [f"{y}.columns", f"{x}.step"], [y]),
        ]
