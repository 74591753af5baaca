"""The pretrained encoder, and the cache of its frozen features."""
