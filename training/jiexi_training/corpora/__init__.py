"""Find and read annotated text."""
