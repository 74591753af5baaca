"""Make ONNX graphs from PyTorch, round them to int8, and check them."""
