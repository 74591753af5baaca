"""What export does for one kind of stage alone, and the table that names it."""
