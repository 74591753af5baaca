"""Make a bundle's graphs fit for a minimal ONNX Runtime build."""

import tempfile
from pathlib import Path

import onnx
import onnxruntime

from jiexi.bundle.manifest import OPERATORS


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
    for path in folder.glob("*.outline.npz"):  # it describes a file that is gone
        path.unlink()
    lines = [
        f"{domain};{version};{','.join(sorted(own))}\n"
        for (domain, version), own in operators.items()
    ]
    (folder / OPERATORS).write_text("".join(lines), "utf-8")
