"""Choose unlabelled text, and have teachers label it."""
