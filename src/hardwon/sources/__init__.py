"""The outside world, read as turns, documents and catalog entries."""
