"""reStructuredText pages.

docutils finds the titles, and they become Markdown headings in place. Rendering the page instead would lose its line
numbers, and the body of every Sphinx directive, which docutils does not know.
"""

import re

from docutils import nodes
from docutils.core import publish_doctree

from hardwon.types.documents import Document

SETTINGS = {
    "file_insertion_enabled": False,  # A page must not pull in other files or URLs.
    "raw_enabled": False,
    "_disable_config": True,
    "doctitle_xform": False,
    "syntax_highlight": "none",
    "report_level": 5,
    "halt_level": 5,
}
_LABEL = re.compile(r"\.\. _[^:]+:\s*")  # .. _install:
_ROLE = re.compile(r"(?<![\w`]):[a-z][\w:.+-]*:(?=`)")  # :func:`open`


def rst_page(key: str, path: str, text: str) -> Document:
    lines = [_as_markdown(line) for line in text.split("\n")]
    # docutils also ends a line at U+2028 and the like, which would shift its line numbers.
    tree = publish_doctree(
        "\n".join(" ".join(line.splitlines()) for line in text.split("\n")), settings_overrides=SETTINGS
    )
    for section in tree.findall(nodes.section):
        if isinstance(title := section[0], nodes.title) and title.line:
            underline = title.line - 1
            if underline >= 2 and lines[underline - 2].strip() == lines[underline].strip():
                lines[underline - 2] = ""
            lines[underline - 1 : underline + 1] = ["#" * _depth(section) + " " + lines[underline - 1].strip(), ""]
    return Document(key=key, path=path, text="\n".join(lines))


def _as_markdown(line: str) -> str:
    if _LABEL.fullmatch(line):
        return ""
    line = _ROLE.sub("", line)
    if line.startswith(" "):
        return "   " + line  # Markdown wants four spaces before it leaves a `# comment` alone.
    return "\\" + line if line.startswith("# ") else line


def _depth(section: nodes.Element) -> int:
    return min(6, 1 + _depth(section.parent)) if isinstance(section.parent, nodes.section) else 1
