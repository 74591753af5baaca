"""Trace a network's methods into ONNX graphs whose initializers keep their parameters' names."""

import io
import warnings

import onnx
import torch
from torch import Tensor, nn

from jiexi_training.systems.model import GraphSpec

OPSET, IR_VERSION = 17, 8  # what ONNX Runtime has read since 1.13


class _Method(nn.Module):
    """A network with one of its methods as `forward`, and its parameters under their own names."""

    def __init__(self, network: nn.Module, spec: GraphSpec) -> None:
        super().__init__()
        self.network, self._spec = network, spec

    def forward(self, *inputs: Tensor) -> Tensor | tuple[Tensor, ...]:
        outputs = self._spec.function(*inputs)
        if "transitions" in self._spec.outputs:
            # OpenVINO cannot load a graph with a constant output, so tie it to the input.
            scores, transitions = outputs
            return scores, transitions + 0 * scores[:1, :1]
        return outputs


def trace(network: nn.Module, spec: GraphSpec) -> onnx.ModelProto:
    stream = io.BytesIO()
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # what tracing warns of, `verify` checks
        torch.onnx.export(
            _Method(network, spec).eval(),
            spec.sample(7),
            stream,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=OPSET,
            do_constant_folding=False,  # folding would rename and copy the weights
            keep_initializers_as_inputs=True,  # which also keeps equal weights apart
            input_names=list(spec.inputs),
            output_names=list(spec.outputs),
            dynamic_axes={
                name: {axis: f"{name}_{axis}" for axis in axes}
                for name, axes in spec.inputs.items()
            },
        )
    model = onnx.load_from_string(stream.getvalue())
    model.ir_version = IR_VERSION
    _tidy(model.graph, list(spec.inputs))
    return model


def _tidy(graph: onnx.GraphProto, inputs: list[str]) -> None:
    """Give the weights their plain names, and the other values short ones."""
    names = {item.name: item.name.removeprefix("network.") for item in graph.initializer}
    names |= {
        item.name: item.name for item in [*graph.input, *graph.output] if item.name not in names
    }
    names[""] = ""  # an optional input that is left out
    for item in graph.initializer:
        item.name = names[item.name]
    for node in graph.node:
        node.name = node.doc_string = ""
        for values in (node.input, node.output):
            values[:] = [names.setdefault(name, f"v{len(names)}") for name in values]
    kept = [item for item in graph.input if item.name in inputs]
    del graph.input[:], graph.value_info[:]
    graph.input.extend(kept)
    for output in graph.output:  # tracing records the sample's sizes
        for dimension in output.type.tensor_type.shape.dim:
            dimension.Clear()
