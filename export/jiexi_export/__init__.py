"""From a checkpoint to a bundle: trace to ONNX, quantize, verify, score and write."""

from jiexi_export.bundle import export
from jiexi_export.graphs.verify import ExportError

__all__ = ["ExportError", "export"]
