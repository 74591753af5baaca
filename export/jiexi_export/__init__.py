"""From a checkpoint to a bundle: trace to ONNX, quantize, verify, score and write."""
