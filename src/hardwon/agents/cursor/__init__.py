"""Cursor, of which only transcripts are read."""
