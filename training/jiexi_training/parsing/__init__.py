"""Networks and trainers for dependency parsing."""
