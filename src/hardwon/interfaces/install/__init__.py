"""Wiring hardwon into Claude Code, Codex and pi, and taking it out again."""
