"""The finder of names, titles, dates and amounts."""
