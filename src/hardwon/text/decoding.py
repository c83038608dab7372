"""From a file's bytes to text."""

import json

from hardwon.errors import HardwonError


class NotText(HardwonError):
    """The bytes are binary."""


def decode(content: bytes) -> str:
    """The text without a BOM and with `\\n` line ends, whichever way it was saved."""
    try:
        text = content.decode(json.detect_encoding(content))  # UTF-8, -16 or -32, with or without a BOM
    except UnicodeDecodeError:
        text = _legacy(content)
    if text.count("\0") * 100 > len(text):  # A stray one, as a crash or a bad export leaves, makes no binary.
        raise NotText("it is a binary file")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _legacy(content: bytes) -> str:
    from charset_normalizer import from_bytes

    # A few accents fit many code pages equally well, so the commonest is asked first.
    match = from_bytes(content, cp_isolation=["cp1252"], threshold=0.5).best() or from_bytes(content).best()
    if match is None:
        raise NotText("it is a binary file")
    return str(match)
