"""The lexicon that joins fine words into coarse ones, and the training data that it makes."""
