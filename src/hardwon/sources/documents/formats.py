"""Which files are documents, and what reads each. The converters are slow to import, so each loads when needed."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

from hardwon.sources.documents.files import FileSettings
from hardwon.sources.documents.markdown import markdown_page
from hardwon.text.decoding import NotText, decode
from hardwon.types.documents import Document, Skipped

MARKDOWN = (".md", ".markdown", ".mdx")
HTML = (".html", ".htm")
PLAIN = (".txt", ".text", ".adoc", ".org")
SUFFIXES = (*MARKDOWN, *HTML, *PLAIN, ".rst", ".pdf")
UNKNOWN_FORMAT = "it is not in a document format (to read it as plain text, name its ending in `include`)"
_OWN_NOTE = re.compile(r"---\ngenerated: hardwon-[0-9a-f]{12}\n")
"""How a note of hardwon's vault begins, wherever it has been copied to."""


def is_document(key: str, settings: FileSettings) -> bool:
    """It has a known ending, or `include` asks for its ending (`*.tf`) or its name (`Makefile`)."""
    file = PurePosixPath(key)
    if file.suffix.lower() in SUFFIXES or file.name == "README":
        return True
    return any(pattern.endswith(file.suffix or file.name) for pattern in settings.include)


def read_document(
    key: str, path: str, content: bytes, markdown: Callable[[str, str, str], Document] = markdown_page
) -> Document | Skipped:
    suffix = PurePosixPath(key).suffix.lower()
    if suffix == ".pdf":
        from hardwon.sources.documents.pdf import pdf_page

        return pdf_page(key, path, content)
    try:
        text = decode(content)
    except NotText as error:
        return Skipped(path, str(error))
    if suffix in MARKDOWN:
        return Skipped(path, "hardwon wrote it") if _OWN_NOTE.match(text) else markdown(key, path, text)
    if suffix in HTML:
        from hardwon.sources.documents.html import html_page

        return html_page(key, path, text)
    if suffix == ".rst":
        from hardwon.sources.documents.rst import rst_page

        return rst_page(key, path, text)
    return Document(key=key, path=path, text=text, format="text")
