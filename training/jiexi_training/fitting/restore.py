"""Load a bundle back into its PyTorch network."""

import numpy as np
import onnx
import torch
from onnx import numpy_helper

from jiexi.bundle.loading import Bundle
from jiexi.bundle.stages import SCALE
from jiexi.errors import ModelError
from jiexi_training.systems.model import Model
from jiexi_training.systems.table import SYSTEMS


def restore(bundle: Bundle, task: str) -> Model:
    """The network of one of a bundle's tasks, with its weights dequantized."""
    if task not in bundle.manifest.stages:
        raise ModelError(f"the bundle {bundle.name} has no {task} stage")
    if any(path.suffix == ".ort" for path in bundle.graphs(task).values()):
        raise ModelError(f"{bundle.name} is an edge bundle: start from the one it was made from")
    config = bundle.manifest.stages[task]
    arrays = dict(bundle.arrays(task))
    weights = _dequantized({name: arrays.pop(name) for name in config.table_arrays()})
    model = Model(SYSTEMS[config.kind].network(config), arrays, bundle.texts(task))
    for path in bundle.graphs(task).values():
        saved = onnx.load(path).graph.initializer
        weights |= _dequantized({item.name: numpy_helper.to_array(item) for item in saved})
    if missing := set(model.network.state_dict()) - set(weights):
        raise ModelError(f"the bundle {bundle.name} lacks the weights {sorted(missing)}")
    model.network.load_state_dict(weights, strict=False)
    return model


def _dequantized(arrays: dict[str, np.ndarray]) -> dict[str, torch.Tensor]:
    return {
        name: torch.tensor(array * arrays[name + SCALE] if name + SCALE in arrays else array)
        for name, array in arrays.items()
    }
