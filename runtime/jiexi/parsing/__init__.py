"""Dependency parsing: by transitions in a batched loop, or by a score for every arc."""
