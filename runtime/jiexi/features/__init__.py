"""Turn characters and words into what a network reads."""
