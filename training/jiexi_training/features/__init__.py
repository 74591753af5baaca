"""Prepare what the networks read: vocabularies, layouts and pretrained vectors."""
