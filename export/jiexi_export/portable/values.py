"""Write an ONNX graph as one writes NumPy.

ONNX Runtime computes whatever depends only on constants once, when it loads the file. So a large
table is best stored as the few values that it is made from.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

OPSET = 18  # the first with bitwise operators

_PAGE = 256
_END = np.iinfo(np.int64).max


class Builder:
    """The nodes and constants of one graph."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self._known: dict[tuple[Any, ...], Value] = {}

    def constant(self, values: Any, dtype: Any = None) -> "Value":
        """An array, which is stored once however often it is asked for."""
        array = np.asarray(values)
        array = array.astype(_held_as(dtype or array.dtype))
        key = array.dtype, array.shape, array.tobytes()
        if key not in self._known:
            self._known[key] = Value(self, name := f"c{len(self.constants)}", array.dtype)
            self.constants.append(numpy_helper.from_array(array, name))
        return self._known[key]

    def paged(self, table: np.ndarray) -> "Value":
        """A long table that repeats itself, stored as its distinct pages and their order."""
        distinct: dict[bytes, int] = {}
        pages = table.reshape(-1, _PAGE)
        order = [distinct.setdefault(page.tobytes(), len(distinct)) for page in pages]
        kept = np.frombuffer(b"".join(distinct), table.dtype).reshape(-1, _PAGE)
        return self.constant(kept).rows(self.constant(order, np.int32)).reshape(-1)

    def apply(
        self, operator: str, inputs: Sequence["Value"], dtype: Any, **options: Any
    ) -> "Value":
        """One node. Asking for the same one again gives the first."""
        names = [value.name for value in inputs]
        key = operator, *names, repr(options)
        if key not in self._known:
            self._known[key] = Value(self, name := f"v{len(self.nodes)}", np.dtype(dtype))
            self.nodes.append(helper.make_node(operator, names, [name], **options))
        return self._known[key]

    def arange(self, size: "Value") -> "Value":
        """[size] int32, for a `size` of one item."""
        zero, one = (self.constant(number, np.int32) for number in (0, 1))
        return self.apply("Range", [zero, size.astype(np.int32).reshape(), one], np.int32)

    def full(self, shape: "Value", fill: int) -> "Value":
        """An int32 array of one value."""
        value = numpy_helper.from_array(np.array([fill], np.int32))
        return self.apply("ConstantOfShape", [shape.astype(np.int64)], np.int32, value=value)

    def concatenate(self, values: Sequence["Value"], axis: int = 0) -> "Value":
        return self.apply("Concat", values, values[0].dtype, axis=axis)

    def inline(self, path: Path, given: "Value", dtype: Any) -> "Value":
        """The output of a saved graph that has one input, for the `given` one."""
        graph = onnx.load(path).graph
        values = {own.name: self.constant(numpy_helper.to_array(own)) for own in graph.initializer}
        values[graph.input[0].name] = given
        for node in graph.node:
            options = {own.name: helper.get_attribute_value(own) for own in node.attribute}
            inputs = [values[name] for name in node.input]
            values[node.output[0]] = self.apply(node.op_type, inputs, dtype, **options)
        return values[graph.output[0].name]

    def needed_for(
        self, outputs: Iterable[str]
    ) -> tuple[list[onnx.NodeProto], list[onnx.TensorProto]]:
        """The nodes and constants that the outputs depend on. ONNX Runtime warns of any others."""
        needed = set(outputs)
        for node in reversed(self.nodes):
            if node.output[0] in needed:
                needed.update(node.input)
        nodes = [node for node in self.nodes if node.output[0] in needed]
        return nodes, [constant for constant in self.constants if constant.name in needed]


def _binary(operator: str, dtype: type | None = None) -> Any:
    return lambda self, other: self.apply(operator, other, dtype=dtype)


class Value:
    """An array in a graph. A plain number or array beside it takes its type.

    A uint32 is held as an int32, which wraps around alike and which more operators accept.
    """

    __add__, __sub__, __mul__ = _binary("Add"), _binary("Sub"), _binary("Mul")
    __and__, __xor__ = _binary("BitwiseAnd"), _binary("BitwiseXor")
    __lt__, __gt__ = _binary("Less", bool), _binary("Greater", bool)
    equals, both = _binary("Equal", bool), _binary("And")
    minimum, maximum = _binary("Min"), _binary("Max")

    def __init__(self, builder: Builder, name: str, dtype: np.dtype) -> None:
        self.builder, self.name, self.dtype = builder, name, dtype

    def apply(self, operator: str, *others: Any, dtype: Any = None, **options: Any) -> "Value":
        constant = self.builder.constant
        inputs = [own if isinstance(own, Value) else constant(own, self.dtype) for own in others]
        return self.builder.apply(operator, [self, *inputs], dtype or self.dtype, **options)

    def astype(self, dtype: Any) -> "Value":
        return self._cast(_held_as(dtype))

    def unsigned(self, operator: str, number: Any, **options: Any) -> "Value":
        """An operator that must read these bits as an unsigned number."""
        bits = self._cast(np.dtype(f"u{self.dtype.itemsize}"))
        other = self.builder.constant(number, self.dtype)._cast(bits.dtype)
        return bits.apply(operator, other, **options)._cast(self.dtype)

    def __rshift__(self, n_bits: Any) -> "Value":
        return self.unsigned("BitShift", n_bits, direction="RIGHT")

    def __lshift__(self, n_bits: int) -> "Value":
        return self * (1 << n_bits)

    def __getitem__(self, part: slice) -> "Value":
        return self.part(part.start or 0, part.stop or _END, 0)

    def part(self, start: int, stop: int, axis: int) -> "Value":
        return self.apply("Slice", *map(self._sizes, (start, stop, axis)))

    def reshape(self, *shape: int) -> "Value":
        return self.apply("Reshape", self._sizes(*shape))

    def column(self) -> "Value":
        """[n] -> [n, 1], for an n of 0 too."""
        return self.apply("Unsqueeze", self._sizes(1))

    def size(self) -> "Value":
        """[1]: the length of the first axis."""
        return self.apply("Shape", dtype=np.int64, end=1)

    def take(self, places: "Value") -> "Value":
        """Items of a flat array at flat `places`. It is several times faster than `rows`."""
        return self.apply("GatherElements", places)

    def rows(self, places: "Value") -> "Value":
        return self.apply("Gather", places)

    def put(self, places: "Value", items: "Value") -> "Value":
        """A copy of a flat array with the `items` at `places`."""
        return self.apply("ScatterElements", places, items)

    def nonzero(self) -> "Value":
        return self.apply("NonZero", dtype=np.int64).reshape(-1).astype(np.int32)

    def cumsum(self) -> "Value":
        return self.apply("CumSum", self.builder.constant(0, np.int32))

    def _sizes(self, *numbers: int) -> "Value":
        return self.builder.constant(numbers, np.int64)

    def _cast(self, dtype: np.dtype) -> "Value":
        if dtype == self.dtype:
            return self
        return self.apply("Cast", dtype=dtype, to=helper.np_dtype_to_tensor_dtype(dtype))


def _held_as(dtype: Any) -> np.dtype:
    return np.dtype(np.int32 if np.dtype(dtype) == np.uint32 else dtype)
