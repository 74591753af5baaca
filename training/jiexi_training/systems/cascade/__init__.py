"""The cascade: a linear scorer of gaps, and a network for its close calls."""
