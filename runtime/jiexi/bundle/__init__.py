"""A model on disk: its manifest, its files, and the sessions that run its graphs."""
