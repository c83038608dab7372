"""Leaving out what the agent reads anyway in its own instruction files, such as CLAUDE.md or AGENTS.md."""

import os
import re

from hardwon.hook.wording import Item

FRAME = (
    r" \([^()]*\b[0-9a-f]{8}\)$| — (?:[^—`]*\d{4}-\d\d-\d\d|an agent|\S+)$"
    r"|^- [\w ]{1,20}: (?=`.*\(passed )| \(passed [^()]*\)| <path>"
)
"""Ours, around the words: `(the user, 2026-03-02, 3f9c01ab)`, `— ana`, and "Test: `make` (passed 3 times)"."""
LARGEST_FILE = 256_000
NEGATIONS = ("not", "never", "no", "don't", "dont", "avoid", "without", "instead", "rather")
FILLERS = (
    "a", "all", "also", "always", "an", "and", "any", "are", "as", "at", "be", "by", "do", "ever", "for", "from",
    "here", "i", "in", "is", "it", "make", "must", "now", "of", "on", "our", "please", "project", "remember", "repo",
    "should", "sure", "than", "that", "the", "this", "to", "use", "using", "we", "when", "with", "you", "your",
)  # fmt: skip


def untold(items: list[Item], paths: list[str]) -> list[Item]:
    """Those that no paragraph of the files at `paths` says."""
    told = [_terms(paragraph) for path in paths for paragraph in re.split(r"\n\s*(?:\n|[-*#]|\d+\.)", _read(path))]
    return [item for item in items if not _is_told(re.sub(FRAME, "", item.text), told)]


def _read(path: str) -> str:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return ""
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.read(LARGEST_FILE)


def _is_told(point: str, told: list[set[str]]) -> bool:
    """Every word must be there: a point that differs in one word is often the correction of the file."""
    terms = _terms(point)
    return bool(terms) and any(terms <= paragraph for paragraph in told)


def _terms(text: str) -> set[str]:
    """The words that matter, with the first after each negation marked: `npm, not pnpm` is not `pnpm, not npm`."""
    terms, negated = set(), False
    for word in re.findall(r"\w+(?:'\w+)?", text.lower().replace("’", "'")):
        if word in NEGATIONS:
            negated = True
        elif word not in FILLERS:
            terms.add(("not " if negated else "") + re.sub(r"(?<=\w{3})(?:ing|ed|es|e|s)$", "", word))
            negated = False
    return terms
