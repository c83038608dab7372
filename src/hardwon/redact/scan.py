"""What all rules share: views of a text that are quick to search."""

import re
from functools import cache

Span = tuple[int, int, str]
"""Start, end and kind."""

MARKER = "[REDACTED:"
WORDS = ("key", "token", "pass", "auth", "secret", "cred", "pw", "psk", "salt", "pepper", "mnemonic")
"""Every name of a secret holds one of these."""
LONG_RUN = b"x" * 20
"""Every provider's key holds this, in `Scan.words`."""

_IN_WORD = bytes(ord("x" if bytes([byte]).isalnum() or byte in b"_-" else " ") for byte in range(256))
_TERMS = bytes(bytes([byte]).lower()[0] if bytes([byte]).isalnum() else 32 for byte in range(256))


class Scan:
    """A text, and views of it with the same positions."""

    __slots__ = ("lower", "plain", "terms", "text", "words")

    def __init__(self, text: str) -> None:
        self.text = text
        self.plain = plain = text.encode("ascii", "replace")
        self.lower = plain.lower().decode()
        self.words = plain.translate(_IN_WORD) + b" "
        """`x` for a letter, digit, dash or underscore, else a space; it always ends with one."""
        self.terms = plain.translate(_TERMS).split()
        """The runs of letters and digits, in lower case."""


@cache
def pattern(source: str, verbose: bool = False) -> re.Pattern[str]:
    return re.compile(source, re.ASCII | (re.VERBOSE if verbose else 0))


def unquoted(text: str, start: int, end: int) -> tuple[int, int]:
    return (
        (start + 1, end - 1)
        if end - start > 1 and text[start] == text[end - 1] and text[start] in "\"'"
        else (start, end)
    )
