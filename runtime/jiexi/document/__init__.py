"""What users get back: documents, columns, tag sets, and the ways to write them out."""
