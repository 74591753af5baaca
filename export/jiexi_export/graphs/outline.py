"""Cut the weights from an encoder's graph, and make the float graphs that share them."""

import hashlib
from collections.abc import Collection

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from jiexi.bundle.outline import Outline, Plan, Weight
from jiexi.bundle.stages import SCALE

_PREFIX = "encoder.model."  # what stands before the name that Transformers gives a weight


def outline_of(
    saved: onnx.ModelProto, traced: onnx.ModelProto, parameters: Collection[str]
) -> Outline:
    """`saved` is the graph in the bundle, and `traced` is that graph before any quantization."""
    content, items = saved.SerializeToString(), {i.name: i for i in saved.graph.initializer}
    frame, holes, weights, done = bytearray(), {}, {}, 0
    for name, item in items.items():
        if name.removesuffix(SCALE) in parameters:
            data = item.raw_data
            start = content.index(data, content.index(name.encode(), done))
            frame += content[done:start]
            holes[name.removeprefix(_PREFIX)], done = len(frame), start + len(data)
        if name in parameters:
            weights[name.removeprefix(_PREFIX)] = _weight(item, items.get(name + SCALE))
    # Protocol buffers merge the messages that follow each other. So a graph without initializers,
    # followed by a graph that has nothing else, reads as one graph with both.
    alone = onnx.ModelProto(graph=onnx.GraphProto(initializer=items.values()))
    size = alone.graph.ByteSize()
    header, initializers = (both := alone.SerializeToString())[:-size], both[-size:]
    start = content.index(initializers)
    fronts = {
        precision: _in_floats(traced, items, half).SerializeToString() + header
        for precision, half in [("float32", False), ("float16", True)]
        if saved is not traced
    }
    plan = Plan(hashlib.sha256(content).hexdigest(), weights, holes, (start, start + size))
    return Outline(plan, bytes(frame) + content[done:], fronts)


def _weight(item: TensorProto, scale: TensorProto | None) -> Weight:
    shape = tuple(item.dims)
    if scale is None:
        return Weight(shape)
    sizes = np.broadcast_shapes((1,) * len(shape), tuple(scale.dims))
    axes = tuple(axis for axis, size in enumerate(sizes) if size == 1)
    return Weight(shape, axes, int(np.abs(numpy_helper.to_array(item)).max()))


def _in_floats(traced: onnx.ModelProto, stored: Collection[str], half: bool) -> onnx.ModelProto:
    """The traced graph, reading the int8 weights. ONNX Runtime scales them once, as it loads.

    With `half`, the linear layers multiply in float16. Sums across layers, normalization and
    attention stay in float32, since those are what overflow or lose small values.
    """
    make, graph = helper.make_node, traced.graph
    rounded = [item.name for item in graph.initializer if item.name + SCALE in stored]
    nodes, transposed, halved = [], set(), set()
    for name in rounded:
        nodes.append(make("Cast", [name], [f"{name}.cast"], to=TensorProto.FLOAT))
        nodes.append(make("Mul", [f"{name}.cast", name + SCALE], [f"{name}.float"]))
    for node in graph.node:
        if node.op_type == "Transpose" and node.input[0] in rounded:
            transposed.add(node.output[0])
        if half and node.op_type == "MatMul" and node.input[1] in transposed:
            for name in (name for name in node.input if name not in halved):
                nodes.append(make("Cast", [name], [f"{name}.half"], to=TensorProto.FLOAT16))
                halved.add(name)
            product = f"{node.output[0]}.product"
            nodes.append(make("MatMul", [f"{name}.half" for name in node.input], [product]))
            nodes.append(make("Cast", [product], node.output, to=TensorProto.FLOAT))
        else:
            nodes.append(own := onnx.NodeProto())
            own.CopyFrom(node)
            own.input[:] = [f"{name}.float" if name in rounded else name for name in node.input]
    return helper.make_model(
        helper.make_graph(nodes, graph.name, graph.input, graph.output),
        ir_version=traced.ir_version,
        opset_imports=traced.opset_import,
    )
