"""Corpus readers, PyTorch networks, the training loop, recipes and metrics."""
