"""Segmentation and tagging: features, graphs and the lattice."""
