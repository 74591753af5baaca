"""A network that finds the spans of a sentence and the relations between them."""
