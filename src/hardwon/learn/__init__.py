"""Turns and documents in, events out; and the pure folds that derive memory from events."""
