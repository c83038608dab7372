"""Nodes on the screen."""

import os
import textwrap

from hardwon.interfaces.cli.terminal import paint
from hardwon.types.nodes import Node, Source


def where(source: Source | None) -> str:
    if not (source and source.path):
        return ""
    home = os.path.expanduser("~") + os.sep
    return f"{'~' + os.sep + source.path[len(home) :] if source.path.startswith(home) else source.path}:{source.line}"


def indented(text: str, depth: int = 1) -> str:
    return textwrap.indent(text, "  " * depth)


def print_node(node: Node, text: str | None = None, depth: int = 0) -> None:
    """A line that says what it is, its text, and where it comes from."""
    details = node.details
    facts = [node.time[:10], node.project, node.standing, node.author and f"by {node.author}", details.get("role")]
    facts += [details.get("pinned") and "pinned", node.id[:8]]
    heading = f"{paint(f'{node.level} {node.kind}', 'level')}  {paint(' · '.join(filter(None, facts)), 'dim')}"
    if later := details.get("superseded_by"):
        heading += "  " + paint(f"replaced by {later[:8]}", "bad")
    origin = [where(node.source), details.get("remote"), details.get("branch"), str(details.get("commit") or "")[:10]]
    lines = [
        heading,
        indented(paint(node.text if text is None else text)),
        indented(paint(" · ".join(filter(None, origin)), "dim")),
    ]
    print(indented("\n".join(filter(None, lines)), depth))
