"""Stable ids. They are part of the log format: the same parts must give the same id in every release."""

import hashlib

ID_LENGTH = 24


def stable_id(*parts: object) -> str:
    """Hash `parts` into 24 hex digits."""
    joined = "\x1f".join(map(str, parts))
    return hashlib.sha256(joined.encode("utf-8", "replace")).hexdigest()[:ID_LENGTH]


def is_id(text: str) -> bool:
    return len(text) == ID_LENGTH and not text.strip("0123456789abcdef")


def brief_id(project: str) -> str:
    return stable_id(project, "L2")


def memory_id(project: str, standing: str) -> str:
    return stable_id(project, "L1", standing)
