"""One ONNX file that goes from code points to words and tags. docs/portable.md specifies it."""
