"""Measure a model against annotated text."""
