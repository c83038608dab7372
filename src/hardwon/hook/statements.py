"""What may be told on a prompt or a file, and the line in which it is."""

import re
from collections.abc import Sequence

from hardwon.brief.applies import applies_to
from hardwon.text.plain import clip, one_line
from hardwon.text.words import words
from hardwon.types.nodes import Node

KINDS = ("note", "point", "evidence")
LONGEST = 290
"""Three, with who said them and the words around, stay within 1,200 characters."""
SPEAKERS = {"user": "the user", "note": "the user's note", "correction": "the user's note", "agent": "an agent"}


def worth(node: Node) -> float:
    """From 0, for what is never told unasked, to 1 for what a person or a curating model chose to keep."""
    details = node.details
    if details.get("superseded_by") or details.get("dropped"):
        return 0.0
    return 1.0 if node.kind != "evidence" or details.get("pinned") else details.get("worth", 0.3)


def line(nodes: Sequence[Node]) -> str:
    """One statement, or several that follow each other in a message. `mem show` takes the id at the end."""
    first = nodes[0]
    text = one_line(re.sub(r"(?m)^\s*(?:[-*]|\d+\.) |\*\*", "", "\n".join(node.text for node in nodes)))
    who = clip(one_line(first.author), 24) or SPEAKERS.get(first.details.get("role", ""), "")
    return f"- {clip(text, LONGEST)} ({', '.join(filter(None, (who, first.time[:10], first.id[:8])))})"


def statement_cues(nodes: Sequence[Node]) -> list[str]:
    """The files and words that can bring a statement up."""
    text = " ".join(node.text for node in nodes)
    return list(dict.fromkeys([*applies_to(text).files, *nodes[0].details.get("files", ()), *words(text)]))
