"""Comparing a text that a person gives with one that is stored."""

import unicodedata


def comparable(text: str) -> str:
    """Without what differs between stored and shown text: case, spacing and Markdown's escapes."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("\\", "").split())
