"""What may be told on a prompt or a file, and the line in which it is."""

import re

from hardwon.brief.applies import applies_to
from hardwon.brief.statements import Statement
from hardwon.text.plain import clip, one_line
from hardwon.types.nodes import Node

KINDS = ("note", "point", "evidence")
GOOD = 0.95
"""The gate's score and the brief's worth together. About a fifth of the evidence reaches it."""
CHANGE = re.compile(r"[-*\s]*`[\w./-]+\.\w+`\W{0,3}[:—–]")
"""An entry of a list of changes: "`api/jobs.go`: now passes the fields on"."""
LONGEST = 480
"""Few are longer, and a cut often takes the conclusion. Two of these fit a prompt's 1,200 characters."""
PERSON = ("user", "note", "correction")
SPEAKERS = {"user": "the user", "note": "the user's note", "correction": "the user's note", "agent": "an agent"}


def worth(node: Node) -> float:
    """From 0, for what is never told unasked, to 1 for a rule or what a person or a curating model chose to keep."""
    details = node.details
    if details.get("superseded_by") or details.get("dropped"):
        return 0.0
    return 1.0 if node.kind != "evidence" or details.get("pinned") else details.get("worth", 0.0)


def is_good(statement: Statement) -> bool:
    """Whether evidence is worth an agent's attention. Below this it is mostly a past request or a report of work."""
    if statement.curated or statement.use in ("note", "rule"):
        return True
    return statement.score + statement.worth >= GOOD and not (
        statement.role == "agent" and CHANGE.match(statement.text)
    )


def is_safe(node: Node) -> bool:
    """A harmful step is told only as what the person keeps on purpose. An agent may take anything else for advice."""
    from hardwon.failures.harm import harm_in  # most prompts get no further than their candidates

    theirs = node.details.get("pinned") or (worth(node) == 1 and node.details.get("role") in PERSON)
    return bool(theirs) or not harm_in(node.text)


def line(node: Node) -> str:
    """`mem show` takes the id at its end."""
    text = one_line(re.sub(r"(?m)^\s*(?:[-*]|\d+\.) |\*\*", "", node.text))
    who = clip(one_line(node.author), 24) or SPEAKERS.get(node.details.get("role", ""), "")
    who = "a failure that came back" if node.kind == "case" else who
    return f"- {clip(text, LONGEST)} ({', '.join(filter(None, (who, node.time[:10], node.id[:8])))})"


def files_of(node: Node) -> list[str]:
    """The files and folders that it names, or that a curating model said it applies to."""
    return list(dict.fromkeys([*node.details.get("applies", {}).get("files", ()), *applies_to(node.text).files]))


def matter_of(node: Node) -> str:
    """Its text, and the files, commands and subjects that a curating model said it applies to."""
    return " ".join([node.text, *(name for names in node.details.get("applies", {}).values() for name in names)])
