"""Answers, read from the projections."""
