"""Dependency parsing: the arc-standard system and its batched loop."""
