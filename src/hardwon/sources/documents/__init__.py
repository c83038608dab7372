"""Connectors that bring in reference documents, and the reading of files that they share."""
