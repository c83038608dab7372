"""PDF files, page by page."""

import io
import logging
import re

from pypdf import PdfReader
from pypdf.errors import FileNotDecryptedError

from hardwon.errors import HardwonError
from hardwon.types.documents import Document, Skipped

_MARKUP = re.compile(r"^[#=~`>-]|[\\<\[]", re.MULTILINE)


def pdf_page(key: str, path: str, content: bytes) -> Document | Skipped:
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It warns of each flaw that it has worked around.
    try:
        reader = PdfReader(io.BytesIO(content))
        pages = [page.extract_text().strip() for page in reader.pages]
    except FileNotDecryptedError:
        return Skipped(path, "it is a PDF that needs a password")
    except Exception as error:  # pypdf raises all kinds of errors on a damaged file.
        raise HardwonError(f"it cannot be read as a PDF ({error})") from error
    if not any(pages):
        return Skipped(path, "it is a PDF without text (a scan needs OCR first)")
    text = "\n\n".join(f"# Page {number}\n\n{_escaped(page)}" for number, page in enumerate(pages, 1) if page)
    return Document(key=key, path=path, text=text, format="converted", title=key.rpartition("/")[2])


def _escaped(page: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", "\n".join(line.strip() for line in page.splitlines()))
