"""Wiring hardwon into agents, checking that, and taking it out again."""
