"""Load a bundle back into its PyTorch network."""

import onnx
import torch
from onnx import numpy_helper

from jiexi.bundle.loading import Bundle
from jiexi.errors import ModelError
from jiexi_training.systems.model import Model
from jiexi_training.systems.table import SYSTEMS

# An int8 initializer has its parameter's name; this suffix names the scale that multiplies it.
SCALE = ".scale"


def restore(bundle: Bundle, task: str) -> Model:
    """The network of one of a bundle's tasks, with its weights dequantized."""
    if task not in bundle.manifest.stages:
        raise ModelError(f"the bundle {bundle.name} has no {task} stage")
    if any(path.suffix == ".ort" for path in bundle.graphs(task).values()):
        raise ModelError(f"{bundle.name} is an edge bundle: start from the one it was made from")
    config = bundle.manifest.stages[task]
    model = Model(SYSTEMS[config.kind].network(config), bundle.arrays(task), bundle.texts(task))
    weights: dict[str, torch.Tensor] = {}
    for path in bundle.graphs(task).values():
        weights |= read_weights(onnx.load(path))
    if missing := set(model.network.state_dict()) - set(weights):
        raise ModelError(f"the bundle {bundle.name} lacks the weights {sorted(missing)}")
    model.network.load_state_dict(weights, strict=False)
    return model


def read_weights(graph: onnx.ModelProto) -> dict[str, torch.Tensor]:
    arrays = {item.name: numpy_helper.to_array(item) for item in graph.graph.initializer}
    return {
        name: torch.tensor(array * arrays[name + SCALE] if name + SCALE in arrays else array)
        for name, array in arrays.items()
    }
