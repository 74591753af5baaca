"""The transition parser of Chen and Manning (2014)."""
