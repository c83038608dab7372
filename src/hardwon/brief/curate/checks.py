"""Whether a written line may reach an agent."""

import re
from collections.abc import Iterable, Sequence

from hardwon.brief.curate.names import unsupported
from hardwon.brief.statements import Statement
from hardwon.failures.harm import harm_in
from hardwon.text.plain import count_tokens
from hardwon.text.words import terms

LONGEST_POINT = 110
"""In tokens."""
WEB_ADDRESS = re.compile(r"https?://(?!(?:localhost|127\.0\.0\.1)(?![\w.@-]))[^\s`]+")
SAME = 0.7
"""The share of a line's terms that makes another the same line."""


def fault(text: str, evidence: str) -> str:
    """Why `text` cannot rest on `evidence`; empty if it can."""
    if not 0 < count_tokens(text) <= LONGEST_POINT:
        return "it is empty or too long"
    if name := unsupported(text, evidence):
        return f"what it cites does not have {name}"
    if harm := harm_in(text):
        return f"it advises a step that {harm}"
    return ""


def point_fault(kind: str, text: str, cited: Sequence[Statement]) -> str:
    """Rules and web addresses are held to the person's words, since the agent may be repeating what it read."""
    if not cited:
        return "it cites nothing that exists"
    own = words_of(each for each in cited if each.by_person)
    if kind == "rule" and not terms(text) & terms(own):
        return "a rule must cite the person's own words"
    if address := unsupported(" ".join(WEB_ADDRESS.findall(text)), own):
        return f"the person's words do not have {address}"
    evidence = words_of(cited)
    # A point in the person's language may rest on a sentence in another, so only one script can be compared.
    if text.isascii() and evidence.isascii() and not terms(text) & terms(evidence):
        return "it has nothing in common with what it cites"
    return fault(text, evidence)


def words_of(statements: Iterable[Statement]) -> str:
    return "\n".join(f"{each.context}\n{each.text}" for each in statements)


def is_among(text: str, others: Iterable[str]) -> bool:
    """Whether another line is about the same. "Never" is no term, so this also finds a line's opposite."""
    own = terms(text)
    return any(len(own & theirs) >= SAME * max(len(own), len(theirs), 1) for theirs in map(terms, others))
