"""Keeping a store: forget, verify, repair, merge, doctor and stats."""
