"""Take texts through a model's stages, in order and in batches."""
