"""Make a stage as small as it can be, and its graphs fit for a minimal ONNX Runtime build."""

import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch

from jiexi.features.vocabulary import FIRST_ROW
from jiexi_training.systems.model import Model
from jiexi_training.systems.window.network import WindowNetwork

OPERATORS = "required_operators.config"
DEFAULT_ROWS = 140_000


def prune(model: Model, n_rows: int) -> Model:
    """Keep the `n_rows` rows of a window network's table that matter most; the rest are unknown.

    A row matters by how far it lies from the unknown row, and by how often training met it,
    which falls with its rank.
    """
    network = model.network
    if (
        not isinstance(network, WindowNetwork)
        or network.settings.statistics
        or network.n_rows <= n_rows
    ):
        return model
    weights = model.network.state_dict()
    table = weights["embedding.weight"]
    distances = (table[FIRST_ROW:] - table[0]).norm(dim=1).numpy()
    worth = distances**2 / np.arange(1, len(distances) + 1)
    kept = np.sort(np.argsort(-worth, kind="stable")[: max(n_rows - FIRST_ROW, 1)])
    size = FIRST_ROW + len(kept)
    pruned = model.rebuilt(n_rows=size, n_embedded=size)
    pruned.arrays["keys"] = model.arrays["keys"][kept]
    rows = torch.cat([table[:FIRST_ROW], table[FIRST_ROW:][torch.from_numpy(kept)]])
    pruned.network.load_state_dict({**weights, "embedding.weight": rows})
    return pruned


def convert_graphs(folder: Path) -> None:
    """Replace each ONNX graph by one in ORT format, and list the operators that they use."""
    operators: dict[tuple[str, int], set[str]] = {}
    for path in sorted(folder.glob("*.onnx")):
        with tempfile.TemporaryDirectory() as scratch:
            for target in (path.with_suffix(".ort"), Path(scratch, "same.onnx")):
                options = onnxruntime.SessionOptions()
                # Folding constants would turn the int8 weights back into floats.
                options.graph_optimization_level = (
                    onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
                )
                options.optimized_model_filepath = str(target)
                options.log_severity_level = 3
                onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
            graph = onnx.load(target)
        versions = {item.domain: item.version for item in graph.opset_import}
        for node in graph.graph.node:
            key = node.domain or "ai.onnx", versions[node.domain]
            operators.setdefault(key, set()).add(node.op_type)
        path.unlink()
    lines = [
        f"{domain};{version};{','.join(sorted(own))}\n"
        for (domain, version), own in operators.items()
    ]
    (folder / OPERATORS).write_text("".join(lines), "utf-8")
