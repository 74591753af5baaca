"""The shipped bundles, one folder each. This package holds data and no logic."""
