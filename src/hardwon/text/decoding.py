"""From a file's bytes to text."""

from hardwon.errors import HardwonError

ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
    "cp1251",
    "cp932",
    "gb18030",
    "cp949",
)
"""One for each script, because a few accents fit many code pages equally well."""


class NotText(HardwonError):
    """The bytes are binary."""


def decode(content: bytes) -> str:
    """The text without a BOM and with `\\n` line ends, whichever way it was saved."""
    import chardet

    found = chardet.detect(content, include_encodings=ENCODINGS, prefer_superset=True, max_bytes=len(content) + 1)
    if not found["encoding"]:
        raise NotText("it is a binary file")
    return content.decode(found["encoding"], "replace").replace("\r\n", "\n").replace("\r", "\n")
