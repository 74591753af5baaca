"""What a search index needs from a text."""
