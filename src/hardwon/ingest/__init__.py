"""Transcripts in, events out."""
