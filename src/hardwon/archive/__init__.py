"""Level T: what was said and run, as turns, chunks and passages."""
